"""What the engines that hand whole prompts to an inference server have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.prompt import MAX_REPLY_TOKENS
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import InvalidInput

MINUS_INFINITY = -9999.0  # as JSON carries it


def refuse_generate_only_settings(chat: Chat, engine: str) -> None:
    if settings := chat.checkpoint.generate_only_settings:
        raise InvalidInput(
            f"The model {chat.checkpoint.name!r} sets {', '.join(settings)}, which the {engine} engine "
            "cannot apply. Use the transformers engine."
        )


class CompletingEngine(ABC):
    """Asks for one token, and for the whole reply only where that token leaves the answer open."""

    _chat: Chat

    @abstractmethod
    def _complete(self, prompts: list[list[int]], length: int) -> list[Reply]:
        """Up to `length` tokens after each prompt."""

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self.prepare(cells)()

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Verdict]]:
        distinct = list(dict.fromkeys(cells))  # servers can give duplicates different replies
        prompts = zip(distinct, self._chat.encode(distinct), strict=True)
        like_beside_like = dict(sorted(prompts, key=lambda pair: pair[1]))  # for the prefix cache
        return partial(self._answer, cells, like_beside_like)

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        replies = self._complete(self._chat.encode_messages(prompts, max_tokens), max_tokens)
        return [self._chat.written(reply) for reply in replies]

    def _answer(self, cells: Sequence[Cell], prompts: dict[Cell, list[int]]) -> list[Verdict]:
        chat, waiting = self._chat, list(prompts)
        replies: dict[Cell, Reply] = {}
        for length in (MAX_REPLY_TOKENS,) if chat.reads_words(cells) else (1, MAX_REPLY_TOKENS):
            if waiting:
                completed = self._complete([prompts[cell] for cell in waiting], length)
                replies.update(zip(waiting, completed, strict=True))
            waiting = [
                cell for cell in waiting if replies[cell].finite and not chat.settled(replies[cell].tokens)
            ]
        return chat.verdicts(cells, [replies[cell] for cell in cells])


def reply_from_logprobs(chat: Chat, tokens: list[int], steps: Sequence[Mapping[int, float]]) -> Reply:
    """`steps` holds some of the log-probabilities at each step, by token, the chosen token's among them."""
    finite = all(MINUS_INFINITY < score < math.inf for step in steps for score in step.values())
    return Reply(tokens, [steps[0].get(label, -math.inf) for label in chat.labels], finite)
