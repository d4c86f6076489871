import math

import numpy as np
import pytest

from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.belief import belief_after, leading_items
from wilkins_solver.planning.problem import Move, Problem, Step

FAIR = np.full((2, 3, 2), 0.5)


def chance_of_yes(answers, **settings):
    arrays = {
        name: np.array([value]) if isinstance(value, list) else value for name, value in settings.items()
    }
    likelihood = yes_no_problem(np.array([answers], np.int8), **arrays).likelihood
    assert likelihood.sum(axis=2) == pytest.approx(1)
    return likelihood[0, :, 1]


def test_noise_flips_known_cells_and_leaves_unknown_ones_even():
    assert chance_of_yes([1, 0, -1], noise=0.1) == pytest.approx([0.9, 0.1, 0.5])


def test_a_margin_is_blurred_by_a_normal_distribution():
    one_deviation = (1 + math.erf(1 / math.sqrt(2))) / 2
    chances = chance_of_yes([1, 0, 1, 1], margins=[0.5, -0.5, 9, np.nan], margin_noise=0.5)
    assert chances == pytest.approx([one_deviation, 1 - one_deviation, 1, 1], abs=1e-5)


def test_a_margin_that_contradicts_its_answer_makes_the_cell_doubtful():
    assert chance_of_yes([1, 0], margins=[-4, 4], margin_noise=0.1) == pytest.approx([0.5, 0.5])


def test_with_no_margin_noise_the_answer_stands():
    assert chance_of_yes([1, 0], margins=[-4, 0]) == pytest.approx([1, 0])


def test_graded_cells_replace_answers():
    assert chance_of_yes([1, 1], probabilities=[0.75, np.nan], noise=0.1) == pytest.approx([0.7, 0.9])


@pytest.mark.parametrize(
    "arguments",
    [
        (FAIR[0], [1, 1], [1, 1, 1]),
        (FAIR, [1], [1, 1, 1]),
        (FAIR, [0, 0], [1, 1, 1]),
        (FAIR, [1, np.nan], [1, 1, 1]),
        (FAIR, [1, 1], [1, 1]),
        (FAIR, [1, 1], [1, 0, 1]),
        (FAIR, [1, 1], [1, 1, 1], 1, 15, 0.02, [0, -1]),
    ],
)
def test_a_malformed_problem_is_refused(arguments):
    with pytest.raises(ValueError, match=r"needs|must"):
        Problem(*arguments)


def test_belief_follows_bayes_rule():
    problem = yes_no_problem(np.array([[1], [0], [1]], np.int8), priors=np.array([1.0, 2, 5]), noise=0.1)
    belief = belief_after(problem, [Step(Move("ask", 0), 1), Step(Move("guess", 2), 0)])
    assert belief == pytest.approx([0.9 / 1.1, 0.2 / 1.1, 0])


def test_a_contradiction_leads_to_the_nearest_items():
    problem = yes_no_problem(np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]], np.int8))
    belief = belief_after(problem, [Step(Move("ask", question), 1) for question in range(3)])
    assert belief == pytest.approx([0.5, 0.5, 0], abs=1e-9)


def test_hundreds_of_contradictions_do_not_underflow():
    problem = yes_no_problem(np.zeros((2, 200), np.int8))
    belief = belief_after(problem, [Step(Move("ask", question), 1) for question in range(200)])
    assert belief == pytest.approx([0.5, 0.5])


def test_a_wrong_guess_rules_out_every_hypothesis_of_the_item():
    problem = Problem(np.full((4, 1, 2), 0.5), np.arange(1, 5), [1], owners=[0, 1, 0, 2])
    belief = belief_after(problem, [Step(Move("guess", 0), 0)])
    assert leading_items(problem, belief, 5) == [(2, pytest.approx(2 / 3)), (1, pytest.approx(1 / 3))]
