"""A loopback server that speaks vLLM's completions API from plain `generate`, and misbehaves on cue."""

import json
import threading
from collections import deque
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


class MockServer(ThreadingHTTPServer):
    """Each completion takes the next of `faults`: a status, raw bytes, "drop", or a change to the reply."""

    request_queue_size = 64

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.listing = [{"id": model, "owned_by": "vllm"}]
        self.faults, self.requests = deque(), []
        self._model = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._generate = cache(self._generate)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def complete(self, body):
        prompts = body["prompt"] if isinstance(body["prompt"][0], list) else [body["prompt"]]
        choices = [{"index": at, "logprobs": self._logprobs(ids, body)} for at, ids in enumerate(prompts)]
        return {"choices": choices[::-1], "usage": {"prompt_tokens": sum(map(len, prompts))}}

    def _generate(self, prompt, length, penalty):
        settings = {"do_sample": False, "output_logits": True, "return_dict_in_generate": True}
        ids = torch.tensor([prompt])
        output = self._model.generate(ids, max_new_tokens=length, repetition_penalty=penalty, **settings)
        return output.sequences[0, len(prompt) :].tolist(), torch.cat(output.logits).log_softmax(1)

    def _logprobs(self, prompt, body):
        tokens, rows = self._generate(tuple(prompt), body["max_tokens"], body.get("repetition_penalty", 1.0))
        by_id = body.get("return_tokens_as_token_ids")

        def name(token):
            return f"token_id:{token}" if by_id else self._tokenizer.decode(token, skip_special_tokens=True)

        def step(token, row):
            listed = body.get("logprob_token_ids") or row.topk(body["logprobs"]).indices.tolist()
            return {name(each): row[each].item() for each in [token, *listed]}

        return {"tokens": list(map(name, tokens)), "top_logprobs": list(map(step, tokens, rows))}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers, None))
        self._send(200, json.dumps({"data": self.server.listing}).encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        fault = self.server.faults.popleft() if self.server.faults else None
        if isinstance(fault, int):
            self._send(fault, json.dumps({"error": {"message": "It went wrong.", "code": fault}}).encode())
        elif isinstance(fault, bytes):
            self._send(200, fault)
        elif fault != "drop":
            reply = self.server.complete(body)
            if fault:
                fault(reply)
            self._send(200, json.dumps(reply).encode())

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", "/v1/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
