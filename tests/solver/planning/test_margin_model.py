import numpy as np
import pytest
from scipy.stats import norm

from tests.shared.tables.synthetic import synthetic_table
from wilkins_solver.answerers.yes_no import LEAST_CHANCE, yes_no_problem
from wilkins_solver.planning.margin_model import MarginModel, _as_rate, _normal_cdf

TRUTH = synthetic_table(200, 80, seed=1)
KNOWN = np.random.default_rng(0).random(TRUTH.shape) < 0.25
ANSWERS = np.where(KNOWN, TRUTH.answers, -1).astype(np.int8)
MARGINS = np.where(KNOWN, TRUTH.margins, np.nan).astype(np.float32)


def chances(margins):
    return yes_no_problem(ANSWERS, margins).dense[..., 1]


def surprise(yes):
    return -np.log2(np.where(TRUTH.answers == 1, yes, 1 - yes))[~KNOWN].mean()


def test_other_cells_foretell_an_unknown_one_and_margins_do_it_better():
    by_column = ((ANSWERS == 1).sum(axis=0) + 0.5) / (KNOWN.sum(axis=0) + 1)
    assert surprise(chances(MARGINS)) + 0.02 < surprise(chances(None)) < surprise(by_column) - 0.02


def test_known_cells_stand_and_unknown_ones_are_never_certain():
    yes = chances(MARGINS)
    assert (yes[KNOWN] == ANSWERS[KNOWN]).all()
    assert LEAST_CHANCE <= yes[~KNOWN].min() < yes[~KNOWN].max() <= 1 - LEAST_CHANCE


def test_the_scale_of_the_margins_does_not_matter():
    np.testing.assert_allclose(chances(1000 * MARGINS), chances(MARGINS), atol=1e-3)


@pytest.mark.parametrize("odd", [0, np.nan, np.inf, 1e30])
@pytest.mark.parametrize("share", [0.05, 1])
def test_odd_margins_do_no_worse_than_none(odd, share):
    spoilt = np.random.default_rng(1).random(TRUTH.shape) < share
    assert surprise(chances(np.where(spoilt, np.float32(odd), MARGINS))) < surprise(chances(None)) + 0.005


def test_a_groups_rate_follows_its_items():
    rows = np.flatnonzero(TRUTH.answers[:, np.argmin(np.abs(TRUTH.answers.mean(axis=0) - 0.5))])
    model, unknown = MarginModel(ANSWERS, MARGINS), ~KNOWN[rows]
    actual = (TRUTH.answers[rows] * unknown).sum(axis=0) / unknown.sum(axis=0)
    own, overall = (np.abs(model.group_rates(each)[0] - actual).mean() for each in (rows, np.arange(200)))
    assert own < 0.8 * overall


def test_the_approximations_agree_with_scipy():
    deviations = np.linspace(-8, 8, 321)
    np.testing.assert_allclose(_normal_cdf(deviations), norm.cdf(deviations), atol=2e-4)
    probit, variance = np.array([0, -1, 1.5, -1]), np.array([1, 0.05, 0.3, 0.5])
    rates = norm.cdf(probit + np.sqrt(variance) * norm.ppf(np.linspace(0, 1, 20001)[1:-1, None]))
    rate, sureness = _as_rate(probit, variance)
    np.testing.assert_allclose(rate, rates.mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(rate * (1 - rate) / (sureness + 1), rates.var(axis=0), rtol=0.05)
