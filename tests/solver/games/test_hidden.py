import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.solver.games.playing import send, true_answer
from tests.support.services import write_pools


@pytest.fixture(scope="module")
def oracle(module_services, table_file):
    return module_services.oracle("--table", table_file, engine="recorded")


@pytest.fixture(scope="module")
def hosted(module_services, oracle):
    return module_services.solver("--oracle", oracle.url)


@pytest.fixture(params=["solver", "hosted"])
def either(request):
    return request.getfixturevalue(request.param)


def test_the_planner_finds_what_is_hidden(either, table):
    found = set()
    for _ in range(8):
        state = either.call("/solve/sessions", {"hidden": True})
        while not state["done"]:
            assert state["item"] is None
            before, state = state, send(either, state, "moves")
            assert send(either, before, "moves") == state
        assert state["solved"]
        for exchange in state["history"][:-1]:
            assert true_answer(table, state["item"], exchange) == exchange["reply"].replace("wrong", "no")
        found.add(state["item"])
    assert len(found) > 1


def test_replies_do_not_depend_on_the_hidden_item(either):
    """Two games that have had the same answers cannot be told apart."""
    seen = {}
    for _ in range(12):
        state = send(either, either.call("/solve/sessions", {"hidden": True}), "moves")
        explanation = either.call(f"/solve/sessions/{state['id']}/explanation?item=Item 1")
        shown = state | {"id": None}, explanation
        assert seen.setdefault(state["history"][0]["reply"], shown) == shown
    assert "Item" not in either.log + either.get("/metrics").text


def test_own_moves_stand_beside_the_planners(either, table):
    first = either.call("/solve/sessions", {"hidden": True, "budget": 2})
    send(either, first, "moves", 422, move={"kind": "ask", "text": "is it absent?"})
    send(either, first, "answers", 422, answer="yes")
    send(either, first, "undo", 422)
    move = {"kind": "ask", "text": table.questions[-1]}
    second = send(either, first, "moves", move=move)
    send(either, first, "moves", 409, move={"kind": "guess", "text": "Item 0"})
    last = send(either, second, "moves", move=move)
    assert [each["proposed"] for each in last["history"]] == [first["move"], second["move"]]
    assert last["outcome"] == "out_of_moves"
    assert true_answer(table, last["item"], move) == last["history"][0]["reply"]
    send(either, last, "moves", 409)


def test_a_move_that_only_the_oracle_stored_is_caught_up(hosted, oracle, table):
    state = hosted.call("/solve/sessions", {"hidden": True})
    assert state["noise"] == 0
    with closing(sqlite3.connect(hosted.folder / "solver.db")) as database:
        query = "SELECT json_extract(entry, '$.game_id') FROM session_entries WHERE id = ?"
        (game_id,) = database.execute(query, [state["id"]]).fetchone()
    oracle.call(f"/games/{game_id}/ask", {"question": table.questions[0]})
    send(hosted, state, "moves", 409, move={"kind": "ask", "text": table.questions[1]})
    state = hosted.call(f"/solve/sessions/{state['id']}")
    assert [each["text"] for each in state["history"]] == table.questions[:1]
    assert (
        send(hosted, state, "moves")["queries_used"] == oracle.call(f"/games/{game_id}")["queries_used"] == 2
    )


@pytest.mark.parametrize("has_oracle", [False, True])
def test_a_question_costs_the_same_hidden_or_relayed(services, oracle, table, tmp_path, has_oracle):
    replace(table, costs=[3] * len(table.questions)).save(tmp_path / "priced.npz")
    solver = services.solver("--table", tmp_path / "priced.npz", *["--oracle", oracle.url] * has_oracle)
    relayed = send(solver, solver.call("/solve/sessions", {}), "answers", answer="yes")
    hidden = solver.call("/solve/sessions", {"hidden": True})
    move, left = {"kind": "ask", "text": table.questions[0]}, []
    while not hidden["done"]:
        hidden = send(solver, hidden, "moves", move=move)
        left.append(hidden["remaining_budget"])
    assert (relayed["remaining_budget"], left) == (12, [12, 9, 6, 3, 0])
    assert hidden["item"] in table.items


def test_giving_up_reveals_the_item(either, table):
    state = send(either, either.call("/solve/sessions", {"hidden": True}), "moves")
    last = send(either, state, "give-up")
    assert (last["done"], last["outcome"], last["score"]) == (True, "given_up", 0)
    assert last["history"] == state["history"]
    assert true_answer(table, last["item"], state["history"][0]) == state["history"][0]["reply"]
    assert send(either, state, "give-up") == last
    send(either, last, "moves", 409)
    send(either, either.call("/solve/sessions", {}), "give-up", 422)


def test_the_planner_never_proposes_what_was_asked(either):
    """The player's own moves are the ones that the planner would have come to."""
    state = either.call("/solve/sessions", {"hidden": True})
    while not state["done"]:
        assert state["move"]["text"] not in [each["text"] for each in state["history"]]
        state = send(either, state, "moves", **{"move": state["move"]} if state["turn"] % 2 else {})


@pytest.mark.parametrize("change", ["seed", "store", "pools"])
def test_a_changed_oracle_is_named_as_the_cause_and_the_item_is_still_revealed(services, tmp_path, change):
    pools = write_pools(tmp_path / "pools", 8, 12)
    oracle = services.oracle("--pools", pools)
    solver = services.solver("--oracle", oracle.url)
    state = solver.call("/solve/sessions", {"hidden": True})
    if change == "pools":
        write_pools(pools, 8, 11)
    oracle.restart(
        *{"seed": ["--stub-seed", 1], "store": ["--data-dir", tmp_path / "new"], "pools": []}[change]
    )
    move = {"kind": "ask", "text": "is it question 11?"}
    assert send(solver, state, "moves", 409, move=move)["cause"] == "oracle_changed"
    oracle.kill()
    assert send(solver, state, "give-up")["item"].startswith("item ")
