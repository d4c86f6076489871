"""What goes wrong between and beneath the services."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.support.proxy import FaultyProxy
from tests.support.services import wait_until, wilkins, write_pools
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
    with FaultyProxy(oracle.url) as running:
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
    ],
)
def test_a_lasting_fault_is_named_and_no_redirect_is_followed(oracle, fault, cause):
    with FaultyProxy(oracle.url, [fault] * 50) as proxy, pytest.raises(OracleFailure, match=cause):
        OracleClient(proxy.url, patience=0.2).info()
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

    result = wilkins("table", "build", "--oracle", oracle.url, "--out", out, preexec_fn=fill_the_disk)
    assert result.returncode == 2 and f"Cannot write {out}" in result.stderr
    assert out.read_bytes() == before and list(tmp_path.iterdir()) == [out]
