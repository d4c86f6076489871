from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import betabinom

from tests.shared.tables.synthetic import build_from, named_table, synthetic_table
from wilkins_solver.building.race import _beta_binomial
from wilkins_solver.planning.scoring import expectation
from wilkins_solver.solver import Solver

ITEMS = 200
TRUTH = replace(synthetic_table(ITEMS, 150, seed=3), margins=None)


def score(table, truth=TRUTH, noise=0.0, margin_noise=0.0):
    played, real = (Solver(each, noise, margin_noise).problem for each in (table, truth))
    return expectation(played, None, real, negligible=1e-5).score


@pytest.fixture(scope="module")
def built():
    return build_from(TRUTH, 22 * ITEMS)[0]


def test_a_seventh_of_the_cells_scores_like_the_full_table(built):
    assert built.known_cells == 22 * ITEMS
    assert score(built) > score(TRUTH) - 0.002


def test_it_is_deterministic_and_a_finished_build_asks_nothing(built):
    assert build_from(TRUTH, 22 * ITEMS)[0].digest == built.digest
    assert build_from(TRUTH, 22 * ITEMS, built)[1] == build_from(TRUTH, 5 * ITEMS, built)[1] == []


@pytest.mark.parametrize("first", [{"stop_after": 5}, {"stop_after": 30}, {"cell_budget": 13 * ITEMS}])
def test_a_later_run_loses_next_to_nothing(built, first):
    early, _ = build_from(TRUTH, **{"cell_budget": 22 * ITEMS} | first)
    later, sizes = build_from(TRUTH, 22 * ITEMS, early)
    assert early.known_cells + sum(sizes) == later.known_cells == 22 * ITEMS
    assert score(early) <= score(later) > score(built) - 0.002


def test_spare_cells_buy_recovery_from_wrong_answers(built):
    larger, _ = build_from(TRUTH, 45 * ITEMS, built)
    assert score(larger, noise=0.02) > score(built, noise=0.02) + 0.005


def test_wide_margins_are_preferred():
    widths = np.tile([0.03, 3.0], TRUTH.shape[1] // 2)
    truth = named_table(margins=(2 * TRUTH.answers - 1) * widths)
    told, untold = (build_from(each, 22 * ITEMS)[0] for each in (truth, TRUTH))
    untold = replace(untold, margins=truth.margins)
    assert score(told, truth, margin_noise=0.15) > score(untold, truth, margin_noise=0.15) + 0.02


def test_priors_shape_the_tree():
    truth = replace(TRUTH, priors=1 / np.arange(1, ITEMS + 1) ** 1.2)
    told, untold = (build_from(TRUTH, 22 * ITEMS, priors=priors)[0] for priors in (truth.priors, None))
    assert score(told, truth) > score(replace(untold, priors=truth.priors), truth) + 0.003


def test_cells_that_the_oracle_lacks_are_asked_once():
    gaps = np.random.default_rng(0).random((40, 30)) < 0.3
    truth = named_table(np.where(gaps, -1, TRUTH.answers[:40, :30]))
    table, sizes = build_from(truth, 10**9)
    assert sum(sizes) == truth.answers.size and (table.answers == truth.answers).all()


@pytest.mark.parametrize("seed", range(30))
def test_odd_tables_keep_to_the_budget(seed):
    random = np.random.default_rng(seed)
    shape = random.choice([1, 2, 5, 9, 40], 2)
    truth = named_table(random.random(shape) < random.choice([0, 0.05, 0.5, 1]))
    budget = int(random.integers(0, 1.3 * truth.answers.size + 1))
    table, _ = build_from(truth, budget, priors=random.lognormal(0, 3, shape[0]) if seed % 2 else None)
    assert table.known_cells == min(budget, truth.answers.size)


def test_the_beta_binomial_agrees_with_scipy():
    trials, alpha, beta = np.array([0, 3, 900]), np.array([1.0, 0.04, 30]), np.array([2.0, 5, 70])
    expected = betabinom.pmf(np.arange(901), trials[:, None], alpha[:, None], beta[:, None])
    np.testing.assert_allclose(_beta_binomial(trials, alpha, beta), expected, atol=1e-10)
