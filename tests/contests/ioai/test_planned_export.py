import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.contests.ioai.clean_room import play_in_clean_room, table_job
from tests.solver.evaluation.tables import random_table
from tests.support.services import wilkins
from wilkins import Solver, Table, evaluate
from wilkins.commands.ioai import export_ioai
from wilkins.contests.ioai.export import planned_source
from wilkins.contests.ioai.noise import SAME_MODEL, contest_noise
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Manifest
from wilkins_solver.evaluation.opponents import mismatched

TABLE = random_table(40, 30)


@pytest.fixture(scope="module")
def source():
    return planned_source(Solver(TABLE))


def build(source, animals, questions):
    cell = {"__name__": "__main__"}
    exec(source, cell)
    return cell["MySolution"](animals, questions)


def histories(games):
    return [[tuple(turn) for turn in game["history"]] for game in games]


def test_the_command_writes_a_file_that_plays_the_solvers_moves_with_only_numpy(tmp_path):
    TABLE.save(tmp_path / "table.csv")
    done = wilkins("export", "ioai", "--table", "table.csv", "--noise", "0.05", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["noise"] == 0.05, done.stderr
    liar = mismatched(TABLE, 0.15)
    played = play_in_clean_room((tmp_path / "my_solution.py").read_text(), table_job(liar))
    assert histories(played["table_games"]) == histories(evaluate(Solver(TABLE, 0.05), liar).rows)
    assert played["stderr"] == ""


def test_margins_grades_priors_and_unknown_cells_all_reach_the_file():
    random = np.random.default_rng(1)
    margins = np.where(random.random((40, 30)) < 0.1, np.nan, random.uniform(-4, 4, (40, 30)))
    table = replace(
        Table.from_margins(TABLE.items, TABLE.questions, margins),
        probabilities=np.where(random.random((40, 30)) < 0.9, np.nan, random.random((40, 30))),
        priors=random.uniform(1, 5, 40),
    )
    solver = Solver(table, 0.01, 0.3)
    solution = build(planned_source(solver), table.items, table.questions)
    np.testing.assert_array_equal(solution.problem.likelihood, solver.problem.likelihood)
    liar = mismatched(table, 0.1)
    assert evaluate(solution, liar).rows == evaluate(solver, liar).rows


@pytest.mark.parametrize("arrange", [set, lambda names: [f" {name.upper()}" for name in names[::-1] * 2]])
def test_order_case_and_repeats_in_the_pools_change_nothing(source, arrange):
    solution = build(source, arrange(TABLE.items), arrange(TABLE.questions))
    assert evaluate(solution, TABLE).rows == evaluate(Solver(TABLE), TABLE).rows


def test_a_new_animal_is_named_and_the_others_are_still_found(source):
    larger = Table([*TABLE.items, "dodo"], TABLE.questions, np.vstack([TABLE.answers, 1 - TABLE.answers[0]]))
    with pytest.warns(UserWarning, match="no answers for: dodo"):
        solution = build(source, larger.items, [*larger.questions, "is it new?"])
    result = evaluate(solution, larger)
    assert not any(row["error"] for row in result.rows)
    assert all(row["solved"] for row in result.rows[:-1])


@pytest.mark.parametrize(("items", "questions"), [(39, 30), (40, 24), (8, 30)])
def test_smaller_pools_get_no_move_outside_them(source, items, questions):
    smaller = TABLE.select(TABLE.items[-items:], TABLE.questions[-questions:])
    result = evaluate(build(source, smaller.items, smaller.questions), smaller)
    assert not any(row["error"] for row in result.rows)
    assert result.mean_score > evaluate(Solver(smaller, lookahead=False), smaller).mean_score - 0.015


def test_pools_of_another_game_are_refused_by_name(source):
    with pytest.raises(ValueError, match="none of the pool's items"):
        build(source, ["oak"], TABLE.questions)


def test_pasting_the_file_leaves_the_names_of_the_tasks_notebook_alone(source):
    theirs = dict.fromkeys(["Interactor", "evaluate", "load_pools", "animals_pool", "questions_pool"])
    cell = {"__name__": "__main__", **theirs}
    exec(source, cell)
    assert {name: cell[name] for name in theirs} == theirs


def test_margins_are_rounded_only_if_the_file_would_be_too_large(monkeypatch):
    margins = np.random.default_rng(2).uniform(-1, 1, TABLE.shape)
    solver = Solver(Table.from_margins(TABLE.items, TABLE.questions, margins), 0, 0.2)
    exact = planned_source(solver)
    monkeypatch.setattr("wilkins.contests.ioai.export.SIZE_AIM", len(exact))
    rounded = planned_source(solver)
    assert len(rounded) < len(exact) - 3000
    likelihood = build(rounded, TABLE.items, TABLE.questions).problem.likelihood
    np.testing.assert_allclose(likelihood, solver.problem.likelihood, atol=1e-3)


def test_names_stay_text():
    names = ['"""\nraise SystemExit\n"""', "\\", "{x}", "é\u2028🦁"]
    table = Table(names, ["'?", '"?'], np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))
    assert evaluate(build(planned_source(Solver(table)), names, table.questions), table).solved_rate == 1


def test_only_the_contests_own_model_is_trusted_beyond_the_safe_default():
    table = Table.from_margins(["a"], ["q"], [[1.0]])
    qwen = replace(table, manifest=Manifest(model="Qwen/Qwen2.5-3B-Instruct"))
    assert contest_noise(qwen) == SAME_MODEL
    assert contest_noise(qwen, 0.05) == (0.05, 0)
    assert contest_noise(table).noise == 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give either --table"),
        ({"table": Path("t.csv"), "model": "m"}, "Give either --table"),
        ({"table": Path("missing.csv")}, "missing.csv"),
        ({"table": Path("t.csv"), "noise": 0.7}, "under 0.5"),
        ({"table": Path("t.csv"), "out": Path("t.csv")}, "must end in .py"),
        ({"model": "m", "noise": 0.1}, "describe a --table"),
        ({"model": "m", "time_limit": float("nan")}, "time limit"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    TABLE.save("t.csv")
    with pytest.raises(InvalidInput, match=message):
        export_ioai(**options)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
