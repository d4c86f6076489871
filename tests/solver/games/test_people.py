from contextlib import closing

import numpy as np
import pytest

from tests.solver.games.playing import play, play_on, send, true_answer
from wilkins import Solver
from wilkins_shared.storage.database import Database
from wilkins_solver.games.confirmed import ConfirmedGames

HEDGED = {"yes": "probably", "no": "probably not"}
OPPOSITE = {"yes": "no", "no": "yes"}


def without_turn(state):
    return state | {"turn": None}


def why(solver, state, **query):
    return solver.get(f"/solve/sessions/{state['id']}/explanation", params=query).json()


@pytest.mark.parametrize("request_body", [{}, {"person": True}])
def test_hedges_are_enough(solver, table, request_body):
    def hedge(move):
        answer = true_answer(table, "Item 3", move)
        return HEDGED[answer] if move["kind"] == "ask" else answer

    assert play_on(solver, solver.call("/solve/sessions", request_body), hedge)[-1]["item"] == "Item 3"


@pytest.mark.parametrize("spelling", ["don't know", "dont_know", " Don’t know"])
def test_not_knowing_costs_a_move_and_tells_nothing(solver, table, spelling):
    first = solver.call("/solve/sessions", {})
    state = send(solver, first, "answers", answer=spelling)
    assert (state["queries_used"], state["history"][0]["reply"]) == (1, "don't know")
    assert state["in_play"] == pytest.approx(len(table.items))
    assert state["move"] != first["move"]


def test_a_guess_takes_no_hedge(solver):
    send(solver, solver.call("/solve/sessions", {"budget": 1}), "answers", 422, answer="probably")


def test_a_slip_is_survived_and_pointed_out(solver, table):
    for item in table.items[:8]:
        state = solver.call("/solve/sessions", {"person": True})
        question, truth = state["move"]["text"], true_answer(table, item, state["move"])
        state = send(solver, state, "answers", answer=OPPOSITE[truth])
        last = play_on(solver, state, lambda move, item=item: true_answer(table, item, move))[-1]
        assert last["item"] == item
        explanation = why(solver, last, item=item)
        assert [doubt["question"] for doubt in explanation["doubts"]] == [question]
        assert explanation["standing"]["against"] == [
            {"question": question, "reply": OPPOSITE[truth], "expected": truth}
        ]


@pytest.mark.parametrize(("origin", "noise"), [({}, 0.02), ({"oracle_id": "oracle", "store_id": "store"}, 0)])
def test_the_split_is_the_solvers_own(solver, table, origin, noise):
    state = solver.call("/solve/sessions", origin)
    state = send(solver, state, "facts", question=table.questions[-1], answer="yes")
    twin = Solver(table, noise, lookahead=False)
    reason = twin.why(
        [twin.step("ask", table.questions[-1], "yes")], twin.step(**state["move"], reply="no").move
    )
    split = why(solver, state)["split"]
    assert split["chance_of_yes"] == pytest.approx(reason.chance_of_yes)
    assert [each["probability"] for each in split["if_yes"]] == pytest.approx(
        [p for _, p in reason.if_yes], rel=1e-4
    )
    for side in ("yes", "no"):
        assert {true_answer(table, each["item"], state["move"]) for each in split[f"if_{side}"]} == {side}
    assert why(solver, state, item="item 400")["code"] == "not_in_pool"


def test_undo_goes_back_through_every_state(solver, table):
    states = play_on(solver, solver.call("/solve/sessions", {"budget": 4}), lambda _: "no")
    counted, state = solver.metric("wilkins_game_score_count"), states[-1]
    for earlier in reversed(states[:-1]):
        before, state = state, send(solver, state, "undo")
        assert without_turn(state) == without_turn(earlier)
        assert send(solver, before, "undo") == state
    send(solver, state, "undo", 409)
    assert without_turn(play_on(solver, state, lambda _: "no")[-1]) == without_turn(states[-1])
    assert solver.metric("wilkins_game_score_count") == counted
    send(solver, play(solver, table, "Item 1")[-1], "undo", 409)


def test_facts_are_free_and_the_latest_counts(solver, table):
    state = solver.call("/solve/sessions", {})
    facts = [question for question in table.questions if question != state["move"]["text"]]
    state = send(solver, state, "facts", question=facts[0].upper(), answer="no")
    state = send(solver, state, "facts", question=facts[0], answer="yes")
    assert (state["queries_used"], state["remaining_budget"]) == (0, 15)
    assert [(each["text"], each["volunteered"]) for each in state["history"]] == [(facts[0], True)] * 2
    fact = {"kind": "ask", "text": facts[0]}
    assert {true_answer(table, each["item"], fact) for each in state["candidates"]} == {"yes"}
    assert state["in_play"] < 0.7 * len(table.items)
    assert send(solver, state, "facts", question=state["move"]["text"], answer="no")["queries_used"] == 1


def test_free_turns_have_a_limit(solver, table):
    state = solver.call("/solve/sessions", {})
    for _ in range(250):
        state = send(solver, send(solver, state, "answers", answer="no"), "undo")
    assert "500" in send(solver, state, "answers", 409, answer="no")["message"]


def test_none_of_these(solver, table):
    dice = np.random.default_rng(1)

    def stranger(move):
        return "wrong" if move["kind"] == "guess" else str(dice.choice(["yes", "no"]))

    last = play_on(solver, solver.call("/solve/sessions", {"person": True, "budget": 200}), stranger)[-1]
    assert last["outcome"] == "none_of_these"
    assert last["queries_used"] < len(table.questions)
    assert play(solver, table, "Item 5", person=True)[-2]["none_of_these"] < 0.1


def test_a_person_can_take_back_a_yes_to_a_guess_or_a_name(solver, table):
    def confirmed():
        with closing(Database.open(None, solver.folder / "solver.db")) as database:
            return [game.item for game in ConfirmedGames(database).read()][already:]

    already = 0
    already = len(confirmed())
    guessing = solver.call("/solve/sessions", {"person": True, "budget": 1})
    found = send(solver, guessing, "answers", answer="yes")
    assert confirmed() == [found["item"]]
    again = send(solver, found, "undo")
    assert send(solver, guessing, "answers", answer="yes") == found  # a late retry
    assert without_turn(again) == without_turn(guessing) and confirmed() == []
    lost = send(solver, again, "answers", answer="no")
    unnamed = send(solver, send(solver, lost, "item", item="okap"), "undo")
    assert without_turn(unnamed) == without_turn(lost) and confirmed() == []
    assert send(solver, unnamed, "item", item="okapi")["item"] == "okapi" and confirmed() == ["okapi"]


def test_the_item_is_named_once(solver):
    last = play_on(solver, solver.call("/solve/sessions", {"budget": 2}), lambda _: "no")[-1]
    named = send(solver, last, "item", item=" item 9")
    assert (named["item"], named["solved"]) == ("Item 9", False)
    assert send(solver, last, "item", animal="ITEM 9") == named
    send(solver, named, "item", 409, item="Item 8")
    send(solver, named, "undo", 409)


def test_each_side_of_a_question_lists_only_items_that_it_is_true_of(solver, table):
    """Late in a game the leader would lead after either answer."""
    state = solver.call("/solve/sessions", {"person": True})
    while not state["done"]:
        move, split = state["move"], why(solver, state)["split"]
        for side in ("yes", "no"):
            assert {true_answer(table, each["item"], move) for each in split[f"if_{side}"]} == {side}
        answer = "no" if move["kind"] == "guess" else true_answer(table, "Item 4", move)
        state = send(solver, state, "answers", answer=answer)
