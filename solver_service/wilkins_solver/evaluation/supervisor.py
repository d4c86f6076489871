"""Runs a solution in a process of its own, and keeps the games and the clock, so a kill loses no move."""

import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from wilkins_shared.child_process import ChildProcess
from wilkins_shared.errors import InvalidInput, Overloaded, Unauthorized, Unavailable, WilkinsError
from wilkins_shared.failures import Attempt, Failure, TimeUp
from wilkins_shared.interactors import BaseInteractor
from wilkins_shared.worker import STOP_SIGNAL, Worker

ORACLE_FAILURES = (Unavailable, Overloaded, Unauthorized)  # they end a run: a 0 would blame the solution
GRACE_SECONDS = 1.0  # for a solution to let `TimeUp` out, which spares it a new set-up
EXIT_SECONDS = 5.0  # for a dying process to give its own exit status
LONGEST_WAIT = 2_000_000.0  # seconds: about the most that the system's poll takes


class TimeLimits(NamedTuple):
    """In seconds, without the time that a solution waits for answers."""

    game: float
    set_up: float


class SetUpFailed(InvalidInput):
    """The file cannot be imported, or its class cannot be built."""


class _ProcessEnded(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Supervisor:
    def __init__(self, worker: Worker, name: str, limits: TimeLimits, fork: bool = False) -> None:
        self._worker, self._name, self._limits, self._fork = worker, name, limits, fork
        self._child: ChildProcess | None = None
        self._game: BaseInteractor | None = None
        self._broken: Failure | None = None
        self._waited = 0.0  # seconds that the solution has spent waiting for answers

    def set_up(self) -> float:
        """Build the solution in a new process. Returns the seconds that this took."""
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._child = ChildProcess(partial(self._worker.run, theirs), "The solution", self._fork)
        # The one call lasts as long as the process, and its error says how that ended.
        watcher = ThreadPoolExecutor(1)
        self._life = watcher.submit(self._child.call, LONGEST_WAIT, "__call__")
        watcher.shutdown(wait=False)
        with suppress(EOFError, OSError):  # the next exchange reports it
            _, self._pid = self._pipe.recv()
        seconds, failure = self._call(None, self._limits.set_up)
        if failure is None:
            return seconds
        self.close()
        if failure.timed_out:
            raise SetUpFailed(f"{self._name} did not finish its set-up. {failure}.")
        raise SetUpFailed(str(failure))

    def attempt(self, interactor: BaseInteractor) -> Attempt:
        """Play one game. A solution whose process has ended is first set up again."""
        if self._child is None and self._broken is None:
            try:
                self.set_up()
            except SetUpFailed as error:
                self._broken = Failure(f"It could not be set up again: {error}")
        if self._broken:
            return Attempt(0.0, self._broken)
        self._game = interactor
        return self._call(interactor.rules, self._limits.game)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._pipe.close()
            self._child = None

    def _call(self, order: object, limit: float) -> Attempt:
        started = self._clock()
        try:
            failure = self._attend(order, limit)
        except _ProcessEnded as ended:
            failure = ended.failure
        except (EOFError, OSError):
            wait([self._life], EXIT_SECONDS)
            self.close()
            failure = Failure(str(self._life.exception()))
        seconds = self._clock() - started
        return Attempt(min(seconds, limit), failure)

    def _attend(self, order: object, limit: float) -> Failure | None:
        """Send `order`, and reply to the child's requests until it is done or out of time."""
        deadline = self._clock() + limit
        self._pipe.send(order)
        while request := self._next_request(deadline):
            name, *arguments = request
            if name == "done":
                return arguments[0]
            self._pipe.send(self._reply(name, *arguments))
        return self._stop(limit)

    def _reply(self, name: str, *arguments: Any) -> object:
        """A request is served by the method of its name."""
        if name == "own_game":  # the file has called `evaluate`
            return self._attend(None, self._limits.game)
        started = time.monotonic()
        try:
            answer = getattr(self, f"_{name}")(*arguments)
        except ORACLE_FAILURES:
            raise
        except WilkinsError as refusal:
            return refusal  # on the solution's clock, since it can be refused without end
        self._waited += time.monotonic() - started
        return answer

    def _move(self, kind: str, text: str) -> str:
        return getattr(self._game, kind)(text)

    def _stop(self, limit: float) -> Failure:
        """Raise `TimeUp` inside the solution, and kill it if that does not end the call."""
        place, deadline = None, self._clock() + GRACE_SECONDS
        if STOP_SIGNAL:
            os.kill(self._pid, STOP_SIGNAL)
        while request := self._next_request(deadline):
            if request[0] == "done":
                return Failure.time_up(limit, place)
            if request[0] == "stopping":
                place = place or request[1]
            self._pipe.send(None if request[0] == "stopping" else TimeUp())
        self.close()
        raise _ProcessEnded(Failure.time_up(limit, place))

    def _next_request(self, deadline: float) -> tuple[Any, ...] | None:
        left = deadline - self._clock()
        return self._pipe.recv() if left > 0 and self._pipe.poll(min(left, LONGEST_WAIT)) else None

    def _clock(self) -> float:
        return time.monotonic() - self._waited
