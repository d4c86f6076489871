"""The one client of /v1/chat/completions: what is sent, and how a reply is read."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx

from wilkins_oracle.engines.models.server import NATURAL_ENDS, TIMEOUT, Busy, ModelServer
from wilkins_oracle.prompt import MAX_REPLY_TOKENS, parse_reply, parse_words
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure

Messages = list[dict[str, str]]

SPACE_MARK = re.compile("^[▁Ġ]")  # how SentencePiece and byte-level vocabularies spell a word's space
LABELS = ("Yes", "yes"), ("No", "no")
THINKING_TAG = re.compile(r"\s*(<think|<thought|<\|channel|\[THINK)", re.IGNORECASE)
NO_SCORE = -9999.0  # what OpenAI and vLLM write for minus infinity


class Completion(NamedTuple):
    text: str
    is_thinking: bool  # the model spent its tokens on thoughts, and came to no reply
    is_cut_short: bool  # neither the model nor our own limit on the text ended it
    is_filtered: bool  # the host withheld it
    first_token: str
    scores: dict[str, float]  # log-probabilities of the likeliest first tokens, if the server gave them

    @property
    def answer(self) -> bool | None:
        return None if self.is_thinking else parse_words(self.text)

    @property
    def margin(self) -> float | None:
        word = self.first_token.removeprefix(" ")
        is_label = any(word in words for words in LABELS)
        if self.answer is None or not (is_label and self.text.lstrip().startswith(word)):
            return None
        # A server may list a token with the space that it strips from the chosen one.
        space = " " if word != self.first_token or word not in self.scores else ""
        yes, no = (max(self.scores.get(space + each, -math.inf) for each in words) for words in LABELS)
        return yes - no if math.isfinite(yes - no) else None

    def verdict(self, by_words: bool) -> Verdict:
        answer = self.answer if by_words else parse_reply(self.text)
        return Verdict(bool(answer), self.margin, answer is not None)


@dataclass(frozen=True)
class ChatApi:
    """One model at one server, and the settings that go with each request. `negotiate` finds them."""

    server: ModelServer
    model: str
    timeout: float
    limit_name: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    top_tokens: int = 0

    def request(self, tokens: int) -> dict[str, Any]:
        """All that is sent but the model and the messages."""
        limit = {self.limit_name: tokens} if self.limit_name else {}
        logprobs = {"logprobs": True, "top_logprobs": self.top_tokens} if self.top_tokens else {}
        return limit | self.settings | logprobs

    def attempt(self, message: str) -> Completion:
        """The reply as it comes, for trying settings."""
        return self._complete(_from_user(message), self.request(MAX_REPLY_TOKENS), lambda completion: True)

    def ask(self, message: str) -> Completion:
        """A reply that holds an answer, or that went without one for as long as it was allowed."""
        request = self.request(MAX_REPLY_TOKENS)
        return self._complete(_from_user(message), request, lambda each: _is_usable(each, each.answer))

    def write(self, messages: str | Messages, tokens: int, temperature: float = 0) -> Completion:
        """Free text. The temperature is sent only where the server takes one."""
        request = self.request(tokens) | (
            {"temperature": temperature} if "temperature" in self.settings else {}
        )
        request = {name: value for name, value in request.items() if "logprobs" not in name}
        messages = _from_user(messages) if isinstance(messages, str) else messages
        return self._complete(messages, request, lambda each: _is_usable(each, each.text.strip() or None))

    def _complete(
        self, messages: Messages, request: dict[str, Any], accepts: Callable[[Completion], bool]
    ) -> Completion:
        def read(reply: dict[str, Any]) -> Completion:
            completion = self._read(reply, request.get(self.limit_name or "", math.inf))
            if accepts(completion):
                return completion
            if completion.is_thinking:
                raise Busy(f"{self.server.name} has a model that spent its tokens on thinking.")
            raise Busy(f"{self.server.name} cut off its reply before any answer.")

        # UTF-8 has no lone surrogate.
        messages = [
            each | {"content": each["content"].encode(errors="replace").decode()} for each in messages
        ]
        timeout = httpx.Timeout(self.timeout if self.timeout < math.inf else None, connect=TIMEOUT.connect)
        body = {"model": self.model, "messages": messages} | request
        return self.server.call("chat/completions", body, read, timeout)

    def _read(self, reply: dict[str, Any], limit: float) -> Completion:
        choice = reply["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        steps = (choice.get("logprobs") or {}).get("content") or [{}]
        top = steps[0].get("top_logprobs") or []
        scores = _scores(top)
        if (top and not scores) or text == "!" * MAX_REPLY_TOKENS:
            raise EngineFailure(f"{self.server.name} has a model that overflows. Serve it in bfloat16.")

        is_empty, is_filtered = not text.strip(), reason == "content_filter"
        has_thoughts = bool(message.get("reasoning") or message.get("reasoning_content"))
        is_spent = (has_thoughts and is_empty) or (reason == "length" and not text)
        if reason == "length":
            is_whole = not (is_empty or has_thoughts) and (_text_tokens(reply) or len(steps)) >= limit
        else:
            is_whole = reason in NATURAL_ENDS or is_filtered or (reason is None and not is_empty)
        return Completion(
            text=self.server.redactor.content(text),
            is_thinking=is_spent or bool(THINKING_TAG.match(text)),
            is_cut_short=not is_whole,
            is_filtered=is_filtered,
            first_token=SPACE_MARK.sub(" ", str(steps[0].get("token", ""))),
            scores=scores,
        )


def _from_user(message: str) -> Messages:
    return [{"role": "user", "content": message}]


def _is_usable(completion: Completion, wanted: object) -> bool:
    return not completion.is_thinking and (wanted is not None or not completion.is_cut_short)


def _scores(top: list[dict[str, Any]]) -> dict[str, float]:
    """Where JSON has no NaN, servers write null. Of tokens with one text, the likeliest stands."""
    scored = [each for each in top if each["logprob"] is not None and NO_SCORE < each["logprob"] < math.inf]
    scored.sort(key=lambda each: each["logprob"])
    return {SPACE_MARK.sub(" ", each["token"]): each["logprob"] for each in scored}


def _text_tokens(reply: dict[str, Any]) -> int:
    """How many tokens the server says that it wrote, apart from thoughts."""
    usage = reply.get("usage") or {}
    thoughts = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    return int((usage.get("completion_tokens") or 0) - thoughts)
