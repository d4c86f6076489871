"""/v1/chat/completions: which settings a server takes, and how its replies are read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import httpx

from wilkins_oracle.engines.models.server import TIMEOUT, ModelServer, Refused
from wilkins_oracle.prompt import MAX_REPLY_TOKENS, parse_reply
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure

# The ways to ask for each thing, best first.
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
NO_THINKING = ({"reasoning_effort": "none"}, {"chat_template_kwargs": {"enable_thinking": False}})
TOP_TOKENS = (20, 5)  # OpenAI's limit, and that of several other hosts

LABEL = re.compile(r"([ ▁]?)(?:[Yy]es|[Nn]o)")  # SentencePiece starts a word with a space
THINKING_TAG = re.compile(r"\s*(<think|<thought|<\|channel|\[THINK)", re.IGNORECASE)
NO_SCORE = -9999.0  # what OpenAI and vLLM write for minus infinity


class Completion(NamedTuple):
    text: str
    is_thinking: bool  # the model spent its tokens on thoughts, and came to no reply
    first_token: str
    scores: dict[str, float]  # log-probabilities of the likeliest first tokens, if the server gave them
    model: str  # the server's name for what answered

    def verdict(self) -> Verdict:
        answer = parse_reply(self.text)
        is_label_first = self.text.lstrip().startswith(self.first_token.lstrip(" ▁"))
        return Verdict(bool(answer), self._margin() if is_label_first else None, answer is not None)

    def _margin(self) -> float | None:
        if not (label := LABEL.fullmatch(self.first_token)):
            return None
        yes, no = (
            max(self.scores.get(label[1] + word, -math.inf) for word in words)
            for words in (("Yes", "yes"), ("No", "no"))
        )
        return yes - no if math.isfinite(yes - no) else None


@dataclass(frozen=True)
class ChatApi:
    """One model at one server, and the settings that go with each request."""

    server: ModelServer
    model: str
    timeout: float
    limit_name: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    top_tokens: int = 0

    def request(self, tokens: int) -> dict[str, Any]:
        """All that is sent but the model and the message."""
        limit = {self.limit_name: tokens} if self.limit_name else {}
        logprobs = {"logprobs": True, "top_logprobs": self.top_tokens} if self.top_tokens else {}
        return limit | self.settings | logprobs

    def complete(self, message: str, tokens: int = MAX_REPLY_TOKENS) -> Completion:
        message = message.encode(errors="replace").decode()  # UTF-8 has no lone surrogate
        body = {"model": self.model, "messages": [{"role": "user", "content": message}]}
        timeout = httpx.Timeout(self.timeout if self.timeout < math.inf else None, connect=TIMEOUT.connect)
        with self.server.reply_to("chat/completions", body | self.request(tokens), timeout) as reply:
            return self._read(reply)

    def _read(self, reply: dict[str, Any]) -> Completion:
        choice, hide = reply["choices"][0], self.server.redactor.content
        message = choice["message"]
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        has_thoughts = message.get("reasoning") or message.get("reasoning_content")
        is_spent = (has_thoughts and not text.strip()) or (
            choice.get("finish_reason") == "length" and not text
        )
        first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
        top = first.get("top_logprobs") or []
        # Where JSON has no NaN, servers write null. Of tokens with one text, the likeliest must stand.
        scored = [
            each for each in top if each["logprob"] is not None and NO_SCORE < each["logprob"] < math.inf
        ]
        scores = {each["token"]: each["logprob"] for each in sorted(scored, key=lambda each: each["logprob"])}
        if (top and not scores) or text == "!" * MAX_REPLY_TOKENS:
            raise EngineFailure(f"{self.server.name} has a model that overflows. Serve it in bfloat16.")
        is_thinking = bool(is_spent or THINKING_TAG.match(text))
        return Completion(
            hide(text), is_thinking, str(first.get("token", "")), scores, hide(reply.get("model") or "")
        )


def negotiate(api: ChatApi, questions: list[str]) -> ChatApi:
    """Add each setting that the server takes, by trying it: no two servers word a refusal alike.

    Only a refusal drops a setting. Other failures are raised, so that a bad moment cannot change the oracle.
    """
    api = _greedy(_with_limit(api, questions[0]), questions[0])
    api = _without_thinking(api, questions)
    for count in TOP_TOKENS:
        scored = replace(api, top_tokens=count)
        if (completion := _try(scored, questions[0])) and completion.scores:
            return scored
    return api


def _with_limit(api: ChatApi, question: str) -> ChatApi:
    for name in LIMIT_NAMES:
        if _try(replace(api, limit_name=name), question):
            return replace(api, limit_name=name)
    return api


def _greedy(api: ChatApi, question: str) -> ChatApi:
    greedy = replace(api, settings=api.settings | {"temperature": 0})
    return greedy if _try(greedy, question) else api


def _without_thinking(api: ChatApi, questions: list[str]) -> ChatApi:
    """Thoughts do not always come marked, so the test is whether a plain question gets a yes or a no."""
    plain = [api.complete(question) for question in questions]
    if _are_answers(plain):
        return api
    for switch in NO_THINKING:
        switched = replace(api, settings=api.settings | switch)
        if _are_answers([_try(switched, question) for question in questions]):
            return _greedy(switched, questions[0])  # some take a temperature only when they do not think
    said = api.server.redactor.error(repr(plain[0].text))[:100] if plain[0].text.strip() else "an empty reply"
    cause = "spends its tokens on thinking" if plain[0].is_thinking else f"gives {said}, not yes or no"
    raise EngineFailure(
        f"{api.server.name} has a model that {cause}. "
        "Use an instruct model that answers at once, or turn off thinking at the server."
    )


def _are_answers(completions: Sequence[Completion | None]) -> bool:
    texts = [each.text for each in completions if each and not each.is_thinking]
    return len(texts) == len(completions) and any(re.search(r"(?i)\b(yes|no)\b", text) for text in texts)


def _try(api: ChatApi, question: str) -> Completion | None:
    try:
        return api.complete(question)
    except Refused:
        return None
