"""Fills as much of a table as the time allows, and the cells that matter most first."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import CellSource
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.building.budgeted import budgeted_rounds
from wilkins_solver.building.pace import Pace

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

    def table(self, seconds: float) -> Table:
        pace = Pace(seconds, self._clock)
        for rows, columns in budgeted_rounds(self._answers, self._margins, self._answers.size, pace=pace):
            while len(rows) and (pace.seconds_left() or not self._known):
                size = pace.cells_in(min(seconds / CALLS_AT_LEAST, pace.seconds_left())) or FIRST_CALL_CELLS
                pace.record(self._call(rows[:size], columns[:size]))
                rows, columns = rows[size:], columns[size:]
            if not pace.seconds_left():
                break
        return Table(self._items, self._questions, self._answers, self._margins)

    def _call(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> int:
        cells = [
            (self._items[row], self._questions[column]) for row, column in zip(rows, columns, strict=True)
        ]
        yes, margins, _ = zip(*self._source.answer(cells), strict=True)
        self._answers[rows, columns] = yes
        self._margins[rows, columns] = np.array(margins, np.float32)  # None becomes NaN
        self._known += len(cells)
        self._on_progress(self._known)
        return len(cells)
