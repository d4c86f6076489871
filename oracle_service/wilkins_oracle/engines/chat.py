"""The engine for a server that offers only /v1/chat/completions, as Ollama and most hosted models do."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

from wilkins_oracle.engines.base import PROBE_CELLS, Identity, ModelOptions
from wilkins_oracle.engines.models.chat_api import ChatApi, Completion
from wilkins_oracle.engines.models.negotiation import ADVICE, negotiate, with_logprobs
from wilkins_oracle.engines.models.server import ModelServer, Refused
from wilkins_oracle.prompt import MAX_REPLY_TOKENS, checked_template, is_read_by_words, user_message
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput, PromptRefused

PARALLEL_REQUESTS = 16
LARGEST_BATCH = 256
BATCH_SECONDS = 10.0  # a game's turn may wait for one batch
TIMEOUT_SHARE = 1 / 8  # the rest is for retries, and for a server that slows down
TIMED_CELLS = 8

MAY_SAMPLE = "The model server takes no temperature, so it may sample. The first answer to a cell stands."
NO_LOGPROBS = "The model server gives no logprobs, so margins are null."
NO_LABELS = "The model server's logprobs do not list both a yes and a no, so margins may be null."


class ChatEngine:
    """Sends text, so it needs no tokenizer, and the server applies its own chat template."""

    def __init__(self, options: ModelOptions, timeout: float = 120.0) -> None:
        self._template = checked_template(options.template)
        self._probes = [user_message(self._template, cell) for cell in PROBE_CELLS]
        self._server = ModelServer(options.url, options.api_key)
        self._pool = ThreadPoolExecutor(PARALLEL_REQUESTS, thread_name_prefix="chat")
        # The oracle stores nothing of a batch that fails or is late. Its retry pays only for what is missing.
        self._remembered = lru_cache(4 * LARGEST_BATCH)(self._ask)
        self.notices: list[str] = []
        try:
            api = negotiate(ChatApi(self._server, options.model, timeout), self._probes)
            self._api = with_logprobs(api, self._probes[0])
            self._check_plain_questions()
            self.served_model = self._server.pin_model()
            self.identity = self._identity(options)
            self.batch_size = self._cells_in(min(BATCH_SECONDS, timeout * TIMEOUT_SHARE))
        except (EngineFailure, InvalidInput) as error:
            self.close()
            raise EngineFailure(f"The start-up check failed. {error.message}", **error.details) from error

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        messages = [user_message(self._template, cell) for cell in cells]
        distinct = sorted(set(messages))  # like beside like, for the prefix cache
        replies = dict(zip(distinct, self._pool.map(self._reply, distinct), strict=True))
        if NO_LOGPROBS not in self.notices and any(
            each.text and not each.scores for each in replies.values()
        ):
            self.notices.append(NO_LOGPROBS)  # a router may turn to another host at any time
        return [
            replies[message].verdict(is_read_by_words(self._template, cell))
            for cell, message in zip(cells, messages, strict=True)
        ]

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        distinct = sorted(set(prompts))
        write = partial(self._unless_refused, partial(self._api.write, tokens=max_tokens))
        written = dict(zip(distinct, self._pool.map(write, distinct), strict=True))
        return [written[prompt].text for prompt in prompts]

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._server.close()

    def _reply(self, message: str) -> Completion:
        """A probe asks whether the server is well now, so it is never answered from memory."""
        return self._ask(message) if message in self._probes else self._remembered(message)

    def _ask(self, message: str) -> Completion:
        completion = self._unless_refused(self._api.ask, message)
        # A model may decline with an empty reply. If a plain question gets one too, the server is at fault.
        if not completion.text.strip() and not self._api.ask(self._probes[0]).text.strip():
            raise EngineFailure(f"{self._server.name} gives empty replies.")
        return completion

    def _unless_refused(self, complete: Callable[[str], Completion], message: str) -> Completion:
        try:
            completion = complete(message)
            if not completion.is_filtered:
                return completion
            cause = f"{self._server.name} withheld the reply, with the finish_reason 'content_filter'."
        except Refused as error:
            cause = error.message
        if self._api.ask(self._probes[0]).is_filtered:  # raises if it refuses all, as it does a revoked key
            raise EngineFailure(cause)
        raise PromptRefused(f"The prompt {message[:300]!r} is refused. {cause}")

    def _check_plain_questions(self) -> None:
        replies = [self._api.attempt(probe) for probe in self._probes]
        if any(reply.is_thinking for reply in replies) or all(reply.answer is None for reply in replies):
            text = replies[0].text
            said = self._server.redactor.error(repr(text))[:100] if text.strip() else "an empty reply"
            raise EngineFailure(f"{self._server.name} has a model that gives {said}, not yes or no. {ADVICE}")
        if "temperature" not in self._api.settings:
            self.notices.append(MAY_SAMPLE)
        if all(reply.margin is None for reply in replies):
            self.notices.append(NO_LABELS if self._api.top_tokens else NO_LOGPROBS)

    def _identity(self, options: ModelOptions) -> Identity:
        """A host may move a name to a newer model, and llama.cpp ignores it. A reply says what answered."""
        revision = options.revision or (self.served_model if self.served_model != options.model else None)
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
