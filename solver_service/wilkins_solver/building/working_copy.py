"""The file that a person's table is filled into. None of their work may be lost by writing it."""

import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.formats import ReadOptions, check_ending, read_with_remarks, write_table
from wilkins_shared.tables.reading.delimited import read_bytes
from wilkins_shared.tables.reading.layout import Remarks
from wilkins_shared.tables.table import Table

log = logging.getLogger(__name__)


class WorkingCopy:
    """Work starts from `source`, or from what an earlier run left of it in `out`."""

    def __init__(self, source: Path, out: Path) -> None:
        check_ending(out)
        self.backup: Path | None = None
        self._source, self._out = source, out
        self._remarks: list[Remarks] = []
        self._stamp = self._last_change()
        self._is_original = out.exists() and source.exists() and out.samefile(source)

    def from_table(self, header: bool | None = None) -> Table:
        table, self._remarks = read_with_remarks(self._source, ReadOptions(header=header))
        if self._out.exists() and not self._is_original:
            return self._resume(lambda later: _extends(later, table))
        return table

    def from_list(self, items: list[str]) -> Table | None:
        if not self._out.exists():
            return None
        return self._resume(lambda later: later.model_labelled is not None and set(later.items) == set(items))

    def save(self, table: Table) -> None:
        if self._last_change() != self._stamp:
            raise InvalidInput(f"{self._out} was changed meanwhile, and is left as it is. Run this again.")
        if self._is_original and not self.backup and self._out.suffix.lower() != ".npz":
            self.backup = _copy_aside(self._out)  # it may hold formulas, formatting and other worksheets
        write_table(table, self._out, self._remarks)
        self._stamp = self._last_change()

    def _resume(self, is_sequel: Callable[[Table], bool]) -> Table:
        refusal = f"{self._out} exists, and is not {self._source} with cells added. Give --out another name."
        try:
            later, self._remarks = read_with_remarks(self._out, ReadOptions())
        except InvalidInput as error:
            raise InvalidInput(f"{refusal} Reading it gave: {error}") from error
        if not is_sequel(later):
            raise InvalidInput(refusal)
        log.warning("Going on from %s. To start afresh, give --out another name.", self._out)
        return later

    def _last_change(self) -> int | None:
        return self._out.stat().st_mtime_ns if self._out.exists() else None


def _extends(later: Table, table: Table) -> bool:
    """Whether `later` holds all of `table`, perhaps with blanks filled in and questions added."""
    if not all(text in later.question_pool for text in table.questions):
        return False
    later = later.select(questions=table.questions)
    if (later.items, later.questions, later.notes) != (table.items, table.questions, table.notes):
        return False
    known = table.answers >= 0
    return (
        np.array_equal(later.chances(known), table.chances(known))
        and np.array_equal(later.priors, table.priors)  # type: ignore[arg-type]
        and np.array_equal(later.costs, table.costs)  # type: ignore[arg-type]
    )


def _copy_aside(path: Path) -> Path:
    names = (f"{path.stem}.before-fill{'' if copy == 1 else f'-{copy}'}" for copy in count(1))
    free = next(each for each in map(path.with_stem, names) if not each.exists())
    with atomic_write(free) as file:
        file.write(read_bytes(path))
    return free
