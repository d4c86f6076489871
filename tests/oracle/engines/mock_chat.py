"""A loopback server that speaks only /v1/chat/completions, with the manners of one host or another."""

import json
import threading
import zlib
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def margin_of(message):
    return zlib.crc32(message.encode()) % 1000 / 100 - 4.995


def completion(text, top=None, finish="stop", **message):
    """`top` holds the likeliest first tokens, the chosen one first."""
    listed = [{"token": token, "logprob": score} for token, score in (top or {}).items()]
    logprobs = {"content": [{**listed[0], "top_logprobs": listed}]} if listed else None
    message = {"role": "assistant", "content": text, **message}
    return {"choices": [{"index": 0, "message": message, "logprobs": logprobs, "finish_reason": finish}]}


def cut_off(text, tokens, thoughts=0):
    """A reply that met a limit after this many tokens."""
    usage = {"completion_tokens": tokens, "completion_tokens_details": {"reasoning_tokens": thoughts}}
    return completion(text, finish="length") | {"usage": usage}


def refusal(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def hosted_reasoner(body):
    """As OpenAI's are: unless its effort is none, it takes no temperature, logprobs or short limit."""
    thinks = body.get("reasoning_effort") != "none"
    if refused := body.keys() & {"max_tokens", "chat_template_kwargs", *["temperature", "logprobs"] * thinks}:
        return refusal(400, f"Unsupported parameter: {min(refused)!r}.")
    if thinks and "max_completion_tokens" in body:
        return refusal(400, "The limit of max_tokens was reached.")
    return instruct_model(body)


def instruct_model(body):
    message = body["messages"][-1]["content"]
    if "yes or no" not in message:
        return completion(f"You said: {message}")
    margin = margin_of(message)
    first, second = ("Yes", "No") if margin > 0 else ("No", "Yes")
    top = {first: -1, second: -1 - abs(margin), "The": -7, second.lower(): -8}
    return completion(f"{first}.", top if body.get("logprobs") else None)


class MockChat(ThreadingHTTPServer):
    """Each request gets the next of `faults`, or else what `model` makes of its body.

    A reply is JSON, a status, or a status with a body and headers.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model, self.faults, self.requests = instruct_model, deque(), []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def bodies(self):
        return [body for *_, body in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        reply = (self.server.faults and self.server.faults.popleft()) or self.server.model(body)
        if isinstance(reply, int):
            reply = reply, {"error": {"message": "It went wrong."}}, {}
        status, content, headers = reply if isinstance(reply, tuple) else (200, reply, {})
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
