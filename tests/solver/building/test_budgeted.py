from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import betabinom

from tests.shared.tables.synthetic import build_from, named_table, synthetic_table
from wilkins import LocalOracle, build_table
from wilkins_solver.building.pace import Pace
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
    smaller, _ = build_from(TRUTH, 14 * ITEMS)
    assert score(smaller) > score(built) - 0.005
    assert score(built, noise=0.02) > score(smaller, noise=0.02) + 0.01


def mostly_no(seed):
    """Like a small model's table: 6% yes, and questions whose mean margins lie far apart."""
    random = np.random.default_rng(seed)
    margins = synthetic_table(160, 128, seed).margins
    return named_table(margins=(margins - margins.mean(axis=0)) / 5 + random.normal(-2.8, 1.5, 128))


def test_margins_find_the_few_good_questions_of_a_mostly_no_table():
    gains = []
    for truth in map(mostly_no, range(3)):
        told, untold = (build_from(each, 14 * 160)[0] for each in (truth, replace(truth, margins=None)))
        assert score(told, truth) > score(truth, truth) - 0.03
        gains.append(score(told, truth) - score(untold, truth))
    assert np.mean(gains) > 0.005


def test_a_build_against_the_clock_scores_like_one_given_its_cells(monkeypatch):
    clock = SimpleNamespace(now=0)  # a second a cell
    monkeypatch.setattr("wilkins_solver.building.builder.Pace", partial(Pace, clock=lambda: clock.now))
    losses = []
    for truth in map(mostly_no, range(3)):
        clock.now = 0
        with LocalOracle(table=truth) as oracle:
            timed = build_table(
                oracle, time_limit=12 * 160, on_progress=lambda done, _: setattr(clock, "now", done)
            )
        assert timed.known_cells == 12 * 160
        losses.append(score(build_from(truth, timed.known_cells)[0], truth) - score(timed, truth))
    assert np.mean(losses) < 0.01


def test_wide_margins_are_preferred():
    widths = np.tile([0.03, 3.0], TRUTH.shape[1] // 2)
    truth = named_table(margins=(2 * TRUTH.answers - 1) * widths)
    table, _ = build_from(truth, 22 * ITEMS)
    assert np.count_nonzero(table.answers[:, 1::2] >= 0) > 0.7 * table.known_cells
    assert score(table, truth, margin_noise=0.15) > score(truth, truth, margin_noise=0.15) - 0.005


def test_priors_shape_the_tree(built):
    truth = replace(TRUTH, priors=1 / np.arange(1, ITEMS + 1) ** 1.2)
    told, _ = build_from(TRUTH, 22 * ITEMS, priors=truth.priors)
    assert np.count_nonzero(told.answers[:40] >= 0) > 1.3 * np.count_nonzero(built.answers[:40] >= 0)
    assert score(told, truth) > score(truth, truth) - 0.003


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
