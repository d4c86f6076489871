"""Each question has its own number of outcomes."""

from dataclasses import replace

import numpy as np
import pytest

from tests.solver.planning.problems import best_score, small_ragged
from wilkins_solver.planning.belief import move_chances
from wilkins_solver.planning.explanation import Reasons
from wilkins_solver.planning.graph.compiler import compile_graph
from wilkins_solver.planning.information import information
from wilkins_solver.planning.policy import OFF_PLAN
from wilkins_solver.planning.problem import Move, entropy_bits
from wilkins_solver.planning.scoring import expected_score
from wilkins_solver.planning.tree.compiler import compile_policy


@pytest.mark.parametrize("seed", range(6))
def test_information_is_the_textbook_formula(seed):
    problem = small_ragged(seed)
    outcomes = np.einsum("h,hqo->qo", problem.prior, problem.dense)
    plain = entropy_bits(outcomes) - problem.prior @ entropy_bits(problem.dense)
    assert information(problem, problem.prior) == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_both_searches_come_near_the_best_and_the_tree_has_only_real_branches(seed):
    problem = small_ragged(seed)
    tree, graph = compile_policy(problem), compile_graph(problem, 200, 3, 0, lambda *_: None)
    assert expected_score(problem, tree) == pytest.approx(best_score(problem), abs=0.003)
    assert expected_score(problem, graph) == pytest.approx(best_score(problem), abs=0.03)
    for node in np.flatnonzero(~tree.guesses):
        assert (tree.children[node, problem.outcome_counts[tree.indices[node]] :] == OFF_PLAN).all()


def test_a_narrow_question_is_not_taken_for_a_wide_one():
    problem = small_ragged(0)
    assert problem.question_needs.tolist() == [3, 2, 2, 3]  # a yes/no question needs two guesses to pay
    assert len(move_chances(problem, Move("ask", 2))) == 3
    effect = Reasons(problem, [], problem.prior, lambda *_: np.ones(9, bool)).effect(Move("ask", 0), 1)
    assert effect.chance_of_yes == pytest.approx(problem.prior @ problem.dense[:, 0, 1])


@pytest.mark.parametrize("counts", [[2, 5, 3], [1, 5, 3, 2], [2, 6, 3, 2]])
def test_counts_that_do_not_fit_are_refused(counts):
    with pytest.raises(ValueError, match="outcomes"):
        replace(small_ragged(0), outcome_counts=counts)
