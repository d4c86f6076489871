"""What the oracle counts. No label holds an item or a question."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from wilkins_shared.metrics import score_histogram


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
