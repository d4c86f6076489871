"""Makes a prompt's ids by joining its item's and its question's, which is far quicker than tokenising it."""

from collections.abc import Callable, Iterable, Sequence

from wilkins_shared.cells import Cell

Encode = Callable[[Sequence[Cell]], list[list[int]]]

SAMPLE_ITEM, SAMPLE_QUESTION, OTHER_QUESTION = "lion", "is it a mammal?", "can it fly?"
ANCHOR_TOKENS = 2
MOST_KEPT = 1 << 15  # items, and as many questions
TRIAL_ITEMS = ("sea otter", "émeu 🐦", "b-52.", "a\n\nb")
TRIAL_QUESTIONS = ("does it swim?", "'s it 42 kg", "...", "是猫吗", "")


class Joiner:
    """Tokenises each item once with a sample question, and each question once with a sample item.

    A tokenizer decides on a boundary by the tokens around it. So if an item's head ends as the sample's does,
    and both prompts break at the same place, the head fits every tail. Other cells go to `encode` whole.
    """

    def __init__(self, encode: Encode) -> None:
        self._encode = encode
        sample, other = encode([(SAMPLE_ITEM, SAMPLE_QUESTION), (SAMPLE_ITEM, OTHER_QUESTION)])
        cut = next(at for at, token in enumerate(sample) if token != other[at])
        self._sample_head, self._sample_tail = sample[:cut], sample[cut:]
        self._heads: dict[str, list[int] | None] = {}
        self._tails: dict[str, list[int] | None] = {}

    def passes_trial(self) -> bool:
        cells = [(item, question) for item in TRIAL_ITEMS for question in TRIAL_QUESTIONS]
        return self.encode(cells) == self._encode(cells)

    def encode(self, cells: Sequence[Cell]) -> list[list[int]]:
        if max(len(self._heads), len(self._tails)) > MOST_KEPT:
            self._heads, self._tails = {}, {}  # not cleared, since another thread may be reading them
        heads, tails = self._heads, self._tails
        heads.update(self._heads_of([item for item in {item for item, _ in cells} if item not in heads]))
        tails.update(self._tails_of([text for text in {text for _, text in cells} if text not in tails]))
        whole = iter(self._encode([cell for cell in cells if not (heads[cell[0]] and tails[cell[1]])]))
        return [
            head + tail if (head := heads[item]) and (tail := tails[question]) else next(whole)
            for item, question in cells
        ]

    def _heads_of(self, items: list[str]) -> Iterable[tuple[str, list[int] | None]]:
        ending = self._sample_head[-ANCHOR_TOKENS:] + self._sample_tail
        for item, ids in zip(items, self._encode([(item, SAMPLE_QUESTION) for item in items]), strict=True):
            yield item, ids[: -len(self._sample_tail)] if ids[-len(ending) :] == ending else None

    def _tails_of(self, questions: list[str]) -> Iterable[tuple[str, list[int] | None]]:
        cut = len(self._sample_head)
        for text, ids in zip(
            questions, self._encode([(SAMPLE_ITEM, text) for text in questions]), strict=True
        ):
            yield text, ids[cut:] if ids[:cut] == self._sample_head else None
