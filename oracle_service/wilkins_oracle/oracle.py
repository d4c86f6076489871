"""Answers cells: from the store if they are there, and otherwise through the engine into the store."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict

from wilkins_oracle.answers import AnswerStore
from wilkins_oracle.batcher import Batcher, Priority
from wilkins_oracle.engines.base import Engine
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.settings import OracleSettings
from wilkins_oracle.watchdog import Watchdog
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure
from wilkins_shared.logs import log_event
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import OracleInfo

RECENT_ANSWERS = 20_000
LOG_SECONDS = 10.0


class Oracle:
    def __init__(
        self, engine: Engine, database: Database, settings: OracleSettings, metrics: OracleMetrics
    ) -> None:
        oracle_id = engine.identity.oracle_id
        self.watchdog = Watchdog(engine, settings.engine_timeout)
        self._settings = settings
        self._metrics = metrics
        self._store = AnswerStore(database, oracle_id, settings.pools, settings.cache_cells)
        self._info = OracleInfo(
            oracle_id=oracle_id,
            store_id=self._store.store_id,
            **asdict(engine.identity),
            **asdict(settings.rules),
        )
        self._recent: dict[Cell, Verdict] = {}
        self._logged_at = -math.inf
        self._batcher = Batcher(
            self._compute, engine.batch_size, settings.queue_cells, settings.engine_timeout
        )
        metrics.queue_depth.set_function(self._batcher.depth)

    def info(self) -> OracleInfo:
        return self._info

    def pools(self) -> Pools:
        return self._settings.pools

    def answer(
        self, cells: Sequence[Cell], priority: Priority = Priority.BULK, gone: threading.Event | None = None
    ) -> list[Verdict]:
        keys = {name: name_key(name) for name in {name for cell in cells for name in cell}}
        wanted = [(keys[item], keys[question]) for item, question in cells]
        verdicts = self._look_up(wanted)
        if missing := [cell for cell in dict.fromkeys(wanted) if cell not in verdicts]:
            missing.sort(key=lambda cell: cell[0])  # an engine computes each item's prefix once
            verdicts |= self._batcher.answer(missing, priority, gone)
        return [verdicts[cell] for cell in wanted]

    def ask(self, cell: Cell, gone: threading.Event) -> Verdict:
        """Answer one cell, and remember it for `recall`."""
        (verdict,) = self.answer([cell], Priority.SINGLE, gone)
        if len(self._recent) >= RECENT_ANSWERS:
            self._recent.clear()
        if cell[0] in self.pools().items and cell[1] in self.pools().questions:  # only these never change
            self._recent[cell] = verdict
        return verdict

    def recall(self, cell: Cell) -> Verdict | None:
        """A recent answer, with no I/O, so that a route need not leave the event loop for it."""
        if verdict := self._recent.get(cell):
            self._metrics.store_hits.inc()
        return verdict

    def close(self) -> None:
        self._batcher.close()
        self.watchdog.close()

    def _look_up(self, cells: list[Cell]) -> dict[Cell, Verdict]:
        stored = self._store.look_up(cells)
        self._metrics.store_hits.inc(len(stored))
        return stored

    def _compute(self, cells: list[Cell]) -> dict[Cell, Verdict]:
        verdicts = self._look_up(cells)  # an earlier request in the queue may have asked the same
        if missing := [cell for cell in dict.fromkeys(cells) if cell not in verdicts]:
            started = time.perf_counter()
            with self._metrics.failures.count_exceptions(EngineFailure):
                computed = self.watchdog.answer(missing)
            self._record(list(computed.values()), time.perf_counter() - started)
            verdicts |= self._store.settle(computed)
        return verdicts

    def _record(self, verdicts: list[Verdict], seconds: float) -> None:
        speed = len(verdicts) / max(seconds, 1e-9)
        self._metrics.computed.inc(len(verdicts))
        self._metrics.unparsed.inc(sum(not verdict.parsed for verdict in verdicts))
        self._metrics.batch_seconds.observe(seconds)
        self._metrics.speed.set(speed)
        if time.monotonic() - self._logged_at > LOG_SECONDS:
            self._logged_at = time.monotonic()
            log_event(
                "batch",
                cells=len(verdicts),
                cells_per_second=round(speed, 1),
                queue_depth=self._batcher.depth(),
                store_hits=self._metrics.registry.get_sample_value("wilkins_store_hits_total"),
            )
