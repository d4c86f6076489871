"""A service's life: slow work in the background, its progress, the core that it leads to, and the end."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from wilkins_shared.errors import NotReady, WilkinsError
from wilkins_shared.logs import log_event

Core = TypeVar("Core")

LOG_SECONDS = 10.0


class Startup(Generic[Core]):
    """Runs `prepare` in a thread. It calls `report` as it goes, and `publish` once it has a core to serve."""

    def __init__(self, prepare: Callable[["Startup[Core]"], None]) -> None:
        self.stopping = threading.Event()  # set once the service takes no more requests
        self.interruptions = ExitStack()  # closed soon after, to cut short the requests that still wait
        self.resources = ExitStack()  # closed when the service has stopped
        self.checks: list[Callable[[], None]] = []  # each raises a WilkinsError while the service is unwell
        self.failure: Exception | None = None
        self._prepare = prepare
        self._stop_server: Callable[[], None] = lambda: None
        self._core: Core | None = None
        self._is_ready = False
        self._is_working = False
        self._message = "Starting."
        self._progress: dict[str, Any] = {"stage": "starting"}

    def begin(self, on_failure: Callable[[], None]) -> None:
        self._stop_server = on_failure
        self.in_background(self._keep_logging)
        preparing = self.in_background(lambda: self._prepare(self))
        preparing.join(1.0)  # a quick start-up is over before the first request is read

    def in_background(self, work: Callable[[], None]) -> threading.Thread:
        """If `work` raises, the service stops with that error."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self._end_with(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def report(self, stage: str, message: str, **progress: Any) -> None:
        is_news = not self._is_working or stage != self._progress["stage"]
        self._message, self._progress, self._is_working = message, {"stage": stage, **progress}, True
        if is_news:
            self._log_progress()

    def publish(self, core: Core) -> None:
        self._core, self._is_ready, self._is_working = core, True, False
        log_event("ready")

    def hold(self, core: Core) -> None:
        """Set `held_core`, without being ready."""
        self._core = core

    def withdraw(self) -> None:
        self._is_ready = False

    def fail(self, error: WilkinsError) -> None:
        """Stop the service, from any thread at any time. The command exits with status 2 and this message."""
        log_event("failed", logging.ERROR, code=error.code, message=error.message)
        self._end_with(error)

    @property
    def core(self) -> Core:
        if not self._is_ready:
            raise NotReady(self._message, progress=self._progress)
        return self.held_core

    @property
    def held_core(self) -> Core:
        """The latest core, even if it is withdrawn: for work that has begun, and can end without the next."""
        if self._core is None:
            raise NotReady(self._message, progress=self._progress)
        return self._core

    def _keep_logging(self) -> None:
        while not self.stopping.wait(LOG_SECONDS):
            if self._is_working:
                self._log_progress()

    def _log_progress(self) -> None:
        progress = dict(self._progress)
        log_event(progress.pop("stage"), message=self._message, **progress)

    def _end_with(self, error: Exception) -> None:
        self.failure = self.failure or error  # the first is the cause of the rest
        self._stop_server()
