"""The child's side of a supervised solution: it calls the solution, on its main thread.

The child sends requests, and each gets one reply. The reply to "done" is the next game's rules, unless it
ends an "own_game". This module imports little, since a process that had to be killed is started again.
"""

import os
import signal
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from wilkins_shared.errors import GameOver, InvalidInput
from wilkins_shared.failures import Failure, TimeUp, advice_on, place_of
from wilkins_shared.game import Rules
from wilkins_shared.interactors import RelayedInteractor
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table

STOP_SIGNAL: int | None = getattr(signal, "SIGUSR1", None)  # Windows has none

Solve = Callable[[RelayedInteractor], object]


class Worker(ABC):
    """It is never told which item a game hides. The `table` gives the prices of questions."""

    game_kind = RelayedInteractor

    def __init__(self, pools: Pools, table: Table | None) -> None:
        self._pools, self._table = pools, table
        self._calls_running = 0
        self._game: RelayedInteractor | None = None

    @abstractmethod
    def build(self) -> Solve:
        """Get the solution ready to play."""

    def run(self, pipe: Connection) -> None:
        self._pipe, self._talking = pipe, threading.Lock()
        if STOP_SIGNAL:
            signal.signal(STOP_SIGNAL, self._stop)
        self._request("started", os.getpid())
        try:
            rules = self._request("done", self._attempt(self._set_up, _set_up_failure))
            while True:
                rules = self._request("done", self._attempt(partial(self._play, rules), Failure.of))
        except (EOFError, OSError):
            return  # the parent has gone

    def _set_up(self) -> None:
        self._solve = self.build()

    def _play(self, rules: Rules) -> None:
        def relay(kind: str, text: str) -> str:
            if self._game is not game:
                raise GameOver("The game is over.")
            return self._request("move", kind, text)

        prices = self._table.cost_of if self._table else None
        game = self._game = self.game_kind(rules, self._pools, relay, prices)
        self._solve(game)

    def _own_game(self, play: Callable[[], object]) -> Failure | None:
        self._request("own_game")
        return self._request("done", self._attempt(play, Failure.of))  # the parent knows if it was stopped

    def _attempt(
        self, call: Callable[[], object], describe: Callable[[BaseException], Failure]
    ) -> Failure | None:
        try:
            try:
                self._calls_running += 1
                call()
            finally:
                self._calls_running -= 1
        except BaseException as error:
            return describe(error)
        return None

    def _request(self, *request: object) -> Any:
        with self._talking:
            self._pipe.send(request)
            reply = self._pipe.recv()
        if isinstance(reply, TimeUp):
            self._stop()
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def _stop(self, *_: object) -> None:
        """The parent hears of the place first, since the solution may swallow the exception."""
        if self._calls_running and not self._talking.locked():
            self._request("stopping", place_of(sys._getframe()))
            raise TimeUp


def _set_up_failure(error: BaseException) -> Failure:
    if isinstance(error, InvalidInput):
        return Failure(error.message + advice_on(error.__cause__))
    return Failure.of(error)
