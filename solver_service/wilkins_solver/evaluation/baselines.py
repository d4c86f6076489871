"""Solutions to compare with: the task's own three, and two cheats that mark the ends of the scale."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Interactor
from wilkins_shared.tables.table import NO, UNKNOWN, YES, Table

FIXED_QUESTIONS = (
    "is it a mammal?",
    "is it a bird?",
    "is it a fish?",
    "is it an insect?",
    "does it live in water?",
    "can it fly?",
    "is it a carnivore?",
    "is it bigger than a human?",
    "does it have a backbone?",
    "is it commonly kept as a pet?",
    "does it have legs?",
    "does it lay eggs?",
)


class Solution(Protocol):
    def solve(self, interactor: Interactor) -> object:
        """Play one game. What it returns is ignored."""


class RandomGuesses:
    """Guesses distinct items until the budget ends."""

    def __init__(self, items: Sequence[str], seed: int = 0) -> None:
        self._items = items
        self._random = np.random.default_rng(seed)

    def solve(self, interactor: Interactor) -> None:
        _guess_in_turn(interactor, (self._items[row] for row in self._random.permutation(len(self._items))))


class FixedQuestions:
    """Asks those of the task's twelve questions that the table has, then guesses in order of agreement."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns = [table.question_pool.index(q) for q in FIXED_QUESTIONS if q in table.question_pool]

    def solve(self, interactor: Interactor) -> None:
        agreement = np.zeros(len(self.table.items))
        for column in self._columns:
            if interactor.remaining_budget() <= 1:
                break
            agreement += self.table.answers[:, column] == _ask(interactor, self.table.questions[column])
        _guess_in_turn(interactor, (self.table.items[row] for row in np.argsort(-agreement, kind="stable")))


class GreedySplit:
    """Keeps the items that fit every answer, and asks the question that splits them most evenly."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def solve(self, interactor: Interactor) -> None:
        answers = self.table.answers
        rows = np.arange(len(answers))
        while (
            len(rows) > 2 and interactor.remaining_budget() > 1
        ):  # of two, a guess splits as well and may win
            kept = answers[rows]
            smaller_side = np.minimum((kept == YES).sum(axis=0), (kept == NO).sum(axis=0))
            column = int(smaller_side.argmax())
            if smaller_side[column] == 0:
                break
            answer = _ask(interactor, self.table.questions[column])
            rows = rows[(kept[:, column] == answer) | (kept[:, column] == UNKNOWN)]
        _guess_in_turn(interactor, (self.table.items[row] for row in rows))


class Cheat:
    """Is told the hidden item. The top one guesses it at once; the floor one guesses every other item."""

    def __init__(self, items: Sequence[str], *, top: bool) -> None:
        self._items, self._top = items, top

    def solve_knowing(self, hidden: str, interactor: Interactor) -> None:
        others = (item for item in self._items if item.lower() != hidden.lower())
        _guess_in_turn(interactor, [hidden] if self._top else others)


POOL_BASELINES: dict[str, Callable[[Sequence[str]], Solution | Cheat]] = {
    "random": RandomGuesses,
    "cheat-floor": lambda items: Cheat(items, top=False),
    "cheat-top": lambda items: Cheat(items, top=True),
}
TABLE_BASELINES: dict[str, Callable[[Table], Solution]] = {
    "fixed-questions": FixedQuestions,
    "greedy-split": GreedySplit,
}


def baseline(name: str, table: Table) -> Solution | Cheat:
    """One of "random", "fixed-questions", "greedy-split", "cheat-floor" and "cheat-top"."""
    if name in POOL_BASELINES:
        return POOL_BASELINES[name](table.items)
    if name in TABLE_BASELINES:
        return TABLE_BASELINES[name](table)
    raise InvalidInput(f"No baseline is called {name!r}: use {', '.join(POOL_BASELINES | TABLE_BASELINES)}.")


def _ask(interactor: Interactor, question: str) -> int:
    return YES if interactor.ask(question) == "yes" else NO


def _guess_in_turn(interactor: Interactor, items: Iterable[str]) -> None:
    for item in items:
        if interactor.is_done():
            return
        interactor.guess(item)
