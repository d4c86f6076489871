"""The build that a solver runs when it starts with no table."""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import (
    InvalidInput,
    Overloaded,
    StorageFailure,
    Unavailable,
)
from wilkins_shared.logs import log_event
from wilkins_shared.startup import Startup
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_solver.building.builder import build_table
from wilkins_solver.building.fleet import Fleet
from wilkins_solver.settings import SolverSettings

RETRY_SECONDS = 0.5
PATIENCE_SECONDS = 2.0  # short, since this module retries for ever and says why


class StartupBuild:
    def __init__(self, settings: SolverSettings, startup: Startup[Any]) -> None:
        self._settings = settings
        self._startup = startup
        self._folder = settings.data_dir / "builds"
        self._stopping = threading.Event()
        self._stand_in: Table | None = None
        self._first_progress: tuple[float, int] | None = None
        startup.resources.callback(self._stopping.set)

    def run(self, serve: Callable[[Table], None]) -> None:
        """Wait for the oracle, however long it takes, then build and `serve` the table."""
        last = _load_or_set_aside(self._folder / "last.npz")
        while not self._stopping.is_set():
            try:
                table = self._build()
            except (Unavailable, Overloaded) as error:
                stage = "waiting_for_disk" if isinstance(error, StorageFailure) else "waiting_for_oracle"
                self._startup.report(stage, f"The table cannot be built yet. {error}")
                # Sessions need no oracle, so they go on from the last finished table until it is met.
                if last and self._first_progress is None and _has_pools(last, self._settings.pools):
                    self._stand_in, last = last, None
                    serve(self._stand_in)
                self._stopping.wait(RETRY_SECONDS)
            else:
                if not (
                    self._stopping.is_set() or (self._stand_in and self._stand_in.digest == table.digest)
                ):
                    table.save(self._folder / "last.npz")
                    serve(table)
                return

    def _build(self) -> Table:
        settings = self._settings
        with ExitStack() as cleanup:
            oracles = [
                cleanup.enter_context(OracleClient(url, settings.token, patience=PATIENCE_SECONDS))
                for url in settings.oracles
            ]
            fleet = Fleet(oracles, settings.pools)
            if self._stand_in and not _is_from(self._stand_in, fleet):
                self._stand_in = None
                self._startup.withdraw()
            return build_table(
                oracles,
                fleet.pools,
                out=self._file_for(fleet),
                cells_per_item=settings.cells_per_item,
                time_limit=settings.time_limit,
                on_progress=self._report,
                should_stop=self._stopping.is_set,
            )

    def _file_for(self, fleet: Fleet) -> Path:
        """Another oracle, store or pool gets another file, and so a build of its own."""
        names = [
            fleet.manifest.oracle_id,
            fleet.manifest.store_id,
            fleet.pools.items.names,
            fleet.pools.questions.names,
        ]
        path = self._folder / f"{hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]}.npz"
        _load_or_set_aside(path)
        return path

    def _report(self, done: int, total: int) -> None:
        now = time.monotonic()
        self._first_progress = since, had = self._first_progress or (now, done)
        speed = max(done - had, 0) / max(now - since, 1e-3)
        self._startup.report(
            "building",
            f"The table is being built: {done:,} of {total:,} cells.",
            done=done,
            total=total,
            cells_per_second=round(speed, 1),
            eta_seconds=round((total - done) / speed) if speed else None,
        )


def _has_pools(table: Table, pools: Pools | None) -> bool:
    return pools is None or (table.items, table.questions) == (pools.items.names, pools.questions.names)


def _is_from(table: Table, fleet: Fleet) -> bool:
    return replace(table.manifest, unparsed=0) == fleet.manifest and _has_pools(table, fleet.pools)


def _load_or_set_aside(path: Path) -> Table | None:
    try:
        return Table.load(path) if path.exists() else None
    except InvalidInput as error:  # the oracle's store still has every answer
        log_event("table_damaged", logging.WARNING, message=f"{error} It will be built again.")
        path.replace(path.with_suffix(".damaged"))
        return None
