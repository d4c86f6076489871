"""The model's answers to the questions on trial: what they cost, and what they show."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.client import OracleLike
from wilkins_solver.building.fleet import Fleet, Places
from wilkins_solver.building.suggesting.journal import Journal
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import Problem

CLEAR_SHARE = 0.75  # of a question's answers
UNCLEAR = 0.5


class Labels:
    def __init__(
        self,
        oracle: OracleLike,
        journal: Journal,
        budget: int,
        min_margin: float,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self._fleet = Fleet([oracle], any_subject=True, lanes=1)  # the journal's order breaks ties
        self._journal, self._budget = journal, budget
        self._min_margin, self._on_progress = min_margin, on_progress
        self._ordered: dict[Cell, None] = {}
        self._spent = journal.cells
        self._promise: dict[str, float] = {}
        on_progress(min(self._spent, budget), budget)

    @property
    def cells_left(self) -> int:
        return max(0, self._budget - self._spent - len(self._ordered))

    def missing(self, items: Sequence[str], question: str) -> list[Cell]:
        known = self._journal.verdicts.get(question, {})
        return [(item, question) for item in items if item not in known]

    def order(self, items: Sequence[str], question: str) -> bool:
        """Have `collect` ask about all of these items, or else none, if the budget does not cover them."""
        cells = [cell for cell in self.missing(items, question) if cell not in self._ordered]
        if is_covered := len(cells) <= self.cells_left:
            self._ordered |= dict.fromkeys(cells)
        return is_covered

    def collect(self) -> None:
        cells, self._ordered = sorted(self._ordered), {}  # an item's cells are quickest side by side

        def record(places: Places, _: Places, verdicts: list[Verdict]) -> None:
            self._journal.add_verdicts([cells[at] for at in places], verdicts)
            self._spent += len(verdicts)
            self._on_progress(self._spent, self._budget)

        items, questions = [item for item, _ in cells], [question for _, question in cells]
        self._fleet.fill((items, questions), [(np.arange(len(cells)), np.arange(len(cells)))], record)
        for question in questions:
            self._promise.pop(question, None)

    def column(self, items: Sequence[str], question: str) -> NDArray[np.float32]:
        """[item, 2]: the answer and its margin. A reply with neither yes nor no is NaN, and stays blank."""
        verdicts = map(self._journal.verdicts[question].__getitem__, items)
        return np.array(
            [(yes, margin) if parsed else (None, None) for yes, margin, parsed in verdicts], np.float32
        )

    def bits(self, items: Sequence[str], question: str) -> float:
        """What it tells about these items: 0 unless it has a clear yes, a clear no and few doubts."""
        yes = np.array([self._leaning(self._journal.verdicts[question][item]) for item in items])
        if not (1 in yes and 0 in yes and (yes != UNCLEAR).mean() >= CLEAR_SHARE):
            return 0.0
        problem = Problem(np.stack([1 - yes, yes], axis=-1)[:, np.newaxis], np.ones(len(items)), np.ones(1))
        return round(float(information(problem, problem.prior)[0]), 5)  # rounding keeps ties in order

    def promise(self, question: str) -> float:
        """The bits that it may give about other items. Those seen in a few answers count for little."""
        if question not in self._promise:
            items = list(self._journal.verdicts.get(question, ()))
            self._promise[question] = self.bits(items, question) * len(items) / (len(items) + 4)
        return self._promise[question]

    def _leaning(self, verdict: Verdict) -> float:
        """An oracle that gives no margins is taken at its word."""
        support = np.inf if verdict.margin is None else verdict.margin if verdict.yes else -verdict.margin
        return float(verdict.yes) if verdict.parsed and support >= self._min_margin else UNCLEAR
