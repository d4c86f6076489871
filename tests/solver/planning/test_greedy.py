from dataclasses import replace

import numpy as np
import pytest

from tests.solver.planning.problems import best_score, random_answers, small_general, small_yes_no
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import Move, Step, Tactics
from wilkins_solver.planning.scoring import expected_score

HALVES = np.array([[1, 1, 0, 0] * 4, [1, 0] * 8], np.int8).T


def test_information_is_the_capacity_of_a_noisy_channel():
    problem = yes_no_problem(np.array([[1, 1], [0, 1]], np.int8), noise=0.11)
    assert information(problem, problem.prior) == pytest.approx([0.5, 0], abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_against_any_answers_it_stays_in_budget_and_repeats_nothing(seed):
    rng = np.random.default_rng(seed)
    problem = small_general(seed, 16) if seed % 3 == 0 else small_yes_no(seed, 0.1 * (seed % 3 - 1), 40)
    steps = []
    while move := greedy_move(problem, steps):
        assert move not in [step.move for step in steps]
        steps.append(Step(move, int(rng.integers(problem.outcomes)) if move.kind == "ask" else 0))
    assert steps[-1].move.kind == "guess"
    assert problem.spent(steps) <= problem.budget
    guessed_all = sum(step.move.kind == "guess" for step in steps) == problem.items
    assert guessed_all or problem.spent(steps) + problem.guess_cost > problem.budget


@pytest.mark.parametrize("seed", range(10))
def test_the_last_question_is_exact(seed):
    for problem in (small_yes_no(seed, 0.1, budget=3), small_general(seed, budget=3)):
        assert expected_score(problem, None) == pytest.approx(best_score(problem), abs=1e-6)


def test_it_avoids_cells_near_zero_margin():
    margins = (2.0 * HALVES - 1) * [0.05, 3]
    assert greedy_move(yes_no_problem(HALVES, margins), []) == Move("ask", 0)
    assert greedy_move(yes_no_problem(HALVES, margins, margin_noise=0.15), []) == Move("ask", 1)


def test_it_prefers_the_cheaper_of_two_equal_questions():
    assert greedy_move(yes_no_problem(HALVES, costs=np.array([2.0, 1])), []) == Move("ask", 1)


def test_wrong_guesses_give_way_to_a_question_if_the_tactics_say_so():
    problem = yes_no_problem(
        random_answers(0, 30, 20), priors=3.0 ** -np.arange(30), budget=6, move_cost=0.002
    )
    missed = [Step(Move("guess", item), 0) for item in (0, 1)]
    assert greedy_move(problem, missed) == Move("guess", 2)
    polite = replace(problem, tactics=Tactics(most_misses=2))
    assert greedy_move(polite, missed[:1]) == Move("guess", 1)
    assert greedy_move(polite, missed).kind == "ask"  # it brings within reach what four guesses would miss
    assert greedy_move(polite, missed, budget=3) == Move("guess", 2)
