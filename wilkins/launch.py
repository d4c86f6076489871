"""Runs a service as a child process on a free port, for the demo and the benchmarks."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from wilkins_shared.errors import Unavailable

POLL_SECONDS = 0.1
_LISTENING = re.compile(r'"event": "listening", "url": "([^"]+)"')


class RunningService:
    def __init__(self, kind: str, process: subprocess.Popen[bytes], log: Path) -> None:
        self.pid = process.pid
        self._kind = kind
        self._process = process
        self._log = log
        while not (listening := _LISTENING.search(self._read_log())):
            self._pause()
        self.url = listening[1]

    def wait_until_ready(self, on_progress: Callable[[dict[str, Any]], None] = lambda progress: None) -> None:
        with httpx.Client(base_url=self.url, timeout=60, trust_env=False) as http:
            while True:
                try:
                    reply = http.get("/readyz")
                except httpx.TransportError:
                    pass  # it is stopping, and the pause will say why
                else:
                    if reply.is_success:
                        return
                    on_progress(reply.json()["progress"])
                self._pause()

    def _pause(self) -> None:
        if self._process.poll() is not None:
            last_words = self._read_log().strip().rpartition("\n")[2].removeprefix("Error: ")
            raise Unavailable(f"The {self._kind} stopped. {last_words}")
        time.sleep(POLL_SECONDS)

    def _read_log(self) -> str:
        return self._log.read_text(errors="replace")


@contextmanager
def launch(kind: str, data_dir: Path, *arguments: str | Path) -> Iterator[RunningService]:
    """Run `wilkins KIND serve` with these arguments alone: WILKINS_ variables do not reach it."""
    command = [
        sys.executable,
        "-m",
        "wilkins",
        kind,
        "serve",
        "--port",
        "0",
        "--data-dir",
        data_dir,
        *arguments,
    ]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WILKINS_")}
    log = data_dir / f"{kind}.log"
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process,
    ):
        try:
            yield RunningService(kind, process, log)
        finally:
            process.terminate()
