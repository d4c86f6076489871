"""/solve between two real processes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.services import wait_until, write_pools
from wilkins import RemoteInteractor, Solver, build_table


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


def test_a_table_for_other_pools_is_noticed(services, oracle):
    solver = services.solver("--oracle", oracle.url, "--table", "wilkins/data/animals.csv")
    assert "other pools" in solver.call("/solve", {}, 409)["message"]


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
