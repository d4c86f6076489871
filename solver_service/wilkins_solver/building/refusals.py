"""Goes on past the prompts that a hosted model's content filter refuses, as it would on every rerun."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from wilkins_shared.cells import Verdict
from wilkins_shared.errors import PromptRefused

NO_ANSWER = Verdict(False, parsed=False)  # this very object leaves a cell of a build unknown

Prompt = TypeVar("Prompt")
Reply = TypeVar("Reply")

log = logging.getLogger(__name__)


def despite_refusals(
    ask: Callable[[Sequence[Prompt]], list[Reply]], prompts: Sequence[Prompt], instead: Reply
) -> list[Reply]:
    """One refusal fails a whole request, so that is halved until the prompt stands alone."""
    try:
        return ask(prompts)
    except PromptRefused as refusal:
        if len(prompts) == 1:
            log.warning("Going on without one reply. %s", refusal)
            return [instead]
    half = len(prompts) // 2
    return despite_refusals(ask, prompts[:half], instead) + despite_refusals(ask, prompts[half:], instead)
