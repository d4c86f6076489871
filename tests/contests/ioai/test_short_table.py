import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.contests.ioai.clean_room import play_in_clean_room, table_job
from tests.contests.ioai.recorded import construct
from tests.solver.evaluation.tables import random_table
from tests.support.services import wilkins
from wilkins import Rules, Solver, Table, evaluate
from wilkins.contests.ioai.short_export import short_planned_source
from wilkins_shared.errors import InvalidInput
from wilkins_solver.evaluation.baselines import GreedySplit
from wilkins_solver.evaluation.opponents import mismatched

TABLE = random_table(40, 30)


@pytest.fixture(scope="module")
def source():
    return short_planned_source(Solver(TABLE, 0))


def test_the_command_writes_200_lines_that_play_the_solvers_moves_with_only_numpy(tmp_path):
    TABLE.save(tmp_path / "table.csv")
    done = wilkins("export", "ioai", "--short", "--table", "table.csv", "--json", cwd=tmp_path)
    source = (tmp_path / "my_solution.py").read_text()
    *code, constant = source.splitlines()
    assert json.loads(done.stdout)["lines"] == len(code) + 1 <= 200
    assert max(map(len, code)) <= 110 and constant.startswith("TABLE_AND_PLAN = ")
    liar = mismatched(TABLE, 0.03)
    games = play_in_clean_room(source, table_job(liar))["table_games"]
    expected = [row["history"] for row in evaluate(Solver(TABLE), liar).rows]
    assert [list(map(tuple, game["history"])) for game in games] == expected


def test_off_the_plan_it_recovers_as_well_as_the_solver(source):
    liars = [mismatched(TABLE, 0.05, seed=seed) for seed in range(4)]
    short, full, plain = (
        np.mean([evaluate(solve, liar).mean_score for liar in liars])
        for solve in (
            construct(source, TABLE),
            Solver(TABLE, 0).solve,
            GreedySplit(TABLE).solve,
        )
    )
    assert short > full - 0.003 and short > plain + 0.1


def test_margins_priors_and_unknown_cells_reach_the_file():
    random = np.random.default_rng(1)
    margins = np.where(random.random((9, 8)) < 0.1, np.nan, random.uniform(-1, 1, (9, 8)))
    table = Table.from_margins(TABLE.items[:9], TABLE.questions[:8], margins)
    solver = Solver(replace(table, priors=random.uniform(1, 5, 9)), 0.01, 0.3)
    player = construct(short_planned_source(solver), table).player
    np.testing.assert_allclose(player.yes, solver.problem.dense[..., 1], atol=6e-4)
    np.testing.assert_allclose(player.prior / player.prior.sum(), solver.problem.prior)


def test_order_and_case_in_the_pools_change_nothing(source):
    pools = SimpleNamespace(
        items={f" {name.upper()}" for name in TABLE.items}, questions=TABLE.questions[::-1] * 2
    )
    assert evaluate(construct(source, pools), TABLE).rows == evaluate(Solver(TABLE, 0), TABLE).rows


@pytest.mark.parametrize(("items", "questions"), [(39, 30), (40, 20), (1, 30)])
def test_smaller_pools_get_no_move_outside_them(source, items, questions):
    smaller = TABLE.select(TABLE.items[-items:], TABLE.questions[-questions:])
    result = evaluate(construct(source, smaller), smaller)
    assert result.mean_score > evaluate(Solver(smaller, 0, lookahead=False), smaller).mean_score - 0.003


def test_a_new_animal_is_named_and_found_once_no_other_fits(source):
    larger = Table([*TABLE.items, "dodo"], TABLE.questions, np.vstack([TABLE.answers, 1 - TABLE.answers[0]]))
    with pytest.warns(UserWarning, match="no answers for: dodo"):
        assert evaluate(construct(source, larger), larger).solved_rate == 1


def test_on_a_small_budget_the_last_move_is_a_guess(source):
    rows = evaluate(construct(source, TABLE), TABLE, rules=Rules(budget=3)).rows
    assert {row["history"][-1][0] for row in rows} == {"guess"}


def test_names_stay_text():
    names = ['"""\nraise SystemExit\n"""', "\\", "{x}", "É\u2028🦁"]
    table = Table(names, ["'?", '"?'], np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))
    assert evaluate(construct(short_planned_source(Solver(table, 0)), table), table).solved_rate == 1


def test_other_pools_and_costs_are_refused(source):
    with pytest.raises(ValueError, match="made for other pools"):
        construct(source, SimpleNamespace(items=["oak"], questions=TABLE.questions))
    with pytest.raises(InvalidInput, match="this table has costs"):
        short_planned_source(Solver(replace(TABLE, costs=np.full(30, 2.0))))
