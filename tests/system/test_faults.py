"""What goes wrong between and beneath the services."""

import json
import resource
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest

from tests.support.proxy import FaultyProxy
from tests.support.services import wait_until, wilkins, wilkins_from_cold, write_pools
from wilkins import OracleClient, RemoteInteractor, build_table
from wilkins_shared.errors import OracleFailure

PASSING_FAULTS = ["drop", "duplicate", "slow", "429", "500", "rubbish", "wrong shape"]


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return write_pools(tmp_path_factory.mktemp("pools"), 64, 30)


@pytest.fixture(scope="module")
def oracle(module_services, pools):
    return module_services.oracle("--pools", pools)


@pytest.fixture(scope="module")
def table_file(oracle, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table.npz"
    build_table(oracle.url, out=path)
    return path


@pytest.fixture(scope="module")
def proxy(oracle):
    with FaultyProxy(oracle.url, only="/games") as running:
        yield running


@pytest.fixture(scope="module")
def solver(module_services, proxy, table_file):
    return module_services.solver("--oracle", proxy.url, "--table", table_file)


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_game_goes_the_same_way_through_a_fault(oracle, proxy, solver, fault):
    calm = solver.call("/solve", {"item": "item 11"})
    proxy.faults.extend([fault, None, None, fault])  # one on starting the game, one on a move
    stormy = solver.call("/solve", {"item": "item 11"})
    assert not proxy.faults
    assert stormy["history"] == calm["history"] == oracle.call(f"/games/{stormy['game_id']}")["history"]


def test_a_build_is_the_same_through_every_fault(oracle):
    with FaultyProxy(oracle.url, [step for fault in PASSING_FAULTS for step in (fault, None)]) as proxy:
        tables = [build_table(proxy.url) for _ in range(2)]
        assert not proxy.faults
    assert tables[0].digest == tables[1].digest == build_table(oracle.url).digest


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("500", "HTTP 500"),
        ("rubbish", "as a Wilkins oracle does"),
        ("drop", "No reply"),
        ("redirect", "HTTP 307"),
        ("404", "A model server needs an oracle in front"),
        ("trickling head", "no whole reply in 1 s"),
        ("trickling body", "no whole reply in 1 s"),
    ],
)
def test_a_lasting_fault_is_named_and_no_redirect_is_followed(oracle, fault, cause):
    with FaultyProxy(oracle.url, [fault] * 50) as proxy, pytest.raises(OracleFailure, match=cause):
        OracleClient(proxy.url, patience=0.2, timeout=1 if "trickling" in fault else 60).info()
    assert set(proxy.paths) == {"/info"}


@pytest.mark.parametrize("victim", ["oracle", "solver"])
def test_a_game_resumes_after_a_kill(services, pools, table_file, script, victim):
    script.set(delay=0.2)  # this oracle's store is empty, so each question is slow
    oracle = services.oracle("--pools", pools, "--stub-script", script.path)
    solver = services.solver("--oracle", oracle.url, "--table", table_file)
    oracle.call("/games", {"item": "item 40", "id": "g"})
    with ThreadPoolExecutor() as threads:
        threads.submit(solver.post, "/solve", json={"game_id": "g"})
        before = wait_until(lambda: oracle.call("/games/g")["history"])
        {"oracle": oracle, "solver": solver}[victim].restart()
    result = solver.call("/solve", {"game_id": "g"})
    texts = [turn["text"] for turn in result["history"]]
    assert result["solved"] and result["history"][: len(before)] == before and len(set(texts)) == len(texts)


def test_sigterm_finishes_the_requests_in_hand(services, script):
    oracle = services.oracle("--stub-script", script.path)
    script.set(delay=1.5)
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(oracle.call, "/ask", {"item": "lion", "question": "slow?"})
        wait_until(lambda: oracle.metric("wilkins_queue_depth"))
        assert oracle.stop() == 0
        assert reply.result()["answer"] in ("yes", "no")


def test_sigterm_in_slow_games_says_how_to_resume_them(services, pools, table_file, script):
    oracle = services.oracle("--pools", pools, "--stub-script", script.path)
    solver = services.solver("--oracle", oracle.url, "--table", table_file)
    script.set(delay=600)  # this oracle's store is empty
    items = [f"item {number}" for number in range(20)]
    with ThreadPoolExecutor() as threads:
        single = threads.submit(solver.call, "/solve", {"item": "item 40"}, 503)
        wait_until(lambda: oracle.metric("wilkins_queue_depth"))
        batch = threads.submit(solver.call, "/solve/batch", {"items": items}, 503)
        wait_until(lambda: solver.events("batch_started"))
        assert solver.stop() == 0
    assert single.result()["code"] == batch.result()["code"] == "stopping"
    assert batch.result()["id"] == solver.events("batch_started")[0]["id"]
    assert "Traceback" not in solver.log

    script.set()
    oracle.restart()
    solver.start()
    assert solver.call("/solve", {"game_id": single.result()["game_id"]})["solved"]
    resumed = solver.call("/solve/batch", {"items": items, "id": batch.result()["id"]})
    assert resumed["solved_rate"] == 1
    assert batch.result()["game_id"] in [game["game_id"] for game in resumed["games"]]
    assert oracle.metric("wilkins_game_score_count") == 21


def test_a_frozen_oracle_stalls_only_what_waits_for_it(services, oracle, pools, table_file):
    frozen = services.oracle("--pools", pools)
    solver = services.solver("--oracle", frozen.url, "--table", table_file, "--interactor", f"b={oracle.url}")
    hidden = solver.call("/solve/sessions", {"hidden": True})
    frozen.process.send_signal(signal.SIGSTOP)
    calls = [
        ("/solve", {}),
        ("/solve/batch", {"items": ["item 1"]}),
        ("/solve/sessions", {"hidden": True}),
        (f"/solve/sessions/{hidden['id']}/moves", {"turn": 1}),
    ]
    with ExitStack() as cleanup:
        callers = [cleanup.enter_context(post_and_leave(solver, *call)) for call in calls * 100]
        with post_and_leave(solver, "/solve/sessions", {}) as last:  # accepted after all of those
            assert last.recv(12) == b"HTTP/1.1 200"
        state = solver.call("/solve/sessions", {})
        assert solver.call(f"/solve/sessions/{state['id']}/answers", {"turn": 1, "answer": "no"})["turn"] == 2
        assert solver.call("/solve", {"interactor": "b"})["solved"]
        assert solver.stop() == 0
        assert {caller.recv(12) for caller in callers} == {b"HTTP/1.1 503"}


def post_and_leave(service, path, body):
    content = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    connection = socket.create_connection(("127.0.0.1", service.port))
    connection.sendall(f"{head}\r\n\r\n{content}".encode())
    return connection


@pytest.mark.parametrize("path", ["/v1/", "/oracle"])
def test_a_url_with_a_wrong_path_stops_the_start(oracle, tmp_path, path):
    result = wilkins("solver", "serve", "--oracle", oracle.url + path, "--port", 0, cwd=tmp_path)
    assert result.returncode == 2 and "with no /v1" in result.stderr.splitlines()[-1]


def test_a_token_or_url_that_is_wrong_later_is_named(services, pools):
    oracle = services.oracle("--pools", pools)
    hosts = [f"--interactor=same={oracle.url}", f"--interactor=v1={oracle.url}/v1"]
    solver = services.solver("--oracle", oracle.url, *hosts)
    assert "with no /v1" in solver.call("/solve", {"interactor": "v1"}, 503)["message"]
    oracle.restart("--token", "new")
    for path, body in [
        ("/solve", {}),
        ("/solve/batch", {"items": ["item 1"], "interactor": "same"}),
        ("/solve/sessions", {"hidden": True}),
    ]:
        assert "refused the solver's token" in solver.call(path, body, 503)["message"]
    wait_until(lambda: any("token" in event["message"] for event in solver.events("host_unusable")))
    assert solver.call("/solve/sessions", {})["move"]


def test_a_lost_database_fails_the_solvers_readiness(services):
    solver = services.solver()
    (solver.folder / "solver.db").unlink()
    wait_until(lambda: solver.get("/readyz").json().get("code") == "storage_failure")


def test_sigterm_stops_a_solver_in_mid_build(services, script):
    script.set(delay=1)
    solver = services.solver("--oracle", services.oracle("--stub-script", script.path).url, ready=False)
    wait_until(lambda: solver.call("/readyz", status=503)["progress"].get("done"))
    assert solver.stop() == 0
    assert "Traceback" not in solver.log


@pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="needs Linux's prlimit to deny a process the disk"
)
def test_a_full_disk_refuses_turns_and_loses_none(services):
    oracle = services.oracle()
    game = RemoteInteractor(OracleClient(oracle.url, patience=0.1), item="lion")
    game.ask("can it fly?")
    process = psutil.Process(oracle.process.pid)
    unlimited = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (4096, unlimited[1]))  # no write lands past a file's first page
    for path, body in [
        (f"/games/{game.game_id}/guess", {"item": "cat"}),
        ("/ask", {"item": "a", "question": "b"}),
    ]:
        error = oracle.call(path, body, 503)
        assert error["code"] == "storage_failure" and "disk" in error["message"]
    process.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert game.guess("lion") == "correct"
    oracle.restart()
    assert [turn["text"] for turn in oracle.call(f"/games/{game.game_id}")["history"]] == [
        "can it fly?",
        "lion",
    ]
    with closing(sqlite3.connect(oracle.folder / "oracle.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_build_onto_a_full_disk_keeps_the_old_table(oracle, tmp_path):
    out = tmp_path / "table.npz"
    build_table(oracle.url, out=out, cells_per_item=4)
    before = out.read_bytes()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    full = {"preexec_fn": fill_the_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}  # lest a .pyc be cut short
    result = wilkins_from_cold("table", "build", "--oracle", oracle.url, "--out", out, **full)
    assert result.returncode == 2 and f"Cannot write {out}" in result.stderr
    assert out.read_bytes() == before and list(tmp_path.iterdir()) == [out]
