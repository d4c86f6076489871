"""Slow start-up work, done in the background so that a service can report its progress."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from wilkins_shared.errors import NotReady, WilkinsError
from wilkins_shared.logs import log_event

Core = TypeVar("Core")


class Startup(Generic[Core]):
    """Runs `prepare` in a thread. It calls `report` as it goes, and `publish` once it has a core to serve."""

    def __init__(self, prepare: Callable[["Startup[Core]"], None]) -> None:
        self.resources = ExitStack()  # closed when the service stops
        self.checks: list[Callable[[], None]] = []  # each raises a WilkinsError while the service is unwell
        self.failure: Exception | None = None
        self._prepare = prepare
        self._stop_server: Callable[[], None] = lambda: None
        self._core: Core | None = None
        self._message = "Starting."
        self._progress: dict[str, Any] = {"stage": "starting"}

    def begin(self, on_failure: Callable[[], None]) -> None:
        self._stop_server = on_failure
        thread = threading.Thread(target=self._run, name="startup", daemon=True)
        thread.start()
        thread.join(1.0)  # a quick start-up is over before the first request is read

    def report(self, stage: str, message: str, **progress: Any) -> None:
        if stage != self._progress["stage"]:
            log_event(stage, message=message)
        self._message, self._progress = message, {"stage": stage, **progress}

    def publish(self, core: Core) -> None:
        self._core = core
        log_event("ready")

    def withdraw(self) -> None:
        self._core = None

    def fail(self, error: WilkinsError) -> None:
        """Stop the service, from any thread at any time. The command exits with status 2 and this message."""
        log_event("failed", logging.ERROR, code=error.code, message=error.message)
        self._end_with(error)

    @property
    def core(self) -> Core:
        if self._core is None:
            raise NotReady(self._message, progress=self._progress)
        return self._core

    def _run(self) -> None:
        try:
            self._prepare(self)
        except Exception as error:
            self._end_with(error)

    def _end_with(self, error: Exception) -> None:
        self.failure = self.failure or error  # the first is the cause of the rest
        self._stop_server()
