"""Sessions for a player who cannot confirm a name, through a real solver."""

from dataclasses import replace

import pytest

from tests.solver.games import logs
from tests.solver.games.playing import play, play_on, send, true_answer
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Notes
from wilkins_solver.games.actions import local_actions
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import NewSession

OPPOSITE = {"yes": "no", "no": "yes"}
KEY = """name,colour,length,tail,rings,skull width,skull ridge,ear tufts
unit,,mm,,,,,
after,,,,tail,,,
civet,brown,10-20,yes,broad,yes,yes,yes
genet,brown,10-20,yes,narrow,yes,yes,yes
linsang,grey,30-40,yes,broad,no,no,no
fossa,red,50-60,yes,broad,no,yes,yes
mongoose,red,70-80,yes,narrow,yes,no,no
meerkat,red,70-80,yes,narrow,yes,no,no
"""


@pytest.fixture(scope="module")
def key(module_services, tmp_path_factory):
    folder = tmp_path_factory.mktemp("key")
    (folder / "key.csv").write_text(KEY)
    notes = Notes(second_names={"genet": "Genetta"}, descriptions={"genet": "Often taken for a civet."})
    replace(Table.load(folder / "key.csv"), notes=notes).save(folder / "key.npz")
    return module_services.solver("--table", folder / "key.npz")


def start(solver, facts=(), **request):
    state = solver.call("/solve/sessions", {"identify": True, "choices": True, **request})
    for question, answer in dict(facts).items():
        state = send(solver, state, "facts", question=question, answer=answer)
    return state


def specimen(name):
    header, _, _, *rows = (line.split(",") for line in KEY.splitlines())
    cells = dict(zip(header, next(row for row in rows if row[0] == name), strict=True))
    return lambda move: cells[move["text"]]


def why(solver, state):
    return solver.call(f"/solve/sessions/{state['id']}/explanation")


def test_it_only_asks_and_ends_with_the_item(solver, table):
    for item in table.items[:5]:
        *states, last = play(solver, table, item, identify=True)
        assert {state["move"]["kind"] for state in states} == {"ask"}
        assert (last["outcome"], last["candidates"][0]["item"], last["item"]) == ("identified", item, None)
        assert last["candidates"][0]["probability"] >= last["confidence"] == 0.95
        assert sum(each["probability"] for each in last["candidates"]) + last["none_of_these"] <= 1.001


def test_the_confidence_and_the_budget_say_when_to_stop(solver, table):
    hasty, careful = (
        play(solver, table, "Item 3", identify=True, confidence=each)[-1] for each in (0.6, 0.99)
    )
    assert hasty["outcome"] == careful["outcome"] == "identified"
    assert hasty["queries_used"] < careful["queries_used"]
    short = play(solver, table, "Item 3", identify=True, budget=2)[-1]
    assert (short["outcome"], short["queries_used"]) == ("undecided", 2)


@pytest.mark.parametrize(
    "body", [{"confidence": 0.9}, {"identify": True, "confidence": 90}, {"identify": True, "hidden": True}]
)
def test_a_request_that_makes_no_sense_is_refused(solver, body):
    solver.call("/solve/sessions", body, 422)


def test_one_wrong_answer_does_not_lose_the_item(solver, table):
    for item in table.items[:8]:
        state = start(solver)
        question, truth = state["move"]["text"], true_answer(table, item, state["move"])
        state = send(solver, state, "answers", answer=OPPOSITE[truth])
        last = play_on(solver, state, lambda move, item=item: true_answer(table, item, move))[-1]
        assert last["candidates"][0]["item"] == item
        assert [each["question"] for each in why(solver, last)["conflicts"]] == [question]


def test_facts_and_shrugs_are_free_and_a_shrug_says_nothing_of_the_item(solver):
    first = start(solver, budget=1)
    state = send(solver, send(solver, first, "answers", answer="don't know"), "answers", answer="don't know")
    assert state["candidates"] == first["candidates"] and state["move"] != first["move"]
    state = send(solver, state, "facts", question=state["move"]["text"], answer="yes")
    assert (state["queries_used"], state["remaining_budget"]) == (0, 1)
    assert [each["volunteered"] for each in state["history"]] == [False, False, True]


def test_answers_that_fit_nothing_overturn_a_conclusion(solver, table):
    state = play(solver, table, "Item 0", identify=True)[-1]
    for question in table.questions[30:]:
        answer = OPPOSITE[true_answer(table, "Item 0", {"kind": "ask", "text": question})]
        state = send(solver, state, "facts", question=question, answer=answer)
    last = play_on(solver, state, lambda move: "no")[-1]
    assert last["outcome"] == "none_of_these" and len(why(solver, last)["conflicts"]) >= 3
    assert last["candidates"][0]["probability"] < 0.5


def test_undo_reopens_a_conclusion_and_a_name_closes_it(solver, table):
    *_, before, last = play(solver, table, "Item 1", identify=True)
    assert send(solver, last, "undo")["move"] == before["move"]
    last = play(solver, table, "Item 1", identify=True)[-1]
    named = send(solver, last, "item", item="item 2")
    assert named["item"] == "Item 2"
    send(solver, named, "facts", 409, question=table.questions[0], answer="yes")


def test_a_question_that_tells_nothing_is_asked_for_what_it_opens_up(key):
    last = play_on(key, start(key), specimen("genet"))[-1]
    asked = [each["text"] for each in last["history"]]
    assert asked.index("tail") < asked.index("rings") and last["candidates"][0]["item"] == "genet"


def test_it_says_what_would_tell_the_runner_up_apart(key):
    genet = specimen("genet")
    last = play_on(key, start(key), lambda move: "don't know" if move["text"] == "rings" else genet(move))[-1]
    assert last["outcome"] == "undecided"
    assert why(key, last)["tells_apart"] == [{"question": "rings", "leader": "broad", "runner_up": "narrow"}]


def test_items_that_nothing_tells_apart_stay_undecided(key):
    last = play_on(key, start(key), specimen("meerkat"))[-1]
    first, second = last["candidates"][:2]
    assert last["outcome"] == "undecided" and first["probability"] == second["probability"] > 0.45
    assert why(key, last)["tells_apart"] == []


@pytest.mark.parametrize("answer", [["grey", "Brown"], "brown or grey", "brown | grey"])
def test_several_states_and_a_range(key, answer):
    state = start(key, {"colour": answer})
    assert state["history"][0]["reply"] == "brown | grey"
    assert {each["item"] for each in state["candidates"][:3]} == {"civet", "genet", "linsang"}
    assert start(key, {"colour": answer, "length": "25-45"})["candidates"][0]["item"] == "linsang"
    send(key, state, "facts", 422, question="colour", answer=["brown", "mauve"])


def test_second_names_and_descriptions_are_shown_and_never_asked(key):
    names = key.call("/table/names")
    assert (names["second_names"], list(names["descriptions"])) == ({"genet": "Genetta"}, ["genet"])
    assert not any("Genetta" in question for question in names["questions"])


@pytest.mark.parametrize(("answer", "then"), [("don't know", "ear tufts"), ("yes", "skull ridge")])
def test_a_question_like_one_that_got_no_answer_waits(answer, then):
    cells = [[1, 1, 1], [1, 0, 0], [1, 1, 0], [1, 0, 1]]
    table = Table(list("abcd"), ["skull width", "skull ridge", "ear tufts"], cells)
    with local_actions(table) as actions:
        session = Session("", actions.begin(NewSession(identify=True)))
        assert actions.judge(session, Action("fact", "ask", "skull width", answer)).advice.move.text == then


def test_a_session_on_past_cases_survives_a_restart_with_another_table(services, table_file, tmp_path):
    logs.wide(tmp_path).save(tmp_path / "cases.npz")
    solver = services.solver("--table", tmp_path / "cases.npz")
    state = start(solver, {"heat": 49.5, "colour": "grey"})
    assert state["candidates"][0]["item"] == "pump"
    explanation = why(solver, state)
    solver.restart("--table", table_file)
    assert why(solver, state) == explanation
