"""What the oracle counts. No label holds an item or a question."""

import math
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from wilkins_shared.cells import Verdict
from wilkins_shared.logs import log_event
from wilkins_shared.metrics import score_histogram

LOG_SECONDS = 10.0


class OracleMetrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.store_hits = Counter("wilkins_store_hits", "Cells answered from the store", registry=registry)
        self.computed = Counter("wilkins_cells_computed", "Cells answered by the engine", registry=registry)
        self.unparsed = Counter(
            "wilkins_unparsed_replies", "Replies with neither yes nor no", registry=registry
        )
        self.failures = Counter("wilkins_engine_failures", "Engine batches that failed", registry=registry)
        self.queue_depth = Gauge("wilkins_queue_depth", "Cells that wait for the engine", registry=registry)
        self.speed = Gauge("wilkins_cells_per_second", "Speed of the last engine batch", registry=registry)
        self.batch_seconds = Histogram("wilkins_batch_seconds", "Time for an engine batch", registry=registry)
        self.scores = score_histogram(registry)
        self._logged_at = -math.inf

    def record_batch(self, verdicts: list[Verdict], seconds: float) -> None:
        speed = len(verdicts) / max(seconds, 1e-9)
        self.computed.inc(len(verdicts))
        self.unparsed.inc(sum(not verdict.parsed for verdict in verdicts))
        self.batch_seconds.observe(seconds)
        self.speed.set(speed)
        if time.monotonic() - self._logged_at > LOG_SECONDS:
            self._logged_at = time.monotonic()
            log_event(
                "batch",
                cells=len(verdicts),
                cells_per_second=round(speed, 1),
                queue_depth=int(self.registry.get_sample_value("wilkins_queue_depth") or 0),
                store_hits=self.registry.get_sample_value("wilkins_store_hits_total"),
            )
