"""A caller's job in the engine's queue, and a batch that pools shares of several jobs."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Protocol

from wilkins_shared.errors import WilkinsError


class Abandoned(WilkinsError):
    """Ends the work for a caller who has hung up. It is no fault, and nobody reads it."""

    code = "abandoned"
    status = 499


class Priority(IntEnum):
    GAME = 0
    SINGLE = 1
    BULK = 2


class Work(Protocol):
    def run(self) -> None:
        """The part that needs the engine."""

    def finish(self) -> dict[Any, Any]:
        """The result for each input."""


Prepare = Callable[[list[Any]], Work]


@dataclass(eq=False)
class Job:
    prepare: Prepare
    waiting: list[Hashable]  # the inputs that are in no batch yet
    unanswered: int
    extra_seconds: float = 0.0  # that its batches may take beyond the timeout
    results: dict[Any, Any] = field(default_factory=dict)
    is_suspect: bool = False  # it was in a batch with a bad input, and now goes alone
    failure: Exception | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Batch:
    def __init__(self, shares: dict[Job, list[Hashable]], is_bulk: bool) -> None:
        self.shares, self.is_bulk, self.has_run = shares, is_bulk, False
        self.extra_seconds = max(job.extra_seconds for job in shares)
        self.inputs = [each for share in shares.values() for each in share]

    def prepare(self) -> None:
        self._work = next(iter(self.shares)).prepare(self.inputs)

    def run(self) -> None:
        if all(job.ended.is_set() for job in self.shares):
            raise Abandoned("The callers have hung up.")
        self._work.run()
        self.has_run = True

    def finish(self) -> None:
        results = self._work.finish()
        for job, share in self.shares.items():
            job.results.update((each, results[each]) for each in share)
