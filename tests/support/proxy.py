"""A loopback proxy that stands before a test's oracle and misbehaves on cue."""

import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

CANNED = {
    "429": (429, {"Retry-After": "1"}, b'{"code": "overloaded", "message": "Busy."}'),
    "500": (500, {}, b"<h1>Internal Server Error</h1>"),
    "rubbish": (200, {}, b"\xff\xfe not JSON"),
    "wrong shape": (200, {}, b'{"answer": "maybe"}'),
    "redirect": (307, {"Location": "/elsewhere"}, b""),
}


class FaultyProxy:
    """Each request takes the next of `faults`: a name in CANNED, "drop", "duplicate", "slow" or None."""

    def __init__(self, target, faults=()):
        self.faults = deque(faults)
        self.paths = []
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
        self._server.shutdown()
        self._server.server_close()
        self._target.close()

    def _handle(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        fault = self.faults.popleft() if self.faults else None
        self.paths.append(request.path)
        if fault in CANNED:
            return self._reply(request, *CANNED[fault])
        if fault == "slow":
            time.sleep(1.0)
        for _ in range(2 if fault == "duplicate" else 1):
            headers = {"Content-Type": "application/json"}
            reply = self._target.request(request.command, request.path, content=body, headers=headers)
        if fault == "drop":  # the oracle has committed, and the caller never hears of it
            return None
        return self._reply(request, reply.status_code, {}, reply.content)

    def _reply(self, request, status, headers, body):
        request.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)
