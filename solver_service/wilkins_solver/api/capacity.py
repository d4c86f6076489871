"""Threads for work that waits on a host of games. Each host has its own, so a frozen one stalls no more."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from wilkins_shared.errors import Overloaded

Result = TypeVar("Result")

THREADS_PER_HOST = 64  # as many game turns as an oracle lets wait
MAX_WAITING_PER_HOST = 1000


class Capacity:
    def __init__(self, hosts: Iterable[str]) -> None:
        self._limiters = {host: CapacityLimiter(THREADS_PER_HOST) for host in hosts}

    async def run(self, host: str | None, work: Callable[[], Result]) -> Result:
        """Work for no host, or for one that this solver lacks, takes a common thread."""
        limiter = self._limiters.get(host or "")
        if limiter and limiter.statistics().tasks_waiting >= MAX_WAITING_PER_HOST:
            raise Overloaded(
                f"The limit of {MAX_WAITING_PER_HOST:,} requests that wait for {host!r} is reached."
            )
        return await to_thread.run_sync(work, limiter=limiter)
