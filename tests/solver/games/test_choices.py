"""Sessions with choices and numbers, on sheets as people write them."""

import json
from itertools import product

import pytest

from tests.solver.games.playing import play_on, send
from tests.support.services import wilkins
from wilkins import Table

COLOURS = ["red", "orange", "yellow", "green", "blue", "Dark_brown", "none"]
SHAPES = ["round", "oval", "flat", "bell", "cone"]
VERDICTS = ["correct", "wrong", "doubtful"]  # words that also answer a guess
PLANTS = {f"plant {number}": states for number, states in enumerate(product(COLOURS, SHAPES, VERDICTS))}
HEADINGS = ["colour", "shape", "label"]
FISH = """name,length,colour,is it spiny?,class
cost,2,1,1,1
minnow,4-10 cm,silver,no,1
perch,15-30 cm,green/gold,yes,2
roach,10-25 cm,silver,no,3
pike,40-120 cm,green,no,4
ruffe,8-15 cm,gold,yes,5
eel,,brown,no,6
"""


@pytest.fixture(scope="module")
def plants(module_services, tmp_path_factory):
    path = tmp_path_factory.mktemp("plants") / "plants.csv"
    rows = [["name", *HEADINGS], *([name, *states] for name, states in PLANTS.items())]
    path.write_text("\n".join(map(",".join, rows)))
    return module_services.solver("--table", path)


@pytest.fixture(scope="module")
def fish_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("fish") / "fish.csv"
    path.write_text(FISH)
    return path


@pytest.fixture(scope="module")
def fish(module_services, fish_file):
    return module_services.solver("--table", fish_file)


def start(solver, **request):
    return solver.call("/solve/sessions", {"choices": True, **request})


def truth(item):
    def answer(move):
        if move["kind"] == "guess":
            return "yes" if move["text"] == item else "no"
        return PLANTS[item][HEADINGS.index(move["text"])]

    return answer


def chances(state):
    return {each["item"]: each["probability"] for each in state["candidates"]}


def tell(solver, question, answer, **request):
    return send(solver, start(solver, **request), "facts", question=question, answer=answer)


@pytest.mark.parametrize("person", [False, True])
def test_three_choices_and_a_guess_find_any_plant(plants, person):
    for item in list(PLANTS)[::8]:
        states = play_on(plants, start(plants, person=person), truth(item))
        assert (states[-1]["item"], states[-1]["queries_used"]) == (item, 4)
        assert sorted(states[0]["move"]["options"]) == sorted(COLOURS)
        assert states[2]["move"]["text"] == "label" and "options" not in states[3]["move"]


def test_without_choices_every_move_is_yes_or_no(plants):
    state = plants.call("/solve/sessions", {})
    assert set(state["move"]) == {"kind", "text"} and state["move"]["text"].startswith("is its ")
    send(plants, state, "answers", 422, answer="red")
    send(plants, state, "facts", 422, question="colour", answer="red")


def test_an_option_is_matched_loosely_replayed_and_undone(plants):
    first = start(plants)
    assert "'red'" in send(plants, first, "answers", 422, answer="yes")["message"]
    second = send(plants, first, "answers", answer=" dark BROWN")
    assert second["history"][0]["reply"] == "Dark_brown"
    assert send(plants, first, "answers", answer="Dark_brown") == second
    assert plants.call(f"/solve/sessions/{first['id']}") == second
    assert send(plants, second, "undo") == first | {"turn": 3}


def test_not_knowing_tells_nothing_and_is_not_asked_again(plants):
    state = send(plants, start(plants, person=True), "answers", answer="don't know")
    assert state["in_play"] == pytest.approx(len(PLANTS))
    assert (state["queries_used"], state["move"]["text"]) == (1, "shape")


def test_the_explanation_has_a_branch_for_each_option_and_names_a_clash(plants):
    state = send(plants, start(plants, person=True), "answers", answer="red")
    told = plants.call(f"/solve/sessions/{state['id']}/explanation?item=plant 104")
    assert told["split"] is None and sorted(each["option"] for each in told["branches"]) == sorted(SHAPES)
    for branch in told["branches"]:
        assert branch["chance"] == pytest.approx(0.2, abs=1e-4)
        assert {PLANTS[each["item"]][:2] for each in branch["leaders"]} == {("red", branch["option"])}
    assert told["standing"]["against"] == [{"question": "colour", "reply": "red", "expected": "none"}]


def test_a_hidden_game_is_played_with_choices(plants):
    state = start(plants, hidden=True)
    state = send(plants, state, "moves", move={"kind": "ask", "text": "Label"})
    while not state["done"]:
        state = send(plants, state, "moves")
    assert state["queries_used"] == 4
    assert [each["reply"] for each in state["history"]] == [
        truth(state["item"])(each) for each in state["history"][:3]
    ] + ["correct"]


def test_a_measurement_fits_the_ranges_that_hold_it_and_nearly_fits_a_near_one(fish):
    inside, near, far = (chances(tell(fish, "length", length)) for length in (20, "31 cm", "100"))
    assert set(list(inside)[:2]) == {"perch", "roach"}
    assert near["perch"] > 10 * near["roach"]
    assert list(far)[:2] == ["pike", "eel"]  # whose length is unknown
    assert (
        "a number in cm" in send(fish, start(fish), "facts", 422, question="length", answer="2 m")["message"]
    )


def test_an_item_may_show_any_of_its_states(fish):
    assert set(list(chances(tell(fish, "colour", "gold")))[:2]) == {"ruffe", "perch"}
    assert set(list(chances(tell(fish, "colour", "green")))[:2]) == {"pike", "perch"}


def test_a_number_is_asked_once_at_its_cost_and_keeps_its_wording(services, tmp_path):
    rows = "\n".join(f"rod {number},{10 * number}-{10 * number + 3} cm" for number in range(1, 31))
    (tmp_path / "rods.csv").write_text(f"name,length\ncost,2\n{rows}")
    solver = services.solver("--table", tmp_path / "rods.csv")
    state = start(solver, person=True)
    (tmp_path / "rods.csv").write_text(
        (tmp_path / "rods.csv").read_text().replace("name,length", "name,Length")
    )
    solver.restart()
    assert len(state["move"]["options"]) == 6 and state["move"]["options"][0].endswith(" cm")
    state = send(solver, state, "answers", answer=state["move"]["options"][0])
    assert (state["remaining_budget"], state["move"]["kind"]) == (18, "guess")
    assert {int(item.split()[1]) for item in chances(state)} <= set(range(1, 7))
    assert solver.call(f"/solve/sessions/{state['id']}/names")["traits"][0]["text"] == "length"


@pytest.mark.parametrize("choices", [False, True])
def test_no_bare_code_is_put_to_a_person(fish, choices):
    def shrug(move):
        return "no" if move["kind"] == "guess" else "don't know"

    last = play_on(fish, fish.call("/solve/sessions", {"person": True, "choices": choices}), shrug)[-1]
    assert not any("class" in each["text"] for each in last["history"])
    assert start(fish)["move"]["text"] == "class"  # a program may know the codes


def test_the_terminal_plays_with_choices_and_the_table_learns_from_it(fish_file, tmp_path):
    typed = "tell length = 37\ntell colour = brown\nundo\ntell colour = 2\nwhy\n"
    game = wilkins("play", "--table", fish_file, "--data-dir", tmp_path, "--budget", 1, input=f"{typed}y\n")
    assert "Found it: perch" in game.stdout, game.stdout
    out = tmp_path / "learned.npz"
    learned = wilkins("table", "learn", "--table", fish_file, "--data-dir", tmp_path, "--out", out, "--json")
    assert json.loads(learned.stdout)["games"] == 1
    table = Table.load(out)
    assert table.trait_named("length").high[:2].tolist() == [10, 32]
    gold, green = (
        table.probabilities[1, table.questions.index(f"is its colour {c}?")] for c in ("gold", "green")
    )
    assert gold > 0.75 > green
