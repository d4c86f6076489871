import json
import re
from dataclasses import replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from tests.solver.games.playing import play, play_on, send, true_answer
from wilkins.commands import people
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Notes
from wilkins_solver.answerers.learning import ConfirmedGame, learn_from
from wilkins_solver.answerers.styles import ANSWERS


def run(command, *arguments, typed=None):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False).stdout


def test_a_game_in_the_terminal(table, table_file, monkeypatch):
    asides = [
        "nonsense",
        "undo",
        "why",
        "why not item 2",
        "p",
        "u",
        "tell absent = y",
        "tell is it question 0? = ?",
    ]

    def type_in(prompt):
        text = prompt.partition(". ")[2].strip()
        if asides:
            return asides.pop(0)
        if text.startswith("My guess"):
            return "y" if text == "My guess: Item 11?" else "n"
        return true_answer(table, "Item 11", {"kind": "ask", "text": text})

    monkeypatch.setattr("builtins.input", type_in)
    shown = run(people.play, "--table", table_file)
    for phrase in (
        "40 things",
        "Answer y, p",
        "nothing to undo",
        "points to",
        "Item 2 is number 1",
        "not in the question pool",
    ):
        assert phrase in shown
    assert "Found it: Item 11" in shown


@pytest.mark.parametrize(
    ("typed", "asked"), [("", ["1"]), ("y\nquit\ny\n", ["1", "2"]), ("n\nn\nQ\nn\n", ["1", "2", "3"])]
)
def test_a_player_may_leave(table_file, typed, asked):
    shown = run(people.play, "--table", table_file, typed=typed)
    assert re.findall(r"(\d+)\. Is it question", shown) == asked


def test_a_lost_game_in_the_terminal_can_be_learned_from(table_file, tmp_path):
    places = "--table", table_file, "--data-dir", tmp_path
    assert "okapi is not in my table" in run(people.play, *places, "--budget", 3, typed="n\nn\nn\nokapi\n")
    assert "Added: okapi." in run(
        people.learn, *places, "--out", tmp_path / "new.csv", "--add-items-after", 1
    )
    assert Table.load(tmp_path / "new.csv").items[-1] == "okapi"


def test_a_solver_learns_what_its_table_had_wrong(services, table, table_file, tmp_path):
    answers = table.answers.copy()
    answers[7, ::2] ^= 1
    truth, solver = replace(table, answers=answers), services.solver("--table", table_file)
    for _ in range(4):
        last = play(solver, truth, "Item 7", person=True)[-1]
        send(solver, last, "item", item="Item 7")
    lost = play_on(solver, solver.call("/solve/sessions", {"budget": 1}), lambda _: "no")[-1]
    send(solver, lost, "item", item="okapi")

    new = tmp_path / "new.npz"
    lesson = json.loads(
        run(people.learn, "--table", table_file, "--data-dir", solver.folder, "--out", new, "--json")
    )
    assert (lesson["games"], lesson["absent"]) == (4, {"okapi": 1})
    learned = Table.load(new)
    assert (learned.answers != truth.answers).sum() == (table.answers != truth.answers).sum() - lesson[
        "overturned"
    ]
    assert lesson["overturned"] > 0
    assert learned.manifest.oracle_id is None
    solver.restart("--table", new)
    again = solver.call("/solve/sessions", {"person": True})
    for said in (each for each in last["history"] if each["kind"] == "ask"):
        again = send(solver, again, "facts", question=said["text"], answer=said["reply"])
    assert not last["solved"] and again["move"] == {"kind": "guess", "text": "Item 7"}


def test_learning_refuses_what_would_lose_or_repeat_work(table_file, tmp_path):
    places = "--data-dir", tmp_path, "--out", tmp_path / "new.npz"
    with pytest.raises(InvalidInput, match="holds no games"):
        run(people.learn, "--table", table_file, *places)
    run(people.play, "--table", table_file, "--data-dir", tmp_path, "--budget", 1, typed="y\n")
    run(people.learn, "--table", table_file, *places)
    with pytest.raises(InvalidInput, match="old version is kept"):
        run(people.learn, "--table", tmp_path / "new.npz", *places)
    with pytest.raises(InvalidInput, match="--all-games"):
        run(
            people.learn,
            "--table",
            tmp_path / "new.npz",
            "--data-dir",
            tmp_path,
            "--out",
            tmp_path / "third.npz",
        )


@pytest.mark.parametrize("slip", [0.02, 0.15])
def test_the_slip_rate_is_measured(table, slip):
    dice, games = np.random.default_rng(0), []
    for item, row in zip(table.items, table.answers, strict=True):
        said = row ^ (dice.random(len(row)) < slip)
        games.append(
            ConfirmedGame(item, {q: ANSWERS[4 * yes] for q, yes in zip(table.questions, said, strict=True)})
        )
    lesson = learn_from(table, games)
    assert lesson.table.manifest.noise == pytest.approx(slip, abs=0.021)
    assert lesson.overturned == 0  # one player alone changes no answer


def test_priors_follow_a_favourite_but_not_chance(table):
    def priors(rows):
        learned = learn_from(table, [ConfirmedGame(table.items[row], {}) for row in rows]).table
        return learned.priors / learned.priors.mean()

    assert priors([3]).max() < 1.1
    assert priors(np.random.default_rng(0).integers(0, 40, 60)).max() < 1.5
    assert priors([3] * 20 + list(range(10)))[3] > 15


def test_identifying_in_the_terminal(table, tmp_path, monkeypatch):
    notes = Notes(second_names={"Item 11": "Undecimus"}, descriptions={"Item 11": "Keep it dry."})
    replace(table, notes=notes).save(tmp_path / "key.npz")

    def type_in(prompt):
        text = prompt.partition(". ")[2].strip()
        return true_answer(table, "Item 11", {"kind": "ask", "text": text}) if text else ""

    monkeypatch.setattr("builtins.input", type_in)
    shown = run(people.play, "--table", tmp_path / "key.npz", "--identify")
    assert re.search(r"most likely Item 11.\n +9\d%  Item 11 \(Undecimus\)\n +Keep it dry.", shown)
    assert "To be surer, check" in shown


def test_several_places_in_the_terminal(tmp_path):
    (tmp_path / "key.csv").write_text("name,colour\na,blue\nb,green\nc,red\nd,red\n")
    shown = run(people.play, "--table", tmp_path / "key.csv", "--identify", typed="1, 2\n")
    assert "do not settle it" in shown and re.findall(r"4\d%  (\w)", shown) == ["a", "b"]
