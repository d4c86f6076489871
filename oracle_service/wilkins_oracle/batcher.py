"""The bounded queue in front of the engine: game turns go first, then single asks, then bulk rows.

A batch takes three steps: it is prepared, run and finished. The engine's thread only runs bulk batches, while
the host's thread finishes the last one and prepares the next. Urgent work passes a batch that is prepared.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from wilkins_oracle.batches import Abandoned, Batch, Job, Prepare, Priority
from wilkins_shared.errors import EngineFailure, InvalidInput, Overloaded, TooLarge

MAX_WAITING = 64  # requests of each priority
POLL_SECONDS = 0.1


class Batcher:
    """Pools up to `batch_size` inputs from requests of one priority and one kind of work."""

    def __init__(self, batch_size: int, max_cells: int, timeout: float) -> None:
        self._batch_size = batch_size
        self._max_cells = max_cells
        self._timeout = timeout
        self._queues: dict[Priority, list[Job]] = {priority: [] for priority in Priority}
        self._prepared: list[Batch] = []  # one at most
        self._computed: deque[Batch] = deque()
        self._in_flight: set[Hashable] = set()  # the inputs of bulk batches that are not finished
        self._busy_since: dict[Batch, float] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [
            threading.Thread(target=self._serve_engine, name="engine", daemon=True),
            threading.Thread(target=self._serve_host, name="host", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def submit(
        self,
        prepare: Prepare,
        inputs: Sequence[Hashable],
        priority: Priority,
        gone: threading.Event | None = None,
        extra_seconds: float = 0.0,
    ) -> dict[Any, Any]:
        """Wait for each input's result. Once `gone` is set, the inputs that still wait leave the queue."""
        job = Job(prepare, list(inputs), len(inputs), extra_seconds)
        with self._changed:
            self._check_room(len(inputs), priority)
            self._queues[priority].append(job)
            self._changed.notify_all()
        while not job.ended.wait(POLL_SECONDS):
            if gone is not None and gone.is_set():
                self._end(job, Abandoned("The caller has hung up."))
            elif self._is_stalled():
                self._end(job, EngineFailure(f"The engine has not answered for {self._timeout:g} s."))
        if job.failure is not None:
            raise job.failure
        return job.results

    def depth(self) -> int:
        with self._changed:
            return sum(job.unanswered for queue in self._queues.values() for job in queue)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in [job for queue in self._queues.values() for job in queue]:
                self._end(job, EngineFailure("The oracle is stopping."))
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(timeout=5.0)

    def _serve_engine(self) -> None:
        while batch := self._wait_for(self._next_to_run):
            if batch.is_bulk:
                self._attempt(batch, batch.run, then=self._computed.append)
            else:
                self._attempt(batch, batch.prepare, batch.run, batch.finish, then=self._deliver)

    def _serve_host(self) -> None:
        while batch := self._wait_for(self._next_for_host):
            if batch.has_run:
                self._attempt(batch, batch.finish, then=self._deliver)
            else:
                self._attempt(batch, batch.prepare, then=self._prepared.append)

    def _wait_for(self, take: Callable[[], Batch | None]) -> Batch | None:
        with self._changed:
            while not self._closed:
                if batch := take():
                    self._changed.notify_all()
                    return batch
                self._changed.wait()
        return None

    def _next_to_run(self) -> Batch | None:
        urgent = self._take(Priority.GAME) or self._take(Priority.SINGLE)
        return urgent or (self._prepared.pop() if self._prepared else None)

    def _next_for_host(self) -> Batch | None:
        if self._computed:
            return self._computed.popleft()
        return None if self._prepared else self._take(Priority.BULK)

    def _take(self, priority: Priority) -> Batch | None:
        jobs = [job for job in self._queues[priority] if job.waiting]
        shares, room = {}, self._batch_size
        for job in jobs[:1] if jobs and jobs[0].is_suspect else jobs:
            if room and job.prepare == jobs[0].prepare:
                shares[job] = job.waiting[:room]
                room -= len(shares[job])
        if not shares:
            return None
        batch = Batch(shares, is_bulk=priority is Priority.BULK)
        if batch.is_bulk:
            if not self._in_flight.isdisjoint(batch.inputs):
                return None  # they will soon be in the store, and need not be computed twice
            self._in_flight.update(batch.inputs)
        for job, share in shares.items():
            del job.waiting[: len(share)]
        return batch

    def _attempt(self, batch: Batch, *steps: Callable[[], None], then: Callable[[Batch], None]) -> None:
        failure = None
        self._busy_since[batch] = time.monotonic() + batch.extra_seconds
        try:
            for step in steps:
                step()
        except Exception as error:
            failure = error
        del self._busy_since[batch]
        with self._changed:
            if failure is None:
                then(batch)
            else:
                self._fail(batch, failure)
            self._changed.notify_all()

    def _deliver(self, batch: Batch) -> None:
        self._release(batch)
        for job, share in batch.shares.items():
            job.unanswered -= len(share)
            if not job.unanswered:
                self._end(job)

    def _fail(self, batch: Batch, failure: Exception) -> None:
        self._release(batch)
        for job, share in batch.shares.items():
            if isinstance(failure, InvalidInput) and len(batch.shares) > 1:
                job.waiting[:0], job.is_suspect = share, True  # one caller's bad cell must not fail the rest
            else:
                self._end(job, failure)

    def _release(self, batch: Batch) -> None:
        if batch.is_bulk:
            self._in_flight.difference_update(batch.inputs)

    def _end(self, job: Job, failure: Exception | None = None) -> None:
        with self._changed:
            for queue in self._queues.values():
                if job in queue:
                    queue.remove(job)
                    job.failure = failure
                    job.ended.set()
                    self._changed.notify_all()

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
        now = time.monotonic()
        return now - min(self._busy_since.copy().values(), default=now) > self._timeout
