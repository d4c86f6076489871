"""A solver whose oracle comes back changed."""

import hashlib
import json

import pytest

from tests.support.proxy import FaultyProxy
from tests.support.services import wait_until, write_pools
from wilkins import build_table
from wilkins.testing import stub_table

COMPUTED, HITS = "wilkins_cells_computed_total", "wilkins_store_hits_total"


@pytest.fixture
def pools(tmp_path):
    return write_pools(tmp_path / "pools", 24, 20)


@pytest.fixture
def oracle(services, pools, script):
    return services.oracle("--pools", pools, "--stub-script", script.path)


def answer(solver, state):
    return solver.call(f"/solve/sessions/{state['id']}/answers", {"turn": state["turn"], "answer": "no"})


def test_another_model_means_another_table_but_not_for_open_sessions(services, oracle, pools, script):
    solver = services.solver("--oracle", oracle.url)
    session = solver.call("/solve/sessions", {})
    script.set(delay=600)
    oracle.restart("--stub-seed", 1)
    game_id = oracle.call("/games", {})["id"]
    refusal = solver.call("/solve", {"game_id": game_id}, 503)
    assert (refusal["code"], refusal["game_id"]) == ("not_ready", game_id)
    assert "another model" in solver.events("oracle_changed")[0]["message"]
    wait_until(lambda: solver.call("/readyz", status=503)["progress"].get("total") == 24 * 20)
    solver.call("/solve/sessions", {}, 503)
    session = answer(solver, session)
    wait_until(lambda: len(solver.events("building")) >= 3)  # the first build, this one, and a reminder

    solver.restart(ready=False)
    wait_until(lambda: solver.events("building"))
    session = answer(solver, session)

    script.set()
    oracle.restart("--stub-seed", 1)
    solver.wait_ready()
    assert solver.call("/table")["digest"] == stub_table(1, pools).digest
    assert answer(solver, session)["table"] == stub_table(0, pools).digest
    game = solver.call("/solve", {"game_id": game_id})
    assert game["solved"] and game["noise"] == 0


def test_other_pools_cost_only_their_new_cells_and_another_store_all(services, oracle, pools):
    solver = services.solver("--oracle", oracle.url)
    (pools / "items.txt").write_text("\n".join(f"item {number}" for number in range(29, 3, -1)))
    oracle.restart()
    wait_until(lambda: solver.get("/table").json().get("digest") == stub_table(0, pools).digest)  # by polling
    assert (oracle.metric(COMPUTED), oracle.metric(HITS)) == (6 * 20, 0)

    write_pools(pools, 31, 20)
    oracle.restart()
    game_id = oracle.call("/games", {"item": "item 30"})["id"]
    while (reply := solver.post("/solve", json={"game_id": game_id})).status_code == 503:
        solver.wait_ready()
    assert reply.json()["solved"]

    oracle.restart("--data-dir", oracle.folder / "new")
    wait_until(lambda: solver.get("/table").json().get("store_id") == oracle.call("/info")["store_id"])
    assert oracle.metric(COMPUTED) == 31 * 20


def test_a_budgeted_table_finds_the_items_that_join_it(services, tmp_path):
    pools = write_pools(tmp_path / "pools", 150, 80)
    oracle = services.oracle("--pools", pools)
    solver = services.solver("--oracle", oracle.url, "--cells-per-item", 12)
    write_pools(pools, 153, 80)
    oracle.restart()
    wait_until(lambda: solver.get("/table").json().get("items") == 153)
    assert oracle.metric(COMPUTED) == 3 * 12
    assert solver.call("/solve/batch", {"items": ["item 150", "item 151", "item 152"]})["solved_rate"] == 1


def test_a_finished_build_under_its_released_name_asks_nothing_more(services, oracle, tmp_path):
    info, pools = oracle.call("/info"), oracle.call("/pools")
    names = json.dumps([info["oracle_id"], info["store_id"], pools["items"], pools["questions"]])
    path = tmp_path / "kept" / "builds" / f"{hashlib.sha256(names.encode()).hexdigest()[:16]}.npz"
    table = build_table(oracle.url, out=path, cells_per_item=8)
    with FaultyProxy(oracle.url) as proxy:
        solver = services.solver(
            "--oracle", proxy.url, "--cells-per-item", 8, "--data-dir", tmp_path / "kept"
        )
        assert solver.call("/table")["digest"] == table.digest
        assert set(proxy.paths) == {"/info", "/pools"}
