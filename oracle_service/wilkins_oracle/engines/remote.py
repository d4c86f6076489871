"""The engine for an OpenAI-compatible server, such as `vllm serve` on many GPUs or llama.cpp's."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from wilkins_oracle.engines.base import ModelOptions, check_at_start_up
from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.models.checkpoint import dtype_name
from wilkins_oracle.engines.models.completions import (
    CompletingEngine,
    refuse_generate_only_settings,
    reply_from_logprobs,
)
from wilkins_oracle.engines.models.server import NATURAL_ENDS, Busy, ModelServer
from wilkins_shared.errors import EngineFailure

PARALLEL_REQUESTS = 16
VLLM_PROMPTS_PER_REQUEST = 256
LLAMA_CPP_TOP_TOKENS = 40
BATCH_SIZES = (16, 64, 256, 1024, 4096)


class RemoteEngine(CompletingEngine):
    """Sends token ids, so the server's own chat template plays no part. Only the tokenizer is loaded here."""

    def __init__(self, options: ModelOptions) -> None:
        dtype = dtype_name(options.dtype)  # servers do not tell, so this is the operator's word
        self._server = ModelServer(options.url, options.api_key)
        self._pool = ThreadPoolExecutor(PARALLEL_REQUESTS, thread_name_prefix="remote")
        try:
            self._model, self._software = self._server.find_model(options.model)
            self._chat = Chat(options)
            self._vocabulary: dict[str, int] = self._chat.tokenizer.get_vocab()
            refuse_generate_only_settings(self._chat, "remote")
            self.identity = self._chat.identity("remote", None if dtype == "auto" else dtype)
            check_at_start_up(self)
            self._server.pin_model()
            self.batch_size = next(filter(self._takes_a_second, BATCH_SIZES[:-1]), BATCH_SIZES[-1])
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._server.close()

    def _takes_a_second(self, cells: int) -> bool:
        """A server may be one CPU or eight GPUs, so time it, on an item that its cache cannot hold."""
        item, started = secrets.token_hex(3), time.monotonic()
        self.answer([(item, f"does it weigh {number} grams?") for number in range(cells)])
        return time.monotonic() - started >= 1

    def _complete(self, prompts: list[list[int]], length: int) -> list[Reply]:
        size = VLLM_PROMPTS_PER_REQUEST if self._software == "vllm" else 1
        parts = [prompts[at : at + size] for at in range(0, len(prompts), size)]
        return [
            reply for part in self._pool.map(self._request, parts, [length] * len(parts)) for reply in part
        ]

    def _request(self, prompts: list[list[int]], length: int) -> list[Reply]:
        prompt = prompts if len(prompts) > 1 else prompts[0]
        body = {"model": self._model, "prompt": prompt, "max_tokens": length, **self._sampling()}
        return self._server.call("completions", body, partial(self._replies, prompts, length))

    def _replies(self, prompts: list[list[int]], length: int, completion: dict[str, Any]) -> list[Reply]:
        usage, sent = completion["usage"], sum(map(len, prompts))
        if (read := usage["prompt_tokens"]) != sent:
            raise EngineFailure(f"{self._server.name} read {read} prompt tokens where {sent} were sent.")
        by_index = {choice["index"]: choice for choice in completion["choices"]}
        choices = [by_index[index] for index in range(len(prompts))]
        replies = [self._reply(choice["logprobs"]) for choice in choices]
        # llama.cpp counts a token that is half a character, but does not list it.
        if (usage.get("completion_tokens") or 0) < length * len(prompts):
            for choice, reply in zip(choices, replies, strict=True):
                is_natural = choice.get("finish_reason") in NATURAL_ENDS
                if not (is_natural or self._chat.has_ended(reply.tokens, length)):
                    raise Busy(f"{self._server.name} cut off a reply after {len(reply.tokens)} tokens.")
        return replies

    def _sampling(self) -> dict[str, Any]:
        chat, penalty = self._chat, self._chat.checkpoint.repetition_penalty
        body: dict[str, Any] = {"temperature": 0, "frequency_penalty": 0, "presence_penalty": 0}
        if self._software == "llamacpp":
            body.update(repeat_penalty=penalty, repeat_last_n=chat.context, logprobs=LLAMA_CPP_TOP_TOKENS)
        else:
            body.update(repetition_penalty=penalty, logprobs=len(chat.labels))
        if self._software == "vllm":
            body.update(logprob_token_ids=chat.labels, return_tokens_as_token_ids=True)
        return body

    def _reply(self, logprobs: dict[str, Any]) -> Reply:
        if "content" in logprobs:  # llama.cpp's shape
            tokens = [int(step["id"]) for step in logprobs["content"]]
            steps = [
                {top["id"]: top["logprob"] for top in step["top_logprobs"]} for step in logprobs["content"]
            ]
        else:
            tokens = [token for name in logprobs["tokens"] for token in self._tokens(name)]
            steps = [self._by_token(step) for step in logprobs["top_logprobs"]]
        if not tokens or not all(0 <= token < 1 << 31 for token in tokens):
            raise ValueError("no usable tokens")
        # Where JSON has no NaN, servers write null.
        steps = [
            {token: float("nan" if score is None else score) for token, score in s.items()} for s in steps
        ]
        return reply_from_logprobs(self._chat, tokens, steps)

    def _by_token(self, scores: dict[str, float]) -> dict[int, float]:
        """Text that is not one token is no label, but its score must still be checked."""
        named = enumerate((self._tokens(name), score) for name, score in scores.items())
        return {tokens[0] if len(tokens) == 1 else ~rank: score for rank, (tokens, score) in named}

    def _tokens(self, name: str) -> list[int]:
        """vLLM names a token by its id. Others give its text, empty for the end token, or its spelling."""
        if name.startswith("token_id:"):
            return [int(name.removeprefix("token_id:"))]
        if name.startswith(("Ġ", "Ċ", "▁")) and name in self._vocabulary:
            return [self._vocabulary[name]]
        return self._chat.tokenize([name])[0] or [self._chat.tokenizer.eos_token_id]
