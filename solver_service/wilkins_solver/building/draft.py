"""A table under construction. It is saved as it grows, and what is saved is always a usable table."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import Verdict
from wilkins_shared.errors import InvalidInput, NotInPool
from wilkins_shared.storage.files import adopt
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN, Manifest, Table, check_size
from wilkins_solver.building.refusals import NO_ANSWER

log = logging.getLogger(__name__)


class Draft:
    def __init__(self, pools: Pools, manifest: Manifest, path: Path | None) -> None:
        if path is not None and path.suffix.lower() != ".npz":
            raise InvalidInput(f"A build is saved as .npz, not as {path.name}. Convert it afterwards.")
        shape = len(pools.items), len(pools.questions)
        check_size(*shape)
        self.answers = np.full(shape, UNKNOWN, np.int8)
        self.margins = np.full(shape, np.nan, np.float32)
        self.known = 0
        self.names = pools.items.names, pools.questions.names
        self._pools = pools
        self._manifest = manifest
        self._path = path
        self._saved = 0  # cells
        self._declined = 0  # cells that this run asked, and that stay unknown

    def fill(self, rows: NDArray[np.intp], columns: NDArray[np.intp], verdicts: list[Verdict]) -> None:
        yes, margins, parsed = zip(*verdicts, strict=True)
        self.margins[rows, columns] = np.array(margins, np.float32)  # None becomes NaN
        is_declined = np.array([verdict is NO_ANSWER for verdict in verdicts])
        self.answers[rows, columns] = np.where(is_declined, UNKNOWN, yes)
        declined = int(is_declined.sum())
        self.known += len(verdicts) - declined
        self._declined += declined
        # A resumed build asks the unknown cells again, and must not count them twice.
        unparsed = max(self._manifest.unparsed + parsed.count(False) - declined, self._declined)
        self._manifest = replace(self._manifest, unparsed=unparsed)

    def table(self) -> Table:
        margins = None if np.isnan(self.margins).all() else self.margins
        return Table(*self.names, self.answers, margins, manifest=self._manifest)

    def save(self) -> None:
        if self._path is not None and self.known > self._saved:
            self.table().save(self._path)
            self._saved = self.known

    def resume(self, saved: Table) -> None:
        """Go on from this draft's own file. It will be overwritten, so none of it may be left out."""
        theirs, ours = saved.manifest, self._manifest
        if theirs.oracle_id != ours.oracle_id:
            raise InvalidInput(
                f"{self._path} came from another oracle ({theirs.oracle_id or 'unknown'}, "
                f"not {ours.oracle_id}). Build into a new file."
            )
        try:
            self._copy(saved)
        except NotInPool as error:
            raise InvalidInput(
                f"{self._path} came from other pools. {error} Build into a new file."
            ) from error
        self._manifest = theirs
        if self._path:
            adopt(self._path)
        if theirs.store_id not in (None, ours.store_id):
            log.warning("%s began on another answer store, so it will not count as exact.", self._path)
            self._manifest = replace(theirs, store_id=None)
        elif (saved.items, saved.questions) == self.names:
            self._saved = self.known

    def borrow(self, other: Table) -> None:
        """Begin with the cells that a table of other pools has, if they are this oracle's own answers."""
        theirs, ours = other.manifest, self._manifest
        items = [name for name in other.items if name in self._pools.items]
        questions = [name for name in other.questions if name in self._pools.questions]
        if (
            items
            and questions
            and theirs.oracle_id == ours.oracle_id
            and ours.store_id in (None, theirs.store_id)
        ):
            self._copy(other.select(items, questions))
            self._manifest = replace(ours, unparsed=min(theirs.unparsed, self.known))  # at most this many

    def _copy(self, table: Table) -> None:
        rows = [self._pools.items.index(item) for item in table.items]
        columns = [self._pools.questions.index(question) for question in table.questions]
        self.answers[np.ix_(rows, columns)] = table.answers
        if table.margins is not None:
            self.margins[np.ix_(rows, columns)] = table.margins
        self.known = table.known_cells
