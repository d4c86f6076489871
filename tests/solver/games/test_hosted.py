"""/solve between two real processes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import mean

import pytest
from prometheus_client import CollectorRegistry

from tests.support.services import wait_until, wilkins, write_pools
from wilkins import RemoteInteractor, Solver, Table, build_table
from wilkins.testing import stub_table
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import Conflict
from wilkins_shared.metrics import score_histogram
from wilkins_solver.games.batch import Batch
from wilkins_solver.games.hosted import RemotePlay
from wilkins_solver.games.hosts import Host
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import SolverSettings

GAMES = "wilkins_game_score_count"


@pytest.fixture(scope="module")
def oracle(module_services, tmp_path_factory):
    return module_services.oracle("--pools", write_pools(tmp_path_factory.mktemp("pools"), 32, 40))


@pytest.fixture(scope="module")
def twin(module_services, oracle):
    """The same engine with another store."""
    return module_services.oracle(*oracle.arguments[-2:])


@pytest.fixture(scope="module")
def solver(module_services, oracle, twin):
    return module_services.solver("--oracle", oracle.url, "--interactor", f"twin={twin.url}")


@pytest.fixture(scope="module")
def table(oracle):
    return build_table(oracle.url)


def test_it_builds_its_table_and_finds_every_item(oracle, solver):
    table, info = solver.call("/table"), oracle.call("/info")
    assert (table["items"], table["questions"], table["known_cells"]) == (32, 40, 32 * 40)
    assert (table["oracle_id"], table["store_id"]) == (info["oracle_id"], info["store_id"])
    games = [solver.call("/solve", {"animal": f"item {number}"}) for number in range(32)]
    assert all(game["solved"] and game["noise"] == 0 for game in games)
    assert sum(game["queries_used"] for game in games) / 32 <= 6  # five halvings and a guess
    hosted = oracle.call(f"/games/{games[0]['game_id']}")
    assert (hosted["score"], hosted["history"]) == (games[0]["score"], games[0]["history"])


def test_an_empty_request_plays_a_random_game(solver):
    assert solver.call("/solve", {})["solved"]
    assert solver.post("/solve").json()["solved"]


def test_it_resumes_what_someone_else_began_and_repeats_the_result(oracle, solver):
    game = RemoteInteractor(oracle.url, item="item 7")
    game.ask("is it question 3?")
    game.guess("item 8")
    result = solver.call("/solve", {"game_id": game.game_id})
    texts = [turn["text"] for turn in result["history"]]
    assert result["solved"] and texts[:2] == ["is it question 3?", "item 8"] and len(set(texts)) == len(texts)
    assert solver.call("/solve", {"game_id": game.game_id}) == result


def test_racing_solves_share_one_game(oracle, solver):
    alone = solver.call("/solve", {"item": "item 9"})
    request = {"game_id": oracle.call("/games", {"item": "item 9"})["id"]}
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(solver.call, ["/solve"] * 6, [request] * 6))
    assert all(result["history"] == alone["history"] for result in results)


def test_another_store_is_not_taken_for_exact(twin, solver):
    result = solver.call("/solve", {"item": "item 1", "interactor": "twin"})
    assert result["solved"] and result["noise"] > 0
    assert twin.call(f"/games/{result['game_id']}")["solved"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"item": "item 999x"}, 422, "not in the item pool"),
        ({"game_id": "missing"}, 404, "no game 'missing'"),
        ({"game_id": "g", "item": "item 1"}, 422, "not both"),
        ({"interactor": "http://127.0.0.1:1"}, 422, "This solver has: oracle, twin"),
        ({"url": "http://127.0.0.1:1"}, 422, "url"),
    ],
)
def test_a_bad_request_names_its_cause(solver, body, status, cause):
    assert cause in solver.call("/solve", body, status)["message"]


def test_a_batch_is_its_games_in_order(oracle, solver):
    items = ["item 5", " ITEM 2", "item 5", *(f"item {number}" for number in range(20))]
    batch = solver.call("/solve/batch", {"animals": items})
    games = batch["games"]
    assert [game["item"] for game in games] == items
    assert len({game["game_id"] for game in games}) == batch["n"] == 23
    assert batch["solved_rate"] == 1
    assert batch["mean_score"] == pytest.approx(mean(game["score"] for game in games))
    assert batch["mean_queries"] == pytest.approx(mean(game["queries_used"] for game in games))
    alone = solver.call("/solve", {"item": "item 2"})
    assert games[1] == alone | {"item": " ITEM 2", "game_id": games[1]["game_id"]}
    assert oracle.call(f"/games/{games[1]['game_id']}")["item"] == "item 2"


def test_a_batchs_id_stands_for_its_own_games_alone(oracle, solver):
    request = {"items": ["item 1", "item 2"]}
    first = solver.call("/solve/batch", request)
    played = oracle.metric(GAMES)
    assert solver.events("batch_started")[-1]["id"] == first["id"]
    assert solver.call("/solve/batch", request | {"id": first["id"]}) == first
    assert oracle.metric(GAMES) == played
    swapped = solver.call("/solve/batch", {"items": ["item 2", "item 1"], "id": first["id"]})
    assert [game["history"][-1]["text"] for game in swapped["games"]] == ["item 2", "item 1"]
    assert solver.call("/solve/batch", request)["games"][0]["game_id"] != first["games"][0]["game_id"]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        (["item 1", "ietm 2", "nothing"], "Also missing: 'nothing'"),
        (["item 1"] * 2000 + ["x" * 1000] * 2000, "not in the item pool"),
        (["item 1"] * 10_001, "at most 10000"),
        ([], "at least 1"),
    ],
    ids=["unknown", "long", "many", "none"],
)
def test_a_bad_batch_starts_no_game(oracle, solver, items, cause):
    played = oracle.metric(GAMES)
    assert cause in solver.call("/solve/batch", {"items": items}, 422)["message"]
    assert oracle.metric(GAMES) == played


@pytest.mark.parametrize("format", ["npz", "csv", "xlsx"])
def test_the_table_can_be_downloaded(solver, table, tmp_path, format):
    reply = solver.get("/table/file", params={} if format == "npz" else {"format": format})
    assert reply.headers["Content-Disposition"].endswith(f'{table.digest}.{format}"')
    (path := tmp_path / f"table.{format}").write_bytes(reply.content)
    copy = Table.load(path)
    assert (copy.items, copy.questions) == (table.items, table.questions)
    assert (copy.answers == table.answers).all() and (copy.manifest == table.manifest) == (format == "npz")
    assert "'npz', 'csv' or 'xlsx'" in solver.call("/table/file?format=pdf", status=422)["message"]


def test_a_table_for_other_pools_is_noticed(services, oracle):
    solver = services.solver("--oracle", oracle.url, "--table", "wilkins/data/animals.csv")
    for path, body in [("/solve", {}), ("/solve/sessions", {"hidden": True})]:
        message = solver.call(path, body, 409)["message"]
        assert "other pools" in message and "hide 32 items that the table lacks: 'item 0'" in message
    assert solver.events("table_mismatch") and solver.call("/solve/sessions", {})["move"]


def test_a_table_that_lacks_items_plays_only_those_it_has(services, oracle, table, tmp_path):
    table.select(table.items[:20]).save(tmp_path / "t.npz")
    solver = services.solver("--interactor", f"named={oracle.url}", "--table", tmp_path / "t.npz")

    def solve(status, path="/solve", **body):
        return solver.call(path, body | {"interactor": "named"}, status)

    def hide(item):
        return oracle.call("/games", {"item": item})["id"]

    assert solve(200, item="item 3")["solved"] and solve(200, game_id=hide("item 3"))["solved"]
    for refusal in (
        solve(409),
        solve(409, item="item 25"),
        solve(409, "/solve/batch", items=["item 3", "item 25"]),
        solve(409, game_id=hide("item 25")),
    ):
        assert "12 items that the table lacks: 'item 20', 'item 21', 'item 22' and 9" in refusal["message"]


def test_pools_narrow_what_is_hidden(services, oracle, tmp_path):
    solver = services.solver("--oracle", oracle.url, "--pools", write_pools(tmp_path / "few", 3, 10))
    assert all(solver.call("/solve", {})["solved"] for _ in range(5))
    state = solver.call("/solve/sessions", {"hidden": True})
    while not state["done"]:
        state = solver.call(f"/solve/sessions/{state['id']}/moves", {"turn": state["turn"]})
    assert state["solved"]


def test_a_table_larger_than_the_pools_plays_within_them(services, oracle, tmp_path):
    pools = write_pools(tmp_path / "more", 90, 120)
    stub_table(pools=pools).save(tmp_path / "t.npz")
    solver = services.solver("--oracle", oracle.url, "--table", tmp_path / "t.npz")
    assert solver.call("/table")["items"] == 90
    assert solver.call("/solve/batch", {"items": [f"item {n}" for n in range(32)]})["solved_rate"] == 1

    write_pools(pools, 92, 120)
    refused = wilkins("solver", "serve", "--table", tmp_path / "t.npz", "--pools", pools, cwd=tmp_path)
    assert refused.returncode == 2 and "lacks 2 items ('item 90', 'item 91')" in refused.stderr


def test_with_no_oracle_it_points_to_sessions(services):
    assert "/solve/sessions" in services.solver().call("/solve", {}, 422)["message"]


def test_greedy_serves_until_the_plan_is_ready_and_a_restart_has_it_at_once(services, oracle):
    solver = services.solver("--oracle", oracle.url, lookahead=True)
    assert solver.call("/solve", {})["solved"]
    wait_until(lambda: solver.events("planned"), timeout=400)
    planned = solver.call("/solve", {"item": "item 5"})
    assert planned["plan"] != "greedy"
    in_process = Solver(build_table(oracle.url), noise=0).solve(RemoteInteractor(oracle.url, item="item 5"))
    assert [tuple(turn.values()) for turn in planned["history"]] == list(in_process.history)
    solver.restart()
    assert solver.call("/solve", {})["plan"] == planned["plan"]


def test_it_plays_around_blank_cells_and_keeps_the_owners_spelling(services, tmp_path):
    rows = [
        f"Item {n},{n & 1 if n % 3 else ''},{n >> 1 & 1 if n % 5 else ''},{n >> 2 & 1},{n >> 3}"
        for n in range(16)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["item,Is it A?,Is it B?,Is it C?,Is it D?", *rows]))
    oracle = services.oracle("--table", tmp_path / "t.csv", engine="recorded")
    solver = services.solver("--table", tmp_path / "t.csv", "--oracle", oracle.url)
    for number in range(16):
        game = solver.call("/solve", {"item": f"item {number}"})
        assert game["solved"] and game["history"] == oracle.call(f"/games/{game['game_id']}")["history"]


def test_a_batch_never_mixes_two_oracles(services, tmp_path):
    """The oracle is swapped between two games, where no game in play can notice it."""
    pools = write_pools(tmp_path / "pools", 8, 20)
    oracle = services.oracle("--pools", pools)
    table, first_id = build_table(oracle.url), oracle.call("/info")["oracle_id"]
    with (
        OracleClient(oracle.url) as client,
        closing(Playbooks(table, SolverSettings(tmp_path, lookahead=False))) as playbooks,
    ):
        host = Host("oracle", client)
        remote = RemotePlay(playbooks, {"oracle": host}, score_histogram(CollectorRegistry()), False)
        batch = Batch("run", ["item 1", "item 2"], remote, remote.seat(host))
        batch.play(0)
        oracle.restart("--stub-seed", 1)
        with pytest.raises(Conflict, match=f"changed from {first_id}"):
            batch.play(1)
        oracle.restart()
        batch.play(1)
    result = batch.result()
    assert {oracle.call(f"/games/{game.game_id}")["oracle_id"] for game in result.games} == {first_id}
    assert result.oracle_id == first_id and result.solved_rate == 1


def test_a_batch_names_its_oracle(oracle, solver):
    assert (
        solver.call("/solve/batch", {"items": ["item 1"]})["oracle_id"] == oracle.call("/info")["oracle_id"]
    )
