from functools import cache

import numpy as np
import pytest

from tests.solver.planning.problems import best_score, random_answers, small_general, small_yes_no
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.bounds import score_ceiling


def ideal_score(priors, budget):
    """The dynamic programme: at each depth, how many of the open nodes guess the next likeliest items?"""
    ranked = np.sort(priors / priors.sum())[::-1]

    @cache
    def value(depth, placed, nodes):
        if depth > budget or placed == len(ranked):
            return 0.0
        return max(
            ranked[placed : placed + guesses].sum() * (1 - 0.02 * depth)
            + value(depth + 1, placed + guesses, min(2 * nodes - guesses, len(ranked)))
            for guesses in range(min(nodes, len(ranked) - placed) + 1)
        )

    return value(1, 0, 1)


def distinct(items, **settings):
    return yes_no_problem((np.arange(items)[:, None] >> np.arange(15) & 1).astype(np.int8), **settings)


@pytest.mark.parametrize(
    ("items", "noise", "ceiling"),
    [(1472, 0, 0.7809), (1000, 0, 0.7907), (1000, 0.02, 0.7612), (1000, 0.05, 0.6858), (1000, 0.1, 0.5445)],
)
def test_known_ceilings(items, noise, ceiling):
    assert score_ceiling(distinct(items, noise=noise)) == pytest.approx(ceiling, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_without_noise_it_equals_the_dynamic_programme(seed):
    rng = np.random.default_rng(seed)
    items, budget = int(rng.integers(1, 30)), int(rng.integers(1, 9))
    priors = rng.lognormal(0, seed % 3, items)
    ceiling = score_ceiling(distinct(items, priors=priors, budget=budget))
    assert ceiling == pytest.approx(ideal_score(priors, budget), abs=1e-6)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("seed", range(8))
def test_no_policy_beats_it(seed, noise):
    problem = small_yes_no(seed, noise)
    assert best_score(problem) <= score_ceiling(problem) + 1e-6


def test_identical_rows_can_only_be_guessed_one_by_one():
    problem = yes_no_problem(np.ones((10, 3), np.int8))
    assert score_ceiling(problem) == pytest.approx(1 - 0.02 * 5.5)
    assert score_ceiling(problem, identical_rows=False) == pytest.approx(ideal_score(np.ones(10), 15))


def test_coarsening_many_priors_raises_the_ceiling_only_a_little(monkeypatch):
    problem = distinct(60, priors=1 / np.arange(1, 61), noise=0.05, budget=8)
    fine = score_ceiling(problem)
    monkeypatch.setattr("wilkins_solver.planning.bounds.MAX_COLUMNS", 1)
    assert fine < score_ceiling(problem) < fine + 0.01


def test_a_long_budget_is_bounded_too():
    short, long = (
        score_ceiling(yes_no_problem(random_answers(0, 200, 60), noise=0.1, budget=budget))
        for budget in (15, 200)
    )
    assert short < long < score_ceiling(distinct(200))


def test_other_games_are_refused():
    with pytest.raises(ValueError, match="yes/no"):
        score_ceiling(small_general(0))
