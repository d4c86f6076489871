"""The past cases behind a table's cells: what each turned out to be, and what was seen in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Cases:
    items: NDArray[np.int64]  # [case]: its item's row in the table
    answers: NDArray[np.int8]  # [case, question]: 1 yes, 0 no, -1 unknown
    ranges: NDArray[np.float64]  # [case, measure, low or high]: NaN where unknown
    told: NDArray[np.bool_]  # [case, question]: it was volunteered, before any question
    lists_signs: bool = False  # each case lists what was there, so a sign that none lists is a no

    def __len__(self) -> int:
        return len(self.items)

    @property
    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {"items": self.items, "answers": self.answers, "ranges": self.ranges, "told": self.told}

    def fit(self, items: int, questions: int, measures: int) -> bool:
        """Whether these could be the cases of a table of that size."""
        return bool(
            len(self) > 0
            and self.answers.shape == self.told.shape == (len(self), questions)
            and self.ranges.shape == (len(self), measures, 2)
            and 0 <= self.items.min() <= self.items.max() < items
        )

    def select(self, rows: Sequence[int], columns: Sequence[int], measures: Sequence[int]) -> "Cases | None":
        """The cases of a part of the table, if it has any."""
        places = {row: place for place, row in enumerate(rows)}
        kept = np.flatnonzero(np.isin(self.items, rows))
        part = replace(
            self,
            items=np.array([places[row] for row in self.items[kept].tolist()], np.int64),
            answers=self.answers[kept][:, columns],
            ranges=self.ranges[kept][:, measures],
            told=self.told[kept][:, columns],
        )
        return part if len(part) else None
