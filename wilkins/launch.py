"""Runs a service as a child process on a free loopback port, for the demo, the benchmarks and tests."""

import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from wilkins_shared.errors import Unavailable

WILKINS = [sys.executable, "-m", "wilkins"]
POLL_SECONDS = 0.05
STOP_SECONDS = 60  # well over the time that a service has for the requests in hand
_LISTENING = re.compile(r'"event": "listening", "url": "[^"]*:(\d+)"')


def clean_environment(**variables: str) -> dict[str, str]:
    """This process's variables but for its WILKINS_ ones, and with no proxy between loopback services."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("WILKINS_")}
    unproxied = kept.get("no_proxy") or kept.get("NO_PROXY") or "localhost"
    return kept | {"no_proxy": f"{unproxied},127.0.0.1"} | variables


class RunningService:
    """`wilkins KIND serve ARGUMENTS`, with its state and `KIND.log` in `folder`. A restart keeps the port.

    It gets no WILKINS_ variable but those in `env`. `timeout` limits each wait for it to listen or be ready.
    """

    _popen: Callable[..., subprocess.Popen[bytes]] = subprocess.Popen

    def __init__(
        self,
        kind: str,
        folder: Path,
        *arguments: object,
        env: Mapping[str, str] | None = None,
        ready: bool = True,
        timeout: float = math.inf,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.kind = kind
        self.folder = folder
        self.arguments = [kind, "serve", "--data-dir", folder, *arguments]
        self.env = clean_environment(**env or {})
        self.port = 0
        self._timeout = timeout
        self._log = folder / f"{kind}.log"
        self.start(ready=ready)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def log(self) -> str:
        """What it has written since its last start."""
        return self._log.read_text(errors="replace")

    def start(self, *more: object, ready: bool = True) -> None:
        """Start it with `more` arguments, and wait until it listens or, with `ready`, until it is ready."""
        command = [*WILKINS, *map(str, [*self.arguments, *more])]
        env = {"WILKINS_PORT": str(self.port)} | self.env  # which gives way to a port of the caller's
        with self._log.open("wb") as log:
            self.process = self._popen(command, stdout=log, stderr=log, env=env)
        try:
            deadline = time.monotonic() + self._timeout
            while not (listening := _LISTENING.search(self.log)):
                self._pause(deadline)
            self.port = int(listening[1])
            if ready:
                self.wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def wait_until_ready(self, on_progress: Callable[[dict[str, Any]], None] = lambda progress: None) -> None:
        deadline = time.monotonic() + self._timeout
        with httpx.Client(base_url=self.url, timeout=60, trust_env=False) as http:
            while True:
                try:
                    reply = http.get("/readyz")
                except httpx.TransportError:
                    pass  # it is stopping, and the pause will say why
                else:
                    if reply.is_success:
                        return
                    if progress := reply.json().get("progress"):
                        on_progress(progress)
                self._pause(deadline)

    def stop(self) -> int:
        """Send SIGTERM, and return the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(STOP_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self, *more: object, ready: bool = True) -> None:
        self.kill()
        self.start(*more, ready=ready)

    def _pause(self, deadline: float) -> None:
        if self.process.poll() is not None:
            raise self._failure("stopped")
        if time.monotonic() > deadline:
            raise self._failure(f"was not ready in {self._timeout:g} s")
        time.sleep(POLL_SECONDS)

    def _failure(self, what: str) -> Unavailable:
        log = self.log.strip()
        last_words = log.rpartition("\n")[2].removeprefix("Error: ")
        failure = Unavailable(f"The {self.kind} {what}. {last_words}")
        failure.add_note(log)  # shown only with a traceback, as in a test
        return failure


@contextmanager
def launch(kind: str, data_dir: Path, *arguments: str | Path) -> Iterator[RunningService]:
    """Yield the service as soon as it listens, and stop it at the end."""
    service = RunningService(kind, data_dir, *arguments, ready=False)
    try:
        yield service
    finally:
        service.stop()
