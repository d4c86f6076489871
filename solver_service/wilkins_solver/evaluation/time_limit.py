"""A time limit for a solution in this process. It uses no signal, so it works on any thread and system."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from numbers import Real

from wilkins_shared.errors import InvalidInput
from wilkins_shared.failures import Failure, TimeUp, place_of
from wilkins_shared.interactors import BaseInteractor, RelayedInteractor
from wilkins_solver.evaluation.opponents import Opponent

INTERRUPTIONS, PAUSE_SECONDS = 200, 0.005


class OutOfTime(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def check_time_limit(seconds: object) -> None:
    if not (isinstance(seconds, Real) and float(seconds) > 0):
        raise InvalidInput(f"A time limit must be a number of seconds above 0, not {seconds!r}.")


def play_within(
    limit: float, opponent: Opponent, play: Callable[[BaseInteractor], object], game: BaseInteractor
) -> None:
    """Call `play` on another thread, and raise what it raises, or `OutOfTime`. Waits for answers are free."""
    moving, is_open = threading.Lock(), True
    raised: list[BaseException] = []

    def relay(kind: str, text: str) -> str:
        with moving:
            if not is_open:
                raise TimeUp
            return getattr(game, kind)(text)

    def run() -> None:
        try:
            prices = opponent.table.cost_of if opponent.table else None
            play(RelayedInteractor(game.rules, opponent.pools, relay, prices))
        except BaseException as error:
            raised.append(error)

    thread, deadline = threading.Thread(target=run, daemon=True), time.monotonic() + limit
    thread.start()
    try:
        while is_open and thread.is_alive():
            thread.join(min(deadline + game.reply_seconds - time.monotonic(), threading.TIMEOUT_MAX))
            with moving:  # so that it is never interrupted inside the oracle
                is_open = time.monotonic() < deadline + game.reply_seconds
        if thread.is_alive():
            raise OutOfTime(Failure.time_up(limit, place_of(sys._current_frames().get(thread.ident or 0))))
    finally:
        with moving:
            is_open = False
        _interrupt(thread)
    if raised:
        raise raised[0]


def _interrupt(thread: threading.Thread) -> None:
    """Again and again, until one lands outside the solution's `try`. A thread that outlasts this is left."""
    for _ in range(INTERRUPTIONS):
        if not thread.is_alive():
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(TimeUp)
        )
        thread.join(PAUSE_SECONDS)
