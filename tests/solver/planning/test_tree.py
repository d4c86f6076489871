import numpy as np
import pytest

from tests.solver.planning.problems import best_score, random_answers, small_general, small_yes_no
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.planning.policy import OFF_PLAN
from wilkins_solver.planning.problem import Problem, Step
from wilkins_solver.planning.scoring import expectation, expected_score
from wilkins_solver.planning.tree.compiler import compile_policy
from wilkins_solver.planning.tree.lookahead import Lookahead


def paths(policy, node=0, steps=()):
    """Each node's steps from the root, and its move."""
    yield steps, policy.move(node)
    for outcome, child in enumerate(policy.children[node]):
        if child != OFF_PLAN:
            assert child > node
            yield from paths(policy, child, (*steps, Step(policy.move(node), outcome)))


def planned_score(problem, **options):
    return expected_score(problem, compile_policy(problem, **options))


@pytest.mark.parametrize("noise", [0, 0.03, 0.15])
@pytest.mark.parametrize("seed", range(8))
def test_small_yes_no_problems_are_solved_as_by_brute_force(seed, noise):
    problem = small_yes_no(seed, noise)
    assert planned_score(problem) == pytest.approx(best_score(problem), abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_small_general_problems_are_solved_as_by_brute_force(seed):
    problem = small_general(seed)
    assert planned_score(problem) == pytest.approx(best_score(problem), abs=1e-5)


def test_a_rich_exact_table_reaches_its_ceiling():
    problem = yes_no_problem(random_answers(1, 200, 80))
    assert planned_score(problem) == pytest.approx(score_ceiling(problem), abs=1e-6)


@pytest.mark.parametrize(("noise", "yes"), [(0.05, 0.4), (0, 0.08)])
def test_look_ahead_beats_greedy_where_points_are_lost(noise, yes):
    problem = yes_no_problem(random_answers(2, 120, 60, yes), noise=noise, budget=11)
    assert expected_score(problem, None) + 0.003 < planned_score(problem) < score_ceiling(problem)


def test_the_tree_in_a_mostly_unknown_table_is_found():
    rng = np.random.default_rng(3)
    truth, known = random_answers(3, 128, 60), np.zeros((128, 60), bool)
    for depth in range(7):
        for rows in np.split(np.arange(128), 2**depth):
            question = rng.choice(np.flatnonzero(~known[rows[0]]))
            truth[rows, question], known[rows, question] = rows >= rows.mean(), True
    problem, world = yes_no_problem(np.where(known, truth, -1)), yes_no_problem(truth)
    for policy in (None, compile_policy(problem)):
        assert expected_score(problem, policy, world) == pytest.approx(score_ceiling(world), abs=1e-3)


@pytest.mark.parametrize("problem", [small_general(1, 14), small_yes_no(1, 0.1, 9)])
def test_every_path_is_in_budget_and_repeats_nothing(problem):
    policy = compile_policy(problem)
    assert policy.fits(problem)
    found = list(paths(policy))
    assert len(found) == len(policy) > 15
    for steps, move in found:
        assert move not in [step.move for step in steps]
        closing = problem.guess_cost * (move.kind == "ask")
        assert problem.spent(steps) + problem.cost(move) + closing <= problem.budget


def test_a_node_limit_keeps_the_likeliest_positions():
    problem = yes_no_problem(random_answers(4, 40, 20), noise=0.05, budget=9)
    full, cut = compile_policy(problem, effort=0), compile_policy(problem, effort=0, max_nodes=30)

    def chance(steps):
        weights = problem.prior.copy()
        for (kind, index), outcome in steps:
            weights *= problem.likelihood[:, index, outcome] if kind == "ask" else np.arange(40) != index
        return weights.sum()

    kept = {steps for steps, _ in paths(cut)}
    assert len(kept) == 30
    assert (
        min(map(chance, kept)) >= max(chance(steps) for steps, _ in paths(full) if steps not in kept) - 1e-9
    )


def test_a_plan_is_reproducible():
    problem = yes_no_problem(random_answers(5, 60, 30), noise=0.05, budget=10)
    assert list(paths(compile_policy(problem))) == list(paths(compile_policy(problem)))


@pytest.mark.parametrize("problem", [small_general(2, 12), small_yes_no(3, 0.1, 8)])
def test_a_rollout_agrees_with_the_plain_sum_over_its_tree(problem):
    search = Lookahead(problem, np.inf)
    assert search.tune(0) == pytest.approx(planned_score(problem, effort=0), abs=1e-4)


def test_a_tree_too_large_to_sum_is_sampled_without_bias():
    problem = yes_no_problem(random_answers(6, 100, 40), noise=0.1, budget=14)
    whole, coarse = Lookahead(problem, np.inf), Lookahead(problem, 0)
    exact, samples = whole.play_out(whole.style), [coarse.play_out(whole.style) for _ in range(300)]
    assert exact.doubt < 1e-4
    assert np.mean([each.value for each in samples]) == pytest.approx(exact.value, abs=0.006)
    assert np.std([each.value for each in samples]) < 1.5 * samples[0].doubt


@pytest.mark.parametrize(
    ("answers", "settings", "score"),
    [
        ([[1]], {}, 0.98),
        ([[1]] * 20, {}, sum(1 - 0.02 * moves for moves in range(1, 16)) / 20),
        ([[-1, -1]] * 2, {"noise": 0.1}, 0.97),
        ([[0], [1]], {"budget": 1}, 0.49),
        ([[0], [1]], {"budget": 0.5}, 0),
        ([[0], [1], [1]], {"move_cost": 0.9}, 0.1 / 3),
        ([[0], [1], [1]], {"move_cost": 0, "budget": 200}, 1),
        ([[0], [1]], {"costs": np.array([0.1]), "budget": 1.1}, 1 - 0.02 * 1.1),
    ],
)
def test_degenerate_problems(answers, settings, score):
    problem = yes_no_problem(np.array(answers, np.int8), **settings)
    assert planned_score(problem) == pytest.approx(score)
    assert expected_score(problem, None) == pytest.approx(score)


def test_free_moves_are_still_not_wasted():
    problem = yes_no_problem(random_answers(7, 64, 40), budget=30, move_cost=0)
    outcome = expectation(problem, compile_policy(problem))
    assert outcome.score == pytest.approx(1)
    assert outcome.spent < 6.6


def test_a_hypothesis_with_no_prior_is_not_planned_for():
    problem = Problem(np.eye(2)[[[0], [1], [1]]], [0, 1, 0], [1])
    assert planned_score(problem) == pytest.approx(0.98)
