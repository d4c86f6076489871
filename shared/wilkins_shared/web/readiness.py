"""Runs a service's checks for /readyz, which must answer however busy or stuck the rest is."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from wilkins_shared.errors import Unavailable, WilkinsError

DEADLINE_SECONDS = 5.0
LOST_ROUND_SECONDS = 30.0  # a round that hangs on a dead connection must not hide a recovery


class Readiness:
    """Callers share one round of checks, in a thread of its own, so that a flood of them costs no more."""

    def __init__(self, checks: Sequence[Callable[[], None]]) -> None:
        self._checks = checks
        self._round: asyncio.Future[Unavailable | None] | None = None
        self._began = 0.0

    async def check(self) -> None:
        if self._round is None or self._round.done() or time.monotonic() - self._began > LOST_ROUND_SECONDS:
            outcome: Future[Unavailable | None] = Future()
            threading.Thread(target=lambda: outcome.set_result(self._first_fault()), daemon=True).start()
            self._round, self._began = asyncio.wrap_future(outcome), time.monotonic()
        done, _ = await asyncio.wait([self._round], timeout=DEADLINE_SECONDS)
        if not done:
            raise Unavailable(f"The database or the engine gave no sign of life in {DEADLINE_SECONDS:g} s.")
        if fault := done.pop().result():
            raise fault

    def _first_fault(self) -> Unavailable | None:
        try:
            for check in self._checks:
                check()
        except Unavailable as error:
            return error
        except WilkinsError as error:
            return Unavailable(error.message)
        except Exception as error:
            logging.getLogger("wilkins").exception("check_failed")
            return Unavailable(f"Unexpected {type(error).__name__}. The service's log has more.")
        return None
