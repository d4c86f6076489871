"""The bounded queue in front of the engine: game turns go first, then single asks, then bulk rows."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput, Overloaded, TooLarge, WilkinsError

MAX_WAITING = 64  # requests of each priority
POLL_SECONDS = 0.1


class Abandoned(WilkinsError):
    """Ends the work for a caller who has hung up. It is no fault, and nobody reads it."""

    code = "abandoned"
    status = 499


class Priority(IntEnum):
    GAME = 0
    SINGLE = 1
    BULK = 2


@dataclass(eq=False)
class Job:
    unanswered: list[Cell]
    verdicts: dict[Cell, Verdict] = field(default_factory=dict)
    failure: Exception | None = None
    finished: threading.Event = field(default_factory=threading.Event)


Batch = dict[Job, list[Cell]]


class Batcher:
    """Calls `compute` from one thread, on up to `batch_size` cells pooled from requests of one priority."""

    def __init__(
        self,
        compute: Callable[[list[Cell]], dict[Cell, Verdict]],
        batch_size: int,
        max_cells: int,
        timeout: float,
    ) -> None:
        self._compute = compute
        self._batch_size = batch_size
        self._max_cells = max_cells
        self._timeout = timeout
        self._queues: dict[Priority, list[Job]] = {priority: [] for priority in Priority}
        self._changed = threading.Condition()
        self._busy_since: float | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def answer(
        self, cells: list[Cell], priority: Priority, gone: threading.Event | None = None
    ) -> dict[Cell, Verdict]:
        """Once `gone` is set, the cells that still wait leave the queue."""
        job = Job(cells)
        with self._changed:
            self._check_room(len(cells), priority)
            self._queues[priority].append(job)
            self._changed.notify()
        while not job.finished.wait(POLL_SECONDS):
            if gone is not None and gone.is_set():
                self._finish(job, Abandoned("The caller has hung up."))
            elif self._is_stalled():
                self._finish(job, EngineFailure(f"The engine has not answered for {self._timeout:g} s."))
        if job.failure is not None:
            raise job.failure
        return job.verdicts

    def depth(self) -> int:
        with self._changed:
            return sum(len(job.unanswered) for queue in self._queues.values() for job in queue)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in [job for queue in self._queues.values() for job in queue]:
                self._finish(job, EngineFailure("The oracle is stopping."))
            self._changed.notify()
        self._thread.join(timeout=5.0)

    def _check_room(self, cells: int, priority: Priority) -> None:
        if self._closed:
            raise EngineFailure("The oracle is stopping.")
        if cells > self._max_cells:
            raise TooLarge(f"{cells:,} new cells are over the queue's limit of {self._max_cells:,}.")
        if len(self._queues[priority]) >= MAX_WAITING:
            raise Overloaded(f"The queue is at its limit of {MAX_WAITING} requests.")
        if priority is Priority.BULK and self.depth() + cells > self._max_cells:
            raise Overloaded(f"The queue is at its limit of {self._max_cells:,} cells.")

    def _is_stalled(self) -> bool:
        since = self._busy_since
        return since is not None and time.monotonic() - since > self._timeout

    def _work(self) -> None:
        while batch := self._schedule():
            self._run(batch)

    def _schedule(self) -> Batch:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or any(self._queues.values()))
            batch: Batch = {}
            room = self._batch_size
            for job in next((queue for queue in self._queues.values() if queue), []):
                if room:
                    batch[job] = job.unanswered[:room]
                    room -= len(batch[job])
            return batch

    def _run(self, batch: Batch) -> None:
        try:
            verdicts = self._compute_watched([cell for cells in batch.values() for cell in cells])
        except Exception as error:
            for job, cells in batch.items():
                if isinstance(error, InvalidInput) and len(batch) > 1:
                    self._run({job: cells})  # one caller's bad cell must not fail the others
                else:
                    self._finish(job, error)
            return
        for job, cells in batch.items():
            job.verdicts.update((cell, verdicts[cell]) for cell in cells)
            job.unanswered = job.unanswered[len(cells) :]
            if not job.unanswered:
                self._finish(job)

    def _compute_watched(self, cells: list[Cell]) -> dict[Cell, Verdict]:
        self._busy_since = time.monotonic()
        try:
            return self._compute(cells)
        finally:
            self._busy_since = None

    def _finish(self, job: Job, failure: Exception | None = None) -> None:
        with self._changed:
            for queue in self._queues.values():
                if job in queue:
                    queue.remove(job)
                    job.failure = failure
                    job.finished.set()
