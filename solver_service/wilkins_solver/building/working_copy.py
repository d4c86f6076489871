"""The file that a person's table is filled into. None of their work may be lost by writing it."""

import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.files.source import read_bytes
from wilkins_shared.tables.formats import ReadOptions, check_ending, read_with_remarks, write_table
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
        # Even a sheet of ours may have been given formulas, comments or other worksheets since.
        self._may_hold_more = out.exists() and out.suffix.lower() != ".npz"

    def from_table(self, header: bool | None = None) -> Table:
        table, self._remarks = read_with_remarks(self._source, ReadOptions(header=header))
        if self._out.exists() and not self._is_original:
            return self._resume(lambda later: _extends(later, table))
        return table

    def from_list(self, items: list[str]) -> Table | None:
        if self._is_original:
            raise InvalidInput(f"{self._out} is the list itself, which is kept. Give --out another name.")
        if not self._out.exists():
            return None
        return self._resume(lambda later: later.model_labelled is not None and set(later.items) == set(items))

    def save(self, table: Table) -> None:
        if self._last_change() != self._stamp:
            raise InvalidInput(f"{self._out} was changed meanwhile, and is left as it is. Run this again.")
        if self._may_hold_more:
            self.backup = _copy_aside(self._out)
        self._may_hold_more = False
        write_table(table, self._out, self._remarks)
        self._stamp = self._last_change()

    def _resume(self, is_sequel: Callable[[Table], bool]) -> Table:
        refusal = f"{self._out} exists, and is not {self._source} with cells added. Give --out another name."
        try:
            later, self._remarks = read_with_remarks(self._out, ReadOptions())
        except InvalidInput as error:
            raise InvalidInput(f"{refusal} Reading it gave: {error}") from error
        if not is_sequel(later):
            raise InvalidInput(f"{refusal} Or, to go on from it as it is, give it as the source too.")
        log.warning("Going on from %s. To start afresh, give --out another name.", self._out)
        if self._source.stat().st_mtime_ns > self._out.stat().st_mtime_ns:
            log.warning("%s was saved more recently, but what was changed in it is not used.", self._source)
        return later

    def _last_change(self) -> int | None:
        return self._out.stat().st_mtime_ns if self._out.exists() else None


def _extends(later: Table, table: Table) -> bool:
    """Whether `later` holds all that a person put in `table`, in any order."""
    if set(later.items) != set(table.items) or not all(
        map(later.question_pool.__contains__, table.questions)
    ):
        return False
    later = later.select(table.items, table.questions)
    if (later.questions, later.notes) != (table.questions, table.notes):
        return False
    known = table.answers >= 0
    if table.model_labelled is not None:
        known &= ~table.model_labelled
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
