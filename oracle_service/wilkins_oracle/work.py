"""What the oracle does with a batch, before, on and after the engine."""

import time

from wilkins_oracle.answers import AnswerStore
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.watchdog import Watchdog
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure


class Answering:
    def __init__(
        self, watchdog: Watchdog, store: AnswerStore, metrics: OracleMetrics, cells: list[Cell]
    ) -> None:
        self._store, self._metrics = store, metrics
        self._stored = store.look_up(cells)  # an earlier request in the queue may have asked the same
        metrics.store_hits.inc(len(self._stored))
        self._missing = [cell for cell in dict.fromkeys(cells) if cell not in self._stored]
        if self._missing:
            with metrics.failures.count_exceptions(EngineFailure):
                self._compute = watchdog.prepare(self._missing)

    def run(self) -> None:
        if self._missing:
            started = time.perf_counter()
            with self._metrics.failures.count_exceptions(EngineFailure):
                self._verdicts = self._compute()
            self._seconds = time.perf_counter() - started

    def finish(self) -> dict[Cell, Verdict]:
        if not self._missing:
            return self._stored
        self._metrics.record_batch(self._verdicts, self._seconds)
        return self._stored | self._store.settle(dict(zip(self._missing, self._verdicts, strict=True)))


class Writing:
    def __init__(self, watchdog: Watchdog, max_tokens: int, prompts: list[str]) -> None:
        self._watchdog, self._max_tokens, self._prompts = watchdog, max_tokens, prompts

    def run(self) -> None:
        self._texts = self._watchdog.write(self._prompts, self._max_tokens)

    def finish(self) -> dict[str, str]:
        return dict(zip(self._prompts, self._texts, strict=True))
