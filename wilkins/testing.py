"""Real services for tests: a stub oracle and a solver on free ports, with faults on cue.

For the fixtures, put `pytest_plugins = ["wilkins.testing"]` in a test file or the top `conftest.py`.
PYTEST_DONT_REWRITE: with that word here, pytest does not warn if this module was imported first.
"""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Self

import httpx
import numpy as np

from wilkins.bundled import bundled_table
from wilkins.launch import RunningService
from wilkins_oracle.engines.stub import Faults, StubEngine
from wilkins_shared.errors import NotFound
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Manifest, Table

__all__ = ["Pair", "Script", "Service", "Services", "stub_pair", "stub_table"]

pytest_plugins = ["wilkins.pytest_fixtures"]  # by name, so that only pytest ever imports pytest


class Script:
    """The stub's faults, which a test can change while the oracle runs. Pass `path` as `--stub-script`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def set(self, **faults: Any) -> None:
        """Replace the script with this `fault` and `delay`. With neither, the stub is well again."""
        Faults.parse(faults)
        with atomic_write(self.path) as file:
            file.write(json.dumps(faults).encode())


class Service(RunningService):
    """A running service, with a client that holds its token."""

    def __init__(
        self,
        kind: str,
        folder: Path,
        *arguments: object,
        env: Mapping[str, str] | None = None,
        ready: bool = True,
        timeout: float = 300,
    ) -> None:
        super().__init__(kind, folder, *arguments, env=env, ready=ready, timeout=timeout)
        token = self.env.get("WILKINS_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=self.url, timeout=120, headers=headers, trust_env=False)
        self.get, self.post = self.http.get, self.http.post

    def call(self, path: str, body: Any = None, status: int = 200) -> Any:
        """GET, or POST if there is a body. Checks the status and returns the JSON."""
        reply = self.get(path) if body is None else self.post(path, json=body)
        if reply.status_code != status:
            raise AssertionError(f"{path} gave {reply.status_code}, not {status}: {reply.text}")
        return reply.json()

    def metric(self, name: str) -> float:
        if found := re.search(rf"^{name} (\S+)$", self.get("/metrics").text, re.MULTILINE):
            return float(found[1])
        raise NotFound(f"The {self.kind} has no metric {name}.")

    def events(self, name: str) -> list[dict[str, Any]]:
        """The log's lines of one event."""
        whole_lines = self.log.split("\n")[:-1]
        lines = [json.loads(line) for line in whole_lines if line.startswith("{")]
        return [line for line in lines if line["event"] == name]

    wait_ready = RunningService.wait_until_ready


class Services:
    """Starts services under one folder, and kills them all at the end. `options` are those of `Service`."""

    _service = Service

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = count()
        self._started: list[Service] = []

    def oracle(self, *arguments: object, engine: str = "stub", **options: Any) -> Service:
        return self._start("oracle", "--engine", engine, *arguments, **options)

    def solver(self, *arguments: object, lookahead: bool = False, **options: Any) -> Service:
        return self._start("solver", "--lookahead" if lookahead else "--no-lookahead", *arguments, **options)

    def interactor(self, *arguments: object, **options: Any) -> Service:
        """For example, `interactor("mine.py:Interactor", "--pools", folder)`."""
        return self._start("interactor", *arguments, **options)

    def _start(self, kind: str, *arguments: object, **options: Any) -> Service:
        folder = self._folder / f"{kind}{next(self._numbers)}"
        service = self._service(kind, folder, *arguments, **options)
        self._started.append(service)
        return service

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for service in self._started:
            service.kill()
            service.http.close()


@dataclass(frozen=True)
class Pair:
    oracle: Service
    solver: Service
    script: Script
    table: Table  # every answer that the oracle gives while it is well


def stub_table(seed: int = 0, pools: Pools | str | Path | None = None) -> Table:
    """What the stub answers for these pools, which by default are the bundled animals'."""
    if not isinstance(pools, Pools):
        pools = Pools.load(pools) if pools else Pools.from_table(bundled_table())
    items, questions = pools.items.names, pools.questions.names
    stub, keys = StubEngine(seed), [name_key(question) for question in questions]
    rows = (stub.answer([(item, key) for key in keys]) for item in map(name_key, items))
    table = Table.from_margins(items, questions, np.array([[cell.margin for cell in row] for row in rows]))
    return replace(table, manifest=Manifest(engine=stub.identity.engine, model=stub.identity.model))


@contextmanager
def stub_pair(
    seed: int = 0,
    pools: Pools | str | Path | None = None,
    *,
    build: bool = False,
    env: Mapping[str, str] | None = None,
    **faults: Any,
) -> Iterator[Pair]:
    """Start a stub oracle and a solver that plays against it, and begin the `faults` once both are ready.

    A fault cannot touch an answer that the oracle has stored. So the solver is handed its table, and the
    store starts empty. With `build`, the solver builds the table from the oracle, as it does in production.
    Both services get the settings in `env`.
    """
    Faults.parse(faults)
    table = stub_table(seed, pools)
    env = {"WILKINS_ENGINE_PATIENCE": "inf", **(env or {})}  # the oracle outlasts a fault, and does not exit
    with tempfile.TemporaryDirectory(prefix="wilkins-") as name, Services(Path(name)) as services:
        table_file, script = Path(name, "table.npz"), Script(Path(name, "script.json"))
        table.save(table_file)
        stub = "--table", table_file, "--stub-seed", seed, "--stub-script", script.path
        oracle = services.oracle(*stub, env=env)
        handed = () if build else ("--table", table_file, "--noise", 0)
        solver = services.solver("--oracle", oracle.url, *handed, env=env)
        script.set(**faults)
        yield Pair(oracle, solver, script, table)
