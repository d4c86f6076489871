from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier

import httpx
import pytest

from tests.solver.games.playing import play, play_on, send, true_answer


def test_a_relay_finds_every_item(solver, table):
    counted = solver.metric("wilkins_game_score_count")
    for item in table.items:
        first, *_, last = play(solver, table, item)
        assert (first["turn"], first["done"], first["move"]["kind"]) == (1, False, "ask")
        assert (last["outcome"], last["item"], last["move"]) == ("solved", item, None)
        assert last["candidates"] == [{"item": item, "probability": 1.0}]
        assert last["score"] == pytest.approx(1 - 0.02 * last["queries_used"])
    assert solver.metric("wilkins_game_score_count") == counted + len(table.items)


def test_only_the_tables_own_origin_is_exact(solver):
    assert solver.call("/solve/sessions", {"oracle_id": "oracle", "store_id": "store"})["noise"] == 0
    assert solver.call("/solve/sessions", {"oracle_id": "oracle", "store_id": "other"})["noise"] > 0
    assert solver.post("/solve/sessions").json()["noise"] > 0


def test_every_turn_replays_after_the_end(solver, table):
    states = play(solver, table, "Item 7")
    for before, after in pairwise(states):
        answer = true_answer(table, "Item 7", before["move"])
        assert send(solver, before, "answers", answer=answer) == after
        other = "no" if answer == "yes" else "yes"
        assert send(solver, before, "answers", 409, answer=other)["code"] == "turn_conflict"
    assert send(solver, states[-2], "answers", answer="correct") == states[-1]
    assert send(solver, states[-1], "answers", 409, answer="yes")["code"] == "game_over"
    assert solver.call(f"/solve/sessions/{states[0]['id']}") == states[-1]


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("answers", {"turn": 2, "answer": "yes"}, 409),
        ("answers", {"turn": 10**30, "answer": "yes"}, 409),
        ("answers", {"turn": 0, "answer": "yes"}, 422),
        ("answers", {"answer": "correct"}, 422),
        ("answers", {"answer": "wrong"}, 422),
        ("answers", {"answer": "maybe"}, 422),
        ("answers", {"answer": True}, 422),
        ("facts", {"question": "is it absent?", "answer": "yes"}, 422),
        ("facts", {"question": "\x00", "answer": "yes"}, 422),
        ("undo", {}, 409),
        ("item", {"item": "Item 1"}, 409),
        ("item", {"item": "a\x00b"}, 422),
        ("moves", {}, 422),
    ],
)
def test_a_refusal_costs_nothing(solver, route, body, status):
    state = solver.call("/solve/sessions", {})
    assert send(solver, state, route, status, **body)["message"]
    assert solver.call(f"/solve/sessions/{state['id']}") == state


@pytest.mark.parametrize(
    "body", [{"budget": 0}, {"budget": 201}, {"persn": True}, {"hidden": True, "person": True}]
)
def test_a_bad_start_is_refused(solver, body):
    solver.call("/solve/sessions", body, 422)


@pytest.mark.parametrize("id", ["absent", "%00", "é" * 300])
def test_an_unknown_session_is_404(solver, id):
    solver.call(f"/solve/sessions/{id}", status=404)
    send(solver, {"id": id, "turn": 1}, "answers", 404, answer="yes")


@pytest.mark.parametrize("person", [False, True])
@pytest.mark.parametrize("budget", [1, 2, 5])
def test_no_game_exceeds_its_budget(solver, budget, person):
    last = play_on(
        solver, solver.call("/solve/sessions", {"budget": budget, "person": person}), lambda _: "no"
    )[-1]
    assert (last["outcome"], last["queries_used"], last["score"]) == ("out_of_moves", budget, 0)
    assert last["history"][-1]["kind"] == "guess"


def test_racing_answers_have_one_winner(solver):
    paths = [f"/solve/sessions/{solver.call('/solve/sessions', {})['id']}" for _ in range(10)]
    answers = ["yes", "no"] * 4
    together = Barrier(len(answers), timeout=120)

    def race(answer):
        # A client each: a shared pool can close a connection that another thread has just taken.
        with httpx.Client(base_url=solver.url, timeout=120) as http:
            replies = []
            for path in paths:
                together.wait()
                replies.append(http.post(f"{path}/answers", json={"turn": 1, "answer": answer}))
            return replies

    with ThreadPoolExecutor(len(answers)) as pool:
        races = zip(*pool.map(race, answers), strict=True)
    for path, replies in zip(paths, races, strict=True):
        state = solver.call(path)
        (exchange,) = state["history"]
        for answer, reply in zip(answers, replies, strict=True):
            assert reply.json() == state if answer == exchange["reply"] else reply.status_code == 409
