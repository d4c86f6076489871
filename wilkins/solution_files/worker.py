"""The child's side: it loads the file and calls the solution, on its main thread.

The child sends requests, and each gets one reply. The reply to "done" is the next game's rules, unless it
ends an "own_game". This module imports little, since a process that had to be killed is started again.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from wilkins.contests.ioai import organisers
from wilkins.contests.ioai.organisers.contest import Contest
from wilkins_shared.errors import GameOver, InvalidInput
from wilkins_shared.failures import Failure, TimeUp, advice_on, place_of
from wilkins_shared.game import Rules
from wilkins_shared.interactors import RelayedInteractor
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.user_code import UserCode

STOP_SIGNAL: int | None = getattr(signal, "SIGUSR1", None)  # Windows has none


@dataclass(frozen=True)
class Brief:
    """All that the child is told. It never learns which item a game hides."""

    code: UserCode
    pools: Pools
    table: Table | None  # answers the Interactors that the solution makes; without it the parent is asked
    splits: dict[str, list[str]]


class Worker:
    def __init__(self, brief: Brief, pipe: Connection) -> None:
        self._brief, self._pipe = brief, pipe
        self._calls_running = 0
        self._game: RelayedInteractor | None = None

    def run(self) -> None:
        self._prepare_process()
        self._request("started", os.getpid())
        try:
            rules = self._request("done", self._attempt(self._set_up, _set_up_failure))
            while True:
                rules = self._request("done", self._attempt(partial(self._play, rules), Failure.of))
        except (EOFError, OSError):
            return  # the parent has gone

    def _prepare_process(self) -> None:
        self._talking = threading.Lock()
        os.dup2(2, 1)  # stdout is kept for the result
        sys.stdout, sys.argv = sys.stderr, [str(self._brief.code.path)]
        multiprocessing.set_start_method(None, force=True)  # a solution's own pool starts as in a script
        if STOP_SIGNAL:
            signal.signal(STOP_SIGNAL, self._stop)

    def _set_up(self) -> None:
        brief, code = self._brief, self._brief.code
        oracle = partial(self._request, "cell")
        contest = Contest(brief.pools, brief.table, oracle, brief.splits, code.path.parent, self._own_game)
        organisers.install(contest)
        solution = code.load()
        if isinstance(solution, type):
            with code.blamed(f"{code.name}(animals_pool, questions_pool) in {code.path} failed"):
                solution = solution(*contest.pool_lists())
        self._solve = getattr(solution, "solve", solution)
        if not callable(self._solve):
            raise InvalidInput(f"{code.name} in {code.path} has no solve(interactor), and is no function.")
        self._request("built", contest.cells_asked)

    def _play(self, rules: Rules) -> None:
        def relay(kind: str, text: str) -> str:
            if self._game is not game:
                raise GameOver("The game is over.")
            return self._request("move", kind, text)

        prices = self._brief.table.cost_of if self._brief.table else None
        game = self._game = RelayedInteractor(rules, self._brief.pools, relay, prices)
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
