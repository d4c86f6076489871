"""Keeps a solver that was given no table on one that its oracle, as it is now, would give."""

import threading
import time
from collections.abc import Callable
from typing import Generic

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import (
    EngineFailure,
    NotAnOracle,
    NotReady,
    StorageFailure,
    Unauthorized,
    WilkinsError,
    may_pass,
)
from wilkins_shared.startup import Core, Startup
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Manifest, Table
from wilkins_shared.wire import Origin
from wilkins_solver.building.builder import cells_wanted, check_limits, fill_draft
from wilkins_solver.building.fleet import Fleet
from wilkins_solver.building.folder import BuildFolder
from wilkins_solver.settings import SolverSettings

RETRY_SECONDS = 0.5
PATIENCE_SECONDS = 2.0  # short, since this module retries for ever and says why
GREETING_SECONDS = 10.0  # for /info and /pools, so that a frozen oracle soon counts as absent


class Follower(Generic[Core]):
    """Builds the table, and publishes `core_for` it. Builds again whenever `check` finds it out of date."""

    def __init__(
        self, settings: SolverSettings, startup: Startup[Core], core_for: Callable[[Table], Core]
    ) -> None:
        check_limits(settings.cells_per_item, settings.time_limit)
        self._settings = settings
        self._startup = startup
        self._core_for = core_for
        self._folder = BuildFolder(settings.data_dir / "builds")
        self._oracles = [
            startup.resources.enter_context(
                OracleClient(url, settings.token, patience=PATIENCE_SECONDS, timeout=GREETING_SECONDS)
            )
            for url in settings.oracles
        ]
        self._latest: Table | None = None  # finished or not; the next build may borrow its cells
        self._has_met_oracle = False
        self._has_been_ready = False
        self._lock = threading.Lock()  # over the next two
        self._served: Table | None = None
        self._is_building = True

    def build(self) -> None:
        """Wait for the oracle, however long it takes, then build the table and serve it."""
        while not self._startup.stopping.is_set():
            try:
                return self._try_to_build()
            except WilkinsError as error:
                # It stays, and says why, if it has sessions open or the fault is at the oracle's model.
                if not (may_pass(error) or self._has_been_ready or isinstance(error, EngineFailure)):
                    raise
                stage = "waiting_for_disk" if isinstance(error, StorageFailure) else "waiting_for_oracle"
                lasting = {} if may_pass(error) else {"cause": _cause(error)}
                self._startup.report(stage, f"The table cannot be built yet. {error}", **lasting)
            self._serve_last_table_meanwhile()
            self._startup.stopping.wait(RETRY_SECONDS)
        return None

    def check(self, table: Table, origin: Origin, pools: Pools) -> None:
        """If `table` is not the table of an oracle with this origin and these pools, rebuild, and say so."""
        if change := _change(table, origin, self._settings.pools or pools):
            with self._lock:
                if table is self._served:
                    self._withdraw(change)
                    if not self._is_building:
                        self._is_building = True
                        self._startup.in_background(self.build)
            raise NotReady(change, progress={"stage": "oracle_changed"})

    def _try_to_build(self) -> None:
        settings, stopping = self._settings, self._startup.stopping
        fleet = Fleet(self._oracles)
        pools, manifest = fleet.pools_and_manifest(settings.pools)
        self._has_met_oracle = True
        with self._lock:
            if self._served and (change := _change(self._served, manifest, pools)):
                self._withdraw(change)
        draft = self._folder.draft(pools, manifest)
        total = cells_wanted(draft, settings.cells_per_item)
        if draft.known < total and self._latest is None and (last := self._folder.last()):
            self._latest = last
            self._startup.hold(self._core_for(last))  # for the sessions that were open before a restart
        if not draft.known and self._latest:
            draft.borrow(self._latest)
        try:
            fill_draft(draft, fleet, total, settings.time_limit, self._progress_reporter(), stopping.is_set)
        finally:
            self._latest = table = draft.table()
        if not stopping.is_set():
            self._folder.keep_as_last(table)
            with self._lock:
                self._serve(table)
                self._is_building = False

    def _serve_last_table_meanwhile(self) -> None:
        """Sessions need no oracle, so until it is first met they go on from the last finished table."""
        if not (self._has_met_oracle or self._latest):
            self._latest = last = self._folder.last()
            if last and _has_pools(last, self._settings.pools or Pools.from_table(last)):
                with self._lock:
                    self._serve(last)
            elif last:
                self._startup.hold(self._core_for(last))

    def _serve(self, table: Table) -> None:
        if self._served and self._served.digest == table.digest:
            self._startup.publish(self._startup.core)  # its plan may be half compiled
        else:
            self._startup.publish(self._core_for(table))
            self._served, self._has_been_ready = table, True

    def _withdraw(self, change: str) -> None:
        self._served = None
        self._startup.report("oracle_changed", change)
        self._startup.withdraw()

    def _progress_reporter(self) -> Callable[[int, int], None]:
        first: tuple[float, int] | None = None

        def report(done: int, total: int) -> None:
            nonlocal first
            now = time.monotonic()
            first = since, had = first or (now, done)
            speed = max(done - had, 0) / max(now - since, 1e-3)
            self._startup.report(
                "building",
                f"The table is being built: {done:,} of {total:,} cells.",
                done=done,
                total=total,
                cells_per_second=round(speed, 1),
                eta_seconds=round((total - done) / speed) if speed else None,
            )

        return report


def _cause(error: WilkinsError) -> str:
    """Of a fault that waiting will not mend."""
    if isinstance(error, Unauthorized):
        return "token_refused"
    if isinstance(error, EngineFailure):
        return "model_refuses"
    return "not_an_oracle" if isinstance(error, NotAnOracle) else "cannot_build"


def _change(table: Table, origin: Origin | Manifest, pools: Pools) -> str | None:
    """Why the table is out of date, if it is. One that names no store never counted on it."""
    if table.manifest.oracle_id != origin.oracle_id:
        news = f"another model or prompt ({origin.oracle_id}, not {table.manifest.oracle_id})"
    elif table.manifest.store_id not in (None, origin.store_id):
        news = "another answer store"
    elif not _has_pools(table, pools):
        news = f"other pools ({len(pools.items):,} items × {len(pools.questions):,} questions)"
    else:
        return None
    return f"The oracle now has {news}, so the table is being rebuilt."


def _has_pools(table: Table, pools: Pools) -> bool:
    return (table.items, table.questions) == (pools.items.names, pools.questions.names)
