"""The engine for a server that offers only /v1/chat/completions, as Ollama and most hosted models do."""

import json
import logging
import secrets
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache

from wilkins_oracle.engines.base import PROBE_CELLS, Identity, ModelOptions
from wilkins_oracle.engines.models.chat_api import ChatApi, Completion, negotiate
from wilkins_oracle.engines.models.server import ModelServer, Refused
from wilkins_oracle.prompt import MAX_REPLY_TOKENS, checked_template, user_message
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput, PromptRefused
from wilkins_shared.logs import log_event

PARALLEL_REQUESTS = 16
LARGEST_BATCH = 256
BATCH_SECONDS = 10.0  # a game's turn may wait for one batch
TIMEOUT_SHARE = 1 / 8  # the rest is for retries, and for a server that slows down
TIMED_CELLS = 8


class ChatEngine:
    """Sends text, so it needs no tokenizer, and the server applies its own chat template."""

    def __init__(self, options: ModelOptions, timeout: float = 120.0) -> None:
        self._template = checked_template(options.template)
        self._probes = [user_message(self._template, cell) for cell in PROBE_CELLS]
        self._server = ModelServer(options.url, options.api_key)
        self._pool = ThreadPoolExecutor(PARALLEL_REQUESTS, thread_name_prefix="chat")
        # The oracle stores nothing of a batch that fails or is late. Its retry pays only for what is missing.
        self._remembered = lru_cache(4 * LARGEST_BATCH)(self._ask)
        try:
            self._api = negotiate(ChatApi(self._server, options.model, timeout), self._probes)
            self.identity = self._identity(options)
            self.batch_size = self._cells_in(min(BATCH_SECONDS, timeout * TIMEOUT_SHARE))
        except (EngineFailure, InvalidInput) as error:
            self.close()
            raise EngineFailure(f"The start-up check failed. {error.message}") from error
        if "temperature" not in self._api.settings:
            log_event(
                "sampling", logging.WARNING, message="The server takes no temperature, so it may sample."
            )

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        messages = [user_message(self._template, cell) for cell in cells]
        distinct = sorted(set(messages))  # like beside like, for the prefix cache
        verdicts = dict(zip(distinct, self._pool.map(self._verdict, distinct), strict=True))
        return [verdicts[message] for message in messages]

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        api, distinct = replace(self._api, top_tokens=0), sorted(set(prompts))
        written = self._pool.map(lambda prompt: self._complete(api, prompt, max_tokens).text, distinct)
        texts = dict(zip(distinct, written, strict=True))
        return [texts[prompt] for prompt in prompts]

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._server.close()

    def _verdict(self, message: str) -> Verdict:
        """A probe asks whether the server is well now, so it is never answered from memory."""
        return self._ask(message) if message in self._probes else self._remembered(message)

    def _ask(self, message: str) -> Verdict:
        completion = self._complete(self._api, message)
        # One empty reply may be a content filter's. If a plain question gets one too, the server is at fault.
        if not completion.text.strip() and not self._complete(self._api, self._probes[0]).text.strip():
            raise EngineFailure(f"{self._server.name} gives empty replies.")
        return completion.verdict()

    def _complete(self, api: ChatApi, message: str, tokens: int = MAX_REPLY_TOKENS) -> Completion:
        try:
            completion = api.complete(message, tokens)
        except Refused as error:
            api.complete(self._probes[0])  # raises if it refuses everything, as it does a revoked key
            raise PromptRefused(f"The prompt {message[:300]!r} is refused. {error.message}") from error
        if completion.is_thinking:
            raise EngineFailure(f"{self._server.name} has a model that spent its tokens on thinking.")
        return completion

    def _identity(self, options: ModelOptions) -> Identity:
        """A host may move a name to a newer model, and llama.cpp ignores it. A reply says what answered."""
        served = self._complete(self._api, self._probes[0]).model
        revision = options.revision or (served if served not in ("", options.model) else None)
        dtype = None if options.dtype == "auto" else options.dtype
        decoding = json.dumps(self._api.request(MAX_REPLY_TOKENS))
        return Identity("chat", options.model, revision, dtype, self._template, decoding)

    def _cells_in(self, seconds: float) -> int:
        """Time one cell and then a few at once, which tells a slow server from a distant, wide one."""
        size = 1
        for _ in range(2):
            cells = [
                (secrets.token_hex(3), "is it alive?") for _ in range(min(size, TIMED_CELLS))
            ]  # uncached
            started = time.perf_counter()
            self.answer(cells)
            size = max(1, int(seconds * len(cells) / (time.perf_counter() - started)))
        return min(size, LARGEST_BATCH)
