"""An object in a process of its own, so that a call that hangs or crashes can be ended and survived."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from wilkins_shared.errors import EngineFailure, WilkinsError


class ChildProcess:
    """Calls the methods of a copy of `target`, for one thread at a time. Any thread may `kill` it."""

    def __init__(self, target: object, name: str, fork: bool = False) -> None:
        """Spawning is safe beside threads. Only a `fork` carries a target that cannot be pickled."""
        context: Any = multiprocessing.get_context("fork" if fork and sys.platform != "win32" else "spawn")
        self._name = name
        self._killing = threading.Lock()
        self._pipe, theirs = context.Pipe()
        # Not a daemon, since those may have no children, and a model may need some.
        self._process = context.Process(target=_serve, args=(target, theirs))
        with theirs:
            self._process.start()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(self, timeout: float, method: str, *arguments: object) -> Any:
        try:
            self._pipe.send((method, arguments))
            if not self._pipe.poll(timeout):
                self.kill()
                raise EngineFailure(f"{self._name} did not return in {timeout:g} s, so it was stopped.")
            outcome = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1.0)  # for its own exit status
            self.kill()
            raise EngineFailure(
                f"{self._name}'s process died with status {self._process.exitcode}."
            ) from None
        if isinstance(outcome, WilkinsError):
            raise outcome
        return outcome

    def kill(self) -> None:
        if self._killing.acquire(blocking=False):  # only once: its number may soon be another process's
            if self._process.pid:
                _kill_group(self._process.pid)
            self._process.kill()
            self._process.join(5.0)


def _serve(target: object, pipe: Connection) -> None:
    if sys.platform != "win32":
        os.setsid()  # so that its own children are killed with it, and Ctrl-C reaches only the service
    exit_with_parent()
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = pipe.recv()
            try:
                pipe.send(getattr(target, method)(*arguments))
            except WilkinsError as error:
                pipe.send(error)


def exit_with_parent() -> None:
    """From now on, this process and any group that it leads end when its parent does."""
    threading.Thread(target=_wait_for_parent, daemon=True).start()


def _wait_for_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_group(os.getpid())
        os._exit(1)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
