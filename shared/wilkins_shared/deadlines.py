"""Waiting for a blocking call, with a limit on the whole of it."""

import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from wilkins_shared.errors import Stopping

Result = TypeVar("Result")

_INTERRUPTED = object()


class Waits:
    """A socket's timeout starts anew with each byte, and nothing wakes a thread that reads from one.

    So each call gets a thread of its own, which its caller can walk away from.
    """

    def __init__(self) -> None:
        self._outcomes: set[queue.SimpleQueue[Any]] = set()
        self._is_interrupted = False

    def within(self, seconds: float, call: Callable[[], Result]) -> Result:
        """What `call` returns or raises. `TimeoutError` after `seconds`, and `Stopping` once interrupted."""
        outcomes: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._outcomes.add(outcomes)  # before the flag is read, so that no interruption falls between
        try:
            if self._is_interrupted:
                outcomes.put(_INTERRUPTED)
            else:
                threading.Thread(target=_run, args=(call, outcomes), daemon=True).start()
            outcome = outcomes.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise TimeoutError(f"no whole reply in {seconds:g} s") from None
        finally:
            self._outcomes.discard(outcomes)
        if outcome is _INTERRUPTED:
            raise Stopping("The service is stopping. Every move so far is kept.")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def interrupt(self) -> None:
        """End every wait, now and from now on."""
        self._is_interrupted = True
        for outcomes in self._outcomes.copy():
            outcomes.put(_INTERRUPTED)


def _run(call: Callable[[], Any], outcomes: queue.SimpleQueue[Any]) -> None:
    try:
        outcomes.put(call())
    except Exception as error:
        outcomes.put(error)
