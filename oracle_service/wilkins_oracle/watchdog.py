"""Makes every call to the engine, and so knows whether it is well.

A failed batch proves little, since one cell may be to blame. The engine is down only when it also fails a
probe: a plain question that it answered at start-up.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar, cast

from wilkins_oracle.engines.base import PROBE_CELLS, Engine, Preparer, Writer
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput
from wilkins_shared.logs import log_event

TICK_SECONDS = 0.25
RETRY_SECONDS = 1.0  # from a failure to the next probe
IDLE_SECONDS = (5.0, 60.0)  # the least and the most between probes of an engine that has no other work
PROBE_SHARE = 0.01  # of an idle engine's time
TOKENS_PER_TIMEOUT = 10  # of a written text

Result = TypeVar("Result")


class Watchdog:
    def __init__(self, engine: Engine, timeout: float) -> None:
        self._engine = engine
        self._timeout = timeout
        self._turn = threading.RLock()
        self._closed = threading.Event()
        self._busy_since = self._down_since = math.inf
        self._in_doubt = False
        self._cause = ""
        self._idle_seconds = IDLE_SECONDS[0]
        self._probe_at = time.monotonic() + self._idle_seconds

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self.prepare(cells)()

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Verdict]]:
        """Do what needs no device, even while the engine is busy. The result does the rest."""
        engine = self._engine
        with _engine_errors():
            compute = engine.prepare(cells) if isinstance(engine, Preparer) else partial(engine.answer, cells)
        return partial(self._call, lambda: _checked(compute(), len(cells)))

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        write = partial(cast(Writer, self._engine).write, prompts, max_tokens)
        return self._call(write, self.extra_seconds(max_tokens))

    def extra_seconds(self, max_tokens: int) -> float:
        """What writing gets beyond the timeout, which is set for replies of a word or two."""
        return self._timeout * ((max_tokens - 1) // TOKENS_PER_TIMEOUT)

    def check(self) -> None:
        """Raise while the engine is hung or down. Anyone may read the message, so it quotes no engine."""
        if time.monotonic() - self._busy_since > self._timeout:
            raise EngineFailure(f"The engine has not answered for {self._timeout:g} s.")
        if self._in_doubt:
            self._probe()
            if self._down_since < math.inf:
                raise EngineFailure("The engine fails even a plain question. The oracle's log says why.")

    def watch(
        self, patience: float, give_up: Callable[[EngineFailure], None], when_idle: bool = True
    ) -> None:
        """From now on, probe the engine when it is in doubt or idle. Give up after `patience` seconds."""
        arguments = patience, give_up, when_idle
        threading.Thread(target=self._watch, args=arguments, name="watchdog", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._engine.close()

    def _call(self, call: Callable[[], Result], extra_seconds: float = 0.0) -> Result:
        with self._turn:
            self._busy_since = time.monotonic() + extra_seconds
            try:
                with _engine_errors():
                    result = call()
                if time.monotonic() - self._busy_since > self._timeout:
                    raise EngineFailure(
                        f"The engine took over the limit of {self._timeout + extra_seconds:g} s."
                    )
            except EngineFailure:
                self._in_doubt = True
                self._probe_at = min(self._probe_at, time.monotonic() + RETRY_SECONDS)
                raise
            finally:
                self._busy_since = math.inf
            self._note_success()
            return result

    def _watch(self, patience: float, give_up: Callable[[EngineFailure], None], when_idle: bool) -> None:
        probe = threading.Thread()
        while not self._closed.wait(TICK_SECONDS):
            now = time.monotonic()
            if now - self._busy_since > self._timeout + patience:
                hung = f"The engine has hung for {self._timeout + patience:g} s, so the oracle stops."
                return give_up(EngineFailure(f"{hung} If it is only slow, raise --engine-timeout."))
            if now - self._down_since > patience:
                down = f"The engine has been down for {patience:g} s, so the oracle stops."
                return give_up(EngineFailure(f"{down} {self._cause}"))
            is_needed = self._in_doubt or (when_idle and self._busy_since == math.inf)
            if now >= self._probe_at and is_needed and not probe.is_alive():
                probe = threading.Thread(target=self._probe, name="probe", daemon=True)  # it may hang too
                probe.start()
        return None

    def _probe(self) -> None:
        with self._turn:
            started = time.monotonic()
            try:
                with suppress(InvalidInput):  # a recorded table that lacks the cell has still replied
                    self.answer(PROBE_CELLS[:1])
            except EngineFailure as error:
                if self._down_since == math.inf:
                    log_event("engine_down", logging.ERROR, message=error.message)
                self._cause, self._down_since = error.message, min(self._down_since, time.monotonic())
                self._probe_at = time.monotonic() + RETRY_SECONDS
            else:
                least, most = IDLE_SECONDS
                self._idle_seconds = min(max((time.monotonic() - started) / PROBE_SHARE, least), most)
                self._note_success()

    def _note_success(self) -> None:
        if self._down_since < math.inf:
            log_event("engine_recovered")
        self._in_doubt, self._down_since = False, math.inf
        self._probe_at = time.monotonic() + self._idle_seconds


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (EngineFailure, InvalidInput):
        raise
    except (Exception, SystemExit) as error:
        raise EngineFailure(f"The engine failed with {type(error).__name__}: {error}") from error


def _checked(verdicts: list[Verdict], count: int) -> list[Verdict]:
    if len(verdicts) != count:
        raise EngineFailure(f"The engine gave {len(verdicts)} answers for {count} cells.")
    if any(v.margin is not None and not math.isfinite(v.margin) for v in verdicts):
        raise EngineFailure("The engine gave a margin that is NaN or infinite.")
    return verdicts
