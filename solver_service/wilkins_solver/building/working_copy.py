"""The file that a person's table is filled into. None of their work may be lost by writing it."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from wilkins_shared.errors import ChangedMeanwhile, InvalidInput
from wilkins_shared.storage.files import Watch, is_same_file
from wilkins_shared.tables.formats import Extras, ReadOptions, check_ending, read_with_extras, write_table
from wilkins_shared.tables.table import Table

SETTLING_SECONDS = 0.5  # a spreadsheet saves in several steps

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class WorkingCopy:
    """Work starts from `source`, or from what an earlier run left of it in `out`."""

    def __init__(self, source: Path, out: Path) -> None:
        check_ending(out)
        self.backup: Path | None = None
        self.source, self.out = source, out
        self._extras = Extras()
        self._is_original = is_same_file(out, source)
        self._watches: list[Watch] = []
        self._is_carried_on = False  # a person has saved `out` during this run, so it is theirs
        self.is_afresh = not out.exists()  # `out` holds nothing but `source` and this run's work

    def run(self, work: Callable[[], Result]) -> Result:
        """Whenever a person saves either file, `work` begins again from what they saved.

        That costs little, since the oracle has kept its answers.
        """
        while True:
            with Watch(self.out) as output:
                sheet = output if self._is_original else Watch(self.source)
                self._watches = [sheet, output]
                try:
                    return work()
                except ChangedMeanwhile as change:
                    log.warning("%s Going on from what was saved.", change)
                finally:
                    self.backup = output.backup or self.backup
            self._wait_for_saving()
            self._is_carried_on = output.has_changed() and not sheet.has_changed()
            self.is_afresh = not self.out.exists() or (self.is_afresh and not output.has_changed())

    def from_table(self, header: bool | None = None) -> Table:
        table, self._extras = read_with_extras(self.source, ReadOptions(header=header))
        if not (self.is_afresh or self._is_original):
            return self._resume(lambda later: _extends(later, table))
        return table

    def from_list(self, items: list[str]) -> Table | None:
        if self._is_original:
            raise InvalidInput(f"{self.out} is the list itself, which is kept. Give --out another name.")
        if self.is_afresh:
            return None
        return self._resume(lambda later: later.model_labelled is not None and set(later.items) == set(items))

    def check(self) -> None:
        for watch in self._watches:
            watch.check()

    def save(self, table: Table) -> None:
        self.check()
        write_table(table, self.out, self._extras)

    def _resume(self, is_sequel: Callable[[Table], bool]) -> Table:
        refusal = f"{self.out} exists, and is not {self.source} with cells added. Give --out another name."
        try:
            later, self._extras = read_with_extras(self.out, ReadOptions())
        except InvalidInput as error:
            raise InvalidInput(f"{refusal} Reading it gave: {error}") from error
        if self._is_carried_on:
            return later
        if not is_sequel(later):
            raise InvalidInput(f"{refusal} Or, to go on from it as it is, give it as the source too.")
        log.warning("Going on from %s. To start afresh, give --out another name.", self.out)
        if self.source.stat().st_mtime > self.out.stat().st_mtime + 1:  # a seal may set it back a second
            log.warning("%s was saved more recently, but what was changed in it is not used.", self.source)
        return later

    def _wait_for_saving(self) -> None:
        while True:
            files = Watch(self.source), Watch(self.out)
            time.sleep(SETTLING_SECONDS)
            if not any(file.has_changed() for file in files):
                return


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
