from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tests.solver.games.playing import small_table
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.closing import WORTH_ASKING, closing_question
from wilkins_solver.answerers.people_planner import PeoplePlanner
from wilkins_solver.answerers.person import answer_chances
from wilkins_solver.games.wording import subject_of
from wilkins_solver.planning.problem import Move, Problem, Step


def play(planner, row, item, budget, costs=None):
    steps, left = [], budget
    while move := planner.next_move(steps, planner.opinion(steps), left):
        steps.append(Step(move, int(4 * row[move.index] if move.kind == "ask" else move.index == item)))
        left -= costs[move.index] if costs is not None and move.kind == "ask" else 1
    return steps, left


@pytest.mark.parametrize("slip", [0, 0.05, 0.49])
def test_no_answer_is_impossible(slip):
    chances = answer_chances(slip)
    assert chances.min() > 0
    assert np.allclose(chances.sum(2), 1)


def best_chance(weights, likelihood, unasked, moves, first=None):
    """Of success, by trying every order of questions and guesses."""
    if not moves:
        return 0.0
    options = {
        question: sum(
            best_chance(weights * chances, likelihood, unasked - {question}, moves - 1)
            for chances in likelihood[:, question].T
        )
        for question in unasked
    }
    options["guess"] = weights.max() + best_chance(
        weights * (weights < weights.max()), likelihood, unasked, moves - 1
    )
    return max(options.values()) if first is None else options[first]


@pytest.mark.parametrize(("seed", "moves"), list(product(range(12), [1, 2, 3])))
def test_the_last_three_moves_are_the_best_there_are(seed, moves):
    dice = np.random.default_rng(seed)
    problem = Problem(dice.dirichlet([0.3] * 3, (9, 5)), dice.dirichlet([0.7] * 9), np.ones(5))
    question = closing_question(problem, [0], moves)
    position = problem.prior, problem.likelihood, {1, 2, 3, 4}, moves
    ours = best_chance(*position, "guess" if question is None else question)
    assert ours >= best_chance(*position) - WORTH_ASKING - 1e-6


def test_a_table_longer_than_the_shortlist_is_halved_each_time():
    table = small_table(items=4096, questions=300)
    planner = PeoplePlanner(table, 0.01)
    games = [play(planner, table.answers[item], item, 30)[0] for item in range(0, 4096, 512)]
    assert all(
        steps[-1] == (("guess", item), 1) for steps, item in zip(games, range(0, 4096, 512), strict=True)
    )
    assert np.mean([len(steps) for steps in games]) < 15


@pytest.mark.parametrize("budget", [1, 3, 7, 20])
def test_costs_are_kept_to(budget):
    costs = np.resize([0.5, 1.5, 30], 60)
    table = replace(small_table(), costs=costs)
    for item in range(5):
        steps, left = play(PeoplePlanner(table, 0.05), table.answers[item], item, budget, costs)
        assert left >= 0
        assert steps[-1].move.kind == "guess"
        assert len({step.move for step in steps}) == len(steps)


def test_priors_grades_and_blanks_all_count():
    answers, grades = np.array([[1], [1], [0], [-1]]), np.array([[1], [0.75], [0], [np.nan]])
    table = Table(list("abcd"), ["q"], answers, probabilities=grades)
    planner = PeoplePlanner(table, 0.05)
    assert planner.opinion([Step(Move("ask", 0), 3)]).chances.argmax() == 1
    sure, _, opposed, blank = planner.opinion([Step(Move("ask", 0), 4)]).chances
    assert sure > blank > opposed
    assert PeoplePlanner(replace(table, priors=[1, 1, 6, 2]), 0.05).opinion([]).chances[2] == pytest.approx(
        0.6
    )


def test_only_animals_are_called_animals():
    zoo = ["hair", "feathers", "eggs", "fins", "tail"]
    assert subject_of(zoo) == "animal"
    assert subject_of([*zoo, "Is it an animal?"]) == subject_of(["is it red?", "has it a tail?"]) == "thing"
