"""Fills as much of a table as the time allows, and the cells that matter most first."""

import math
import time
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import CellSource
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.building.budgeted import budgeted_rounds

TRIAL_SHARE = 0.05  # of the time, to learn the speed. Its cells are ones that any budget would ask.
TRIAL_CELLS_PER_ITEM = 24
PROMISED_SHARE = 0.9  # of the cells that the speed promises: a build cut short lacks its last, finest splits
CALLS_AT_LEAST = 50  # so that the last call overruns the time by little
FIRST_CALL_CELLS = 8


class TimedFill:
    """`on_progress` is given the number of known cells after each call to `source`."""

    def __init__(
        self,
        source: CellSource,
        items: list[str],
        questions: list[str],
        on_progress: Callable[[int], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._source, self._items, self._questions = source, items, questions
        self._on_progress, self._clock = on_progress, clock
        self._answers = np.full((len(items), len(questions)), UNKNOWN, np.int8)
        self._margins = np.full(self._answers.shape, np.nan, np.float32)
        self._known = 0
        self._timed_from = clock(), 0  # the time, and the cells known then
        self._call_seconds = 0.0

    def table(self, seconds: float) -> Table:
        deadline, self._call_seconds = self._clock() + seconds, seconds / CALLS_AT_LEAST
        self._call(*np.nonzero(self._answers[:1, :FIRST_CALL_CELLS] == UNKNOWN))
        self._timed_from = self._clock(), self._known  # a first call says little about the speed
        trial_end = min(deadline, self._clock() + TRIAL_SHARE * seconds)
        self._spend(TRIAL_CELLS_PER_ITEM * len(self._items), trial_end)
        while self._spend(
            self._known + PROMISED_SHARE * self._speed() * (deadline - self._clock()), deadline
        ):
            pass
        return Table(self._items, self._questions, self._answers, self._margins)

    def _spend(self, budget: float, deadline: float) -> bool:
        """Grow the table to at most `budget` cells. Returns whether that added any."""
        before, cells = self._known, int(min(budget, self._answers.size))
        if cells > before and self._clock() < deadline:
            self._ask(budgeted_rounds(self._answers, self._margins, cells), deadline)
        return self._known > before

    def _ask(self, rounds: Iterable[tuple[NDArray[np.intp], ...]], deadline: float) -> None:
        for rows, columns in rounds:
            while len(rows):
                seconds = min(self._call_seconds, deadline - self._clock())
                if seconds <= 0:
                    return
                size = math.ceil(self._speed() * seconds) or FIRST_CALL_CELLS
                self._call(rows[:size], columns[:size])
                rows, columns = rows[size:], columns[size:]

    def _call(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> None:
        cells = [
            (self._items[row], self._questions[column]) for row, column in zip(rows, columns, strict=True)
        ]
        yes, margins, _ = zip(*self._source.answer(cells), strict=True)
        self._answers[rows, columns] = yes
        self._margins[rows, columns] = np.array(margins, np.float32)  # None becomes NaN
        self._known += len(cells)
        self._on_progress(self._known)

    def _speed(self) -> float:
        """Cells a second so far, the choosing of them included."""
        since, known = self._timed_from
        return (self._known - known) / max(self._clock() - since, 1e-6)
