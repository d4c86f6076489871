"""/readyz tells the truth, and an oracle that cannot recover exits."""

import asyncio
import threading
from contextlib import closing

import pytest

from tests.support.services import wait_until
from wilkins import LocalOracle
from wilkins_oracle import watchdog
from wilkins_oracle.engines.stub import StubEngine
from wilkins_oracle.watchdog import Watchdog
from wilkins_shared.errors import EngineFailure, Unavailable
from wilkins_shared.web import readiness

PAIR = {"item": "okapi", "question": "is it shy?"}


class Allergic(StubEngine):
    def answer(self, cells):
        if ("bad", "cell") in cells:
            raise SystemExit("achoo")
        return super().answer(cells)


def test_readiness_follows_the_engine_and_the_database(services, script):
    oracle = services.oracle("--stub-script", script.path, "--engine-timeout", 1, "--engine-patience", 600)
    for fault in ("crash", "nan", "hang"):
        script.set(fault=fault)
        oracle.call("/ask", PAIR, 503)
        error = wait_until(lambda: (reply := oracle.get("/readyz")).status_code == 503 and reply.text)
        assert "engine" in error and "okapi" not in error
        assert oracle.call("/healthz") == {"status": "ok"}
        script.set()
        oracle.wait_ready()
    assert "scripted crash" in oracle.events("engine_down")[0]["message"]
    oracle.call("/ask", PAIR)

    (oracle.folder / "oracle.db").unlink()
    assert oracle.call("/readyz", status=503)["code"] == "storage_failure"


@pytest.mark.parametrize(("fault", "last_words"), [("crash", "scripted crash"), ("hang", "has hung for 2 s")])
def test_an_engine_that_stays_broken_stops_even_an_idle_oracle(services, script, fault, last_words):
    oracle = services.oracle("--stub-script", script.path, "--engine-timeout", 1, "--engine-patience", 1)
    script.set(fault=fault)
    assert oracle.process.wait(120) == 2
    last_line = oracle.log.splitlines()[-1]
    assert last_line.startswith("Error: The engine") and last_words in last_line


def test_a_stream_of_bad_cells_is_not_a_broken_engine(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.001)
    monkeypatch.setattr(watchdog, "RETRY_SECONDS", 0.001)
    verdicts = []
    with closing(Watchdog(Allergic(), timeout=600)) as watched:
        watched.watch(0, verdicts.append)
        for _ in range(300):
            with pytest.raises(EngineFailure, match="achoo"):
                watched.answer([("bad", "cell")])
            watched.check()
    assert verdicts == []


def test_an_engine_that_charges_is_probed_only_after_a_failure(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.001)
    monkeypatch.setattr(watchdog, "IDLE_SECONDS", (0, 0))
    calls = {True: [], False: []}
    watched = {}
    for when_idle, made in calls.items():
        engine = Allergic()
        engine.answer = lambda cells, made=made, answer=engine.answer: made.append(cells) or answer(cells)
        watched[when_idle] = Watchdog(engine, timeout=600)
        watched[when_idle].watch(600, print, when_idle)
    wait_until(lambda: len(calls[True]) > 20)
    assert calls[False] == []
    with pytest.raises(EngineFailure):
        watched[False].answer([("bad", "cell")])
    wait_until(lambda: len(calls[False]) == 2)
    for each in watched.values():
        each.close()


def test_an_oracle_in_a_users_process_is_not_watched():
    before = set(threading.enumerate())
    with LocalOracle(engine="stub"):
        assert {thread.name for thread in set(threading.enumerate()) - before} == {"engine", "host"}


def test_a_stuck_check_fails_every_caller_from_one_thread(monkeypatch):
    monkeypatch.setattr(readiness, "DEADLINE_SECONDS", 0.05)
    rounds, unstuck = [], threading.Event()
    checks = readiness.Readiness([lambda: rounds.append(1), unstuck.wait])

    async def scenario():
        outcomes = await asyncio.gather(*(checks.check() for _ in range(50)), return_exceptions=True)
        assert all(isinstance(outcome, Unavailable) for outcome in outcomes)
        wait_until(lambda: rounds == [1])
        unstuck.set()
        monkeypatch.setattr(readiness, "DEADLINE_SECONDS", 600)
        await checks.check()

    asyncio.run(scenario())
