"""The Interactor, on a real process."""

from concurrent.futures import ThreadPoolExecutor

import pytest

FLY = {"question": "can it fly?"}


@pytest.fixture(scope="module")
def oracle(module_services):
    return module_services.oracle(engine="recorded")


@pytest.fixture
def game(oracle):
    return "/games/" + oracle.call("/games", {"animal": "Octopus", "budget": 4})["id"]


def test_a_won_game(oracle, game):
    reply = oracle.call(f"{game}/ask", {"question": " Does it LIVE in water? "})
    assert reply == {"answer": "yes", "queries_used": 1, "remaining_budget": 3, "done": False}
    assert oracle.call(f"{game}/guess", {"animal": "lion"})["answer"] == "wrong"
    assert "octopus" not in oracle.get(game).text
    assert oracle.call(f"{game}/guess", {"item": "OCTOPUS"})["done"]
    state = oracle.call(game)
    assert (state["item"], state["solved"], state["score"]) == ("octopus", True, pytest.approx(0.94))
    assert state["history"][0] == {"kind": "ask", "text": "does it live in water?", "reply": "yes"}


def test_a_lost_game_scores_nothing_and_takes_no_more_moves(oracle, game):
    assert [oracle.call(f"{game}/ask", FLY)["done"] for _ in range(4)] == [False, False, False, True]
    assert oracle.call(f"{game}/guess", {"item": "octopus"}, 409)["code"] == "game_over"
    assert oracle.call(f"{game}/guess", {"item": "unicorn"}, 422)["code"] == "not_in_pool"
    assert oracle.call(game)["score"] == 0


def test_a_repeated_turn_is_free_even_after_the_end(oracle, game):
    first = oracle.call(f"{game}/ask", FLY | {"turn": 1})
    last = oracle.call(f"{game}/guess", {"item": "octopus", "turn": 2})
    assert oracle.call(f"{game}/ask", {"question": "CAN IT FLY?", "turn": 1}) == first
    assert oracle.call(f"{game}/guess", {"item": "octopus", "turn": 2}) == last
    assert oracle.call(game)["queries_used"] == 2


@pytest.mark.parametrize("turn", [1, 3, 10**30])
def test_a_used_or_skipped_turn_is_refused(oracle, game, turn):
    oracle.call(f"{game}/ask", FLY)
    error = oracle.call(f"{game}/guess", {"item": "lion", "turn": turn}, 409)
    assert (error["code"], error["next_turn"]) == ("turn_conflict", 2)


def test_a_move_outside_the_pools_names_the_nearest_and_is_free(oracle, game):
    assert oracle.call(f"{game}/ask", {"question": "can it fly"}, 422)["nearest"][0] == "can it fly?"
    assert oracle.call(game)["queries_used"] == 0


def test_ids(oracle):
    assert oracle.call("/games", {"id": "mine"})["id"] == "mine"
    assert oracle.call("/games", {"id": "mine"}, 409)["code"] == "conflict"
    assert "letters" in oracle.call("/games", {"id": "a/b"}, 422)["message"]
    assert oracle.call("/games/nobody", status=404)["code"] == "not_found"


def test_racing_moves_never_exceed_the_budget(oracle, game):
    with ThreadPoolExecutor(12) as threads:
        replies = list(threads.map(lambda _: oracle.post(f"{game}/ask", json=FLY), range(12)))
    assert sorted(reply.status_code for reply in replies) == [200] * 4 + [409] * 8
    assert sorted(reply.json()["queries_used"] for reply in replies if reply.is_success) == [1, 2, 3, 4]


def test_one_of_the_moves_that_race_for_a_turn_gets_it(oracle, game):
    moves = [{"question": question, "turn": 1} for question in oracle.call("/pools")["questions"][:8]]
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda move: oracle.post(f"{game}/ask", json=move), moves))
    (winner,) = (move for move, reply in zip(moves, replies, strict=True) if reply.is_success)
    assert [turn["text"] for turn in oracle.call(game)["history"]] == [winner["question"]]


def test_random_games_differ_from_one_start_to_the_next(oracle):
    def hidden_items():
        games = [oracle.call("/games", {"budget": 1})["id"] for _ in range(8)]
        for game in games:
            oracle.call(f"/games/{game}/ask", FLY)
        return [oracle.call(f"/games/{game}")["item"] for game in games]

    oracle.restart()
    first = hidden_items()
    oracle.restart()
    assert hidden_items() != first and len(set(first)) > 1


def test_an_engine_failure_is_free_and_keeps_the_item_hidden(services, script):
    oracle = services.oracle("--stub-script", script.path)
    shown = oracle.post("/games", json={"item": "octopus", "id": "g"}).text
    script.set(fault="crash")  # its message names the cell
    shown += str(oracle.call("/games/g/ask", FLY, 503))
    script.set()
    assert oracle.call("/games/g/ask", FLY)["queries_used"] == 1
    assert oracle.events("request_failed")
    assert "octopus" not in shown + oracle.get("/games/g").text + oracle.get("/metrics").text + oracle.log

    oracle.restart("--stub-seed", 1)
    assert "no longer the one here" in oracle.call("/games/g/ask", FLY, 409)["message"]
