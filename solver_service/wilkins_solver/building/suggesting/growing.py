"""The table as questions are added to it. It may begin with none, which a `Table` cannot."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.labelling import with_model_cells, with_model_columns
from wilkins_shared.tables.names import Pool
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.building.lookalikes import covering_groups
from wilkins_solver.building.suggesting.journal import Group

Part = tuple[Group, str, NDArray[np.float32]]  # items, a question, and [item, 2] of answers and margins


class GrowingTable:
    def __init__(
        self, items: list[str], table: Table | None, is_from_list: bool, save: Callable[[Table], None]
    ) -> None:
        self.items, self.table, self.is_from_list = items, table, is_from_list
        self.groups = self._lookalikes()
        self._pool, self._save, self._saved = Pool(items, "item"), save, table

    @property
    def questions(self) -> list[str]:
        return self.table.questions if self.table else []

    def blanks(self) -> dict[str, Group]:
        """For each question that has any, the items that it is blank for."""
        columns = zip(self.questions, self.table.blanks.T if self.table else (), strict=True)
        return {text: self._named(np.flatnonzero(blank).tolist()) for text, blank in columns if blank.any()}

    def add(self, parts: Sequence[Part]) -> None:
        """Only blank cells are written."""
        if not parts:
            return
        old = set(self.questions)
        new = list({question: None for _, question, _ in parts if question not in old})
        empty = np.full((len(self.items), len(new)), UNKNOWN, np.int8)
        table = with_model_columns(self.table, new, empty) if self.table else Table(self.items, new, empty)
        cells = np.full((*table.shape, 2), np.nan, np.float32)
        for items, question, labels in parts:
            cells[list(map(self._pool.index, items)), table.question_pool.index(question)] = labels
        self.table = with_model_cells(table, cells[..., 0], cells[..., 1])
        self.groups = self._lookalikes()

    def save(self) -> None:
        if self.table and self.table is not self._saved:
            self._save(self.table)
            self._saved = self.table

    def _lookalikes(self) -> list[Group]:
        """The largest first."""
        if self.table is None:
            return [tuple(self.items)]
        return sorted(map(self._named, covering_groups(self.table)), key=len, reverse=True)

    def _named(self, rows: list[int]) -> Group:
        return tuple(self.items[row] for row in rows)
