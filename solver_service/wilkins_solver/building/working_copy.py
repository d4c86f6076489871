"""The file that a person's table is filled into. None of their work may be lost by writing it."""

import logging
from itertools import count
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.formats import ReadOptions, check_ending, read_with_remarks, write_table
from wilkins_shared.tables.reading.delimited import read_bytes
from wilkins_shared.tables.table import Table

log = logging.getLogger(__name__)


class WorkingCopy:
    """`table` is the one to go on from: that of `source`, or what an earlier run left of it in `out`."""

    def __init__(self, source: Path, out: Path) -> None:
        check_ending(out)
        self.backup: Path | None = None
        self._out = out
        self._stamp = self._last_change()
        self.table, self._remarks = read_with_remarks(source, ReadOptions())
        self._is_original = out.exists() and out.samefile(source)
        if out.exists() and not self._is_original:
            original = self.table
            self.table, self._remarks = read_with_remarks(out, ReadOptions())
            if not _extends(self.table, original):
                raise InvalidInput(
                    f"{out} exists, and is not {source} with blanks filled in. Give --out another name."
                )
            log.warning("Going on from %s. To start afresh, remove it.", out)

    def save(self, table: Table) -> None:
        if self._last_change() != self._stamp:
            raise InvalidInput(f"{self._out} was changed meanwhile, and is left as it is. Run this again.")
        if self._is_original and not self.backup and self._out.suffix.lower() != ".npz":
            self.backup = _copy_aside(self._out)  # it may hold formulas, formatting and other worksheets
        write_table(table, self._out, self._remarks)
        self._stamp = self._last_change()

    def _last_change(self) -> int | None:
        return self._out.stat().st_mtime_ns if self._out.exists() else None


def _extends(later: Table, table: Table) -> bool:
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
