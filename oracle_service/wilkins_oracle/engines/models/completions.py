"""What the engines that hand whole prompts to an inference server have in common."""

import math
from collections.abc import Callable, Mapping, Sequence

from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.prompt import MAX_REPLY_TOKENS
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import InvalidInput

Complete = Callable[[list[list[int]], int], list[Reply]]  # prompts and the most tokens to write
MINUS_INFINITY = -9999.0  # as JSON carries it


def refuse_generate_only_settings(chat: Chat, engine: str) -> None:
    if settings := chat.checkpoint.generate_only_settings:
        raise InvalidInput(
            f"The model {chat.checkpoint.name!r} sets {', '.join(settings)}, which the {engine} engine "
            "cannot apply. Use the transformers engine."
        )


def answer_in_two_rounds(chat: Chat, complete: Complete, cells: Sequence[Cell]) -> list[Verdict]:
    """Ask for one token, and for the whole reply only where that token leaves the answer open."""
    distinct = list(dict.fromkeys(cells))  # servers can give duplicates different replies
    prompts = dict(zip(distinct, chat.encode(distinct), strict=True))
    waiting = sorted(distinct, key=prompts.__getitem__)  # like beside like, for the prefix cache
    replies: dict[Cell, Reply] = {}
    for length in (1, MAX_REPLY_TOKENS):
        if waiting:
            replies.update(zip(waiting, complete([prompts[cell] for cell in waiting], length), strict=True))
        waiting = [
            cell for cell in waiting if replies[cell].finite and not chat.settled(replies[cell].tokens)
        ]
    return [chat.verdict(replies[cell]) for cell in cells]


def reply_from_logprobs(chat: Chat, tokens: list[int], steps: Sequence[Mapping[int, float]]) -> Reply:
    """`steps` holds some of the log-probabilities at each step, by token, the chosen token's among them."""
    finite = all(MINUS_INFINITY < score < math.inf for step in steps for score in step.values())
    return Reply(tokens, [steps[0].get(label, -math.inf) for label in chat.labels], finite)
