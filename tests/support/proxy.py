"""A loopback proxy that stands before a test's oracle and misbehaves on cue."""

import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

CANNED = {
    "429": (429, {"Retry-After": "1"}, b'{"code": "overloaded", "message": "Busy."}'),
    "500": (500, {}, b"<h1>Internal Server Error</h1>"),
    "rubbish": (200, {}, b"\xff\xfe not JSON"),
    "wrong shape": (200, {}, b'{"answer": "maybe"}'),
    "404": (404, {}, b'{"detail": "Not Found"}'),  # as a model server says it
    "redirect": (307, {"Location": "/elsewhere"}, b""),
}
TRICKLES = {
    "trickling head": b"HTTP/1.0 200 OK\r\nX-Padding: ",
    "trickling body": b"HTTP/1.0 200 OK\r\nContent-Length: 1000000\r\n\r\n",
}


class FaultyProxy:
    """Each request takes the next of `faults`: a name in CANNED, or None.

    The other faults are "drop", "duplicate", "slow", "trickling head" and "trickling body". Requests for
    paths that do not begin with `only` pass unharmed.
    """

    def __init__(self, target, faults=(), only="/"):
        self._only = only
        self.faults = deque(faults)
        self.paths = []
        self._closed = threading.Event()
        self._target = httpx.Client(base_url=target, timeout=60)
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                proxy._handle(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        self._target.close()

    def _handle(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        fault = self.faults.popleft() if self.faults and request.path.startswith(self._only) else None
        self.paths.append(request.path)
        if fault in CANNED:
            return self._reply(request, *CANNED[fault])
        if fault in TRICKLES:
            return self._trickle(request, TRICKLES[fault])
        if fault == "slow":
            time.sleep(1.0)
        for _ in range(2 if fault == "duplicate" else 1):
            headers = {"Content-Type": "application/json"}
            reply = self._target.request(request.command, request.path, content=body, headers=headers)
        if fault == "drop":  # the oracle has committed, and the caller never hears of it
            return None
        return self._reply(request, reply.status_code, {}, reply.content)

    def _trickle(self, request, start):
        with suppress(OSError):
            request.wfile.write(start)
            while not self._closed.wait(0.02):
                request.wfile.write(b"x")

    def _reply(self, request, status, headers, body):
        request.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)
