from dataclasses import replace

import numpy as np
import pytest

from tests.solver.games.playing import small_table
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import person_problem
from wilkins_solver.answerers.styles import answer_chances
from wilkins_solver.games.wording import subject_of
from wilkins_solver.planning.belief import belief_after, item_chances
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import NO_ITEM, Move, Problem, Step


def play(problem, row, item):
    steps = []
    while move := greedy_move(problem, steps):
        steps.append(Step(move, int(4 * row[move.index] if move.kind == "ask" else move.index == item)))
    return steps


def chances(table, steps):
    problem = person_problem(table, 0.05)
    return item_chances(problem, belief_after(problem, steps))


@pytest.mark.parametrize("slip", [0, 0.05, 0.49])
def test_no_answer_is_impossible(slip):
    chances = answer_chances(slip)
    assert chances.min() > 0
    assert np.allclose(chances.sum(2), 1)


@pytest.mark.parametrize("seed", range(5))
def test_on_demand_it_is_the_likelihood_written_out(seed):
    table, dice = small_table(12, 9, seed), np.random.default_rng(seed)
    problem = person_problem(replace(table, probabilities=dice.random(table.shape)), 0.05)
    whole = np.stack([problem.column(question).T for question in range(9)], 1)
    assert whole.sum(2) == pytest.approx(1, abs=1e-5)
    listed = problem.item_of != NO_ITEM
    plain = Problem(whole[listed], problem.prior[listed], np.ones(9), owners=problem.item_of[listed])
    steps = [Step(Move("ask", question), dice.integers(5)) for question in range(4)] + [
        Step(Move("guess", 3), 0)
    ]
    assert item_chances(problem, belief_after(problem, steps)) == pytest.approx(
        plain.by_item(belief_after(plain, steps))
    )
    rows = plain.item_rows(np.arange(12), plain.prior)
    assert problem.item_rows(np.arange(12), problem.prior) == pytest.approx(rows, abs=1e-6)
    by_item = Problem(rows, np.ones(12), np.ones(9))
    assert information(problem, problem.prior) == pytest.approx(information(by_item, by_item.prior), abs=1e-5)


def test_a_table_longer_than_the_shortlist_is_halved_each_time():
    table = small_table(items=4096, questions=300)
    problem = person_problem(table, 0.01, 30)
    games = [play(problem, table.answers[item], item) for item in range(0, 4096, 512)]
    assert all(
        steps[-1] == (("guess", item), 1) for steps, item in zip(games, range(0, 4096, 512), strict=True)
    )
    assert np.mean([len(steps) for steps in games]) < 15


@pytest.mark.parametrize("budget", [1, 3, 7, 20])
def test_costs_are_kept_to(budget):
    costs = np.resize([0.5, 1.5, 30], 60)
    table = replace(small_table(), costs=costs)
    problem = person_problem(table, 0.05, budget)
    for item in range(5):
        steps = play(problem, table.answers[item], item)
        assert problem.spent(steps) <= budget
        assert steps[-1].move.kind == "guess"
        assert len({step.move for step in steps}) == len(steps)


def test_priors_grades_and_blanks_all_count():
    answers, grades = np.array([[1], [1], [0], [-1]]), np.array([[1], [0.75], [0], [np.nan]])
    table = Table(list("abcd"), ["q"], answers, probabilities=grades)
    assert chances(table, [Step(Move("ask", 0), 3)]).argmax() == 1
    sure, _, opposed, blank = chances(table, [Step(Move("ask", 0), 4)])
    assert sure > blank > opposed
    assert chances(replace(table, priors=[1, 1, 6, 2]), [])[2] == pytest.approx(0.6)


def test_only_animals_are_called_animals():
    zoo = ["hair", "feathers", "eggs", "fins", "tail"]
    assert subject_of(zoo) == "animal"
    assert subject_of([*zoo, "Is it an animal?"]) == subject_of(["is it red?", "has it a tail?"]) == "thing"
