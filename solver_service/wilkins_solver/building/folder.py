"""The service's builds on disk: one file for each oracle, store and pools, and the last finished table."""

import hashlib
import json
import logging
from pathlib import Path

from wilkins_shared.errors import InvalidInput, StorageFailure
from wilkins_shared.logs import log_event
from wilkins_shared.storage.files import adopt
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Manifest, Table
from wilkins_solver.building.draft import Draft


class BuildFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._last = folder / "last.npz"

    def draft(self, pools: Pools, manifest: Manifest) -> Draft:
        """The build of these pools by this oracle and store, as far as it has come."""
        names = [manifest.oracle_id, manifest.store_id, pools.items.names, pools.questions.names]
        path = self._folder / f"{hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]}.npz"
        draft = Draft(pools, manifest, path)
        try:
            if path.exists():
                draft.resume(Table.load(path))
        except InvalidInput as error:
            _set_aside(path, error)
        return draft

    def last(self) -> Table | None:
        try:
            return Table.load(self._last) if self._last.exists() else None
        except InvalidInput as error:
            _set_aside(self._last, error)
            return None

    def keep_as_last(self, table: Table) -> None:
        adopt(self._last)
        table.save(self._last)


def _set_aside(path: Path, damage: InvalidInput) -> None:
    """Little is lost, since the oracle's store still has every answer."""
    aside = path.with_suffix(".damaged")
    try:
        path.replace(aside)
    except OSError as error:
        raise StorageFailure(f"{damage} It cannot be set aside: {error.strerror}.") from error
    log_event("table_damaged", logging.WARNING, message=f"{damage} It is set aside as {aside.name}.")
