"""Finds the settings that a chat server takes, by trying them: no two servers word a refusal alike.

Only a refusal drops a setting. Other failures are raised, so that a bad moment cannot change the oracle.
The settings and their order are part of the oracle_id, so a new form goes last, to leave working ids alone.
"""

from dataclasses import replace
from typing import Any

from wilkins_oracle.engines.models.chat_api import ChatApi, Completion
from wilkins_oracle.engines.models.server import Refused
from wilkins_shared.errors import EngineFailure

# The ways to ask for each thing, best first.
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
NO_THINKING: tuple[dict[str, Any], ...] = (
    {"reasoning_effort": "none"},
    {"chat_template_kwargs": {"enable_thinking": False}},
    {"reasoning_effort": "minimal"},
)
TOP_TOKENS = (20, 5)  # OpenAI's limit, and that of several other hosts

ADVICE = "Use an instruct model that answers at once, or turn off thinking at the server."


def negotiate(api: ChatApi, questions: list[str]) -> ChatApi:
    """With a limit, a temperature of 0 and no thinking, as far as the server takes each.

    Thoughts do not always come marked, so the test is whether plain `questions` get a yes or a no. A host may
    also show them only by refusing a short limit, and take a temperature only once they are turned off.
    """
    plain = _fitted(api, questions[0])
    answers = _answers(plain, questions)
    if answers and plain.limit_name:
        return plain
    for switch in NO_THINKING:
        switched = replace(plain, settings=plain.settings | switch)
        if _try(switched, questions[0]):
            switched = _fitted(switched, questions[0])
            is_better = (
                switched.limit_name or switched.settings.keys() - plain.settings.keys() - switch.keys()
            )
            if (is_better or not answers) and _answers(switched, questions):
                return switched
    if plain.attempt(questions[0]).is_thinking:
        raise EngineFailure(f"{api.server.name} has a model that spends its tokens on thinking. {ADVICE}")
    return plain


def with_logprobs(api: ChatApi, question: str) -> ChatApi:
    for count in TOP_TOKENS:
        scored = replace(api, top_tokens=count)
        if (completion := _try(scored, question)) and completion.scores:
            return scored
    return api


def _fitted(api: ChatApi, question: str) -> ChatApi:
    """Add the limit and the temperature, each if it is missing and the server takes it."""
    if not api.limit_name:
        limited = (replace(api, limit_name=name) for name in LIMIT_NAMES)
        api = next((each for each in limited if _try(each, question)), api)
    greedy = replace(api, settings=api.settings | {"temperature": 0})
    return greedy if greedy == api or _try(greedy, question) else api


def _answers(api: ChatApi, questions: list[str]) -> bool:
    replies = [_try(api, question) for question in questions]
    direct = [reply for reply in replies if reply and not reply.is_thinking]
    return len(direct) == len(replies) and any(reply.answer is not None for reply in direct)


def _try(api: ChatApi, question: str) -> Completion | None:
    try:
        return api.attempt(question)
    except Refused:
        return None
