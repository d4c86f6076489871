"""Serves the answers of a table."""

import math
from collections.abc import Sequence

from wilkins_oracle.engines.base import Identity
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import UnknownCell
from wilkins_shared.tables.table import UNKNOWN, YES, Table


class RecordedEngine:
    batch_size = 4096

    def __init__(self, table: Table) -> None:
        self.identity = Identity("recorded", f"table {table.digest}")
        self._table = table

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return [self._look_up(item, question) for item, question in cells]

    def close(self) -> None:
        pass

    def _look_up(self, item: str, question: str) -> Verdict:
        table = self._table
        cell = table.item_pool.index(item), table.question_pool.index(question)
        if table.answers[cell] == UNKNOWN:
            raise UnknownCell(f"The recorded table has no answer to {question!r} for {item!r}.")
        margin = math.nan if table.margins is None else float(table.margins[cell])
        return Verdict(bool(table.answers[cell] == YES), margin if math.isfinite(margin) else None)
