from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from tests.contests.labyrinth.small import SMALL, small_dataset
from wilkins.contests.labyrinth.dataset import Dataset
from wilkins.contests.labyrinth.model.forecast import NEW_RECEIVER
from wilkins.contests.labyrinth.model.library import term_library
from wilkins.contests.labyrinth.model.neurons import ROUNDING, Neurons
from wilkins.contests.labyrinth.model.receivers import normal_cdf
from wilkins.contests.labyrinth.model.response import ResponseModel
from wilkins.contests.labyrinth.model.selection import Selection, split_folds


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    return Dataset(small_dataset(tmp_path_factory.mktemp("labyrinth"))).instance()


def test_the_quick_normal_cdf_is_close_to_the_true_one():
    values = np.linspace(-8, 8, 1001)
    np.testing.assert_allclose(normal_cdf(values)[0], ndtr(values), atol=2e-4)


def test_compiled_neurons_agree_with_plain_ones():
    rng = np.random.default_rng(0)
    x, p, left, right = (rng.standard_normal((rows, 3), np.float32) for rows in (9, 7, 4, 4))
    heights = rng.standard_normal(4, np.float32)
    size = np.abs((x @ left.T)[:, None] + p @ right.T)
    plain = (np.where(size < ROUNDING, size**2 / (2 * ROUNDING), size - ROUNDING / 2) - 1) @ heights
    np.testing.assert_allclose(Neurons(x, p, 4)([left, right, heights])[0], plain, atol=1e-4)


def test_every_gradient_matches_finite_differences(instance):
    rng, readings = np.random.default_rng(0), instance.readings
    model = ResponseModel(
        instance, [term for terms in term_library(instance).values() for term in terms], rng
    )
    weights = [0.3 * block.scale * rng.standard_normal(block.shape) for block in model.posterior.blocks]

    def loss(block, change):
        signal, dials, _ = model.forward([w + change if at == block else w for at, w in enumerate(weights)])
        own = dials.at((readings.receivers, readings.probes))
        chances = own.chances(signal[readings.candidates, readings.probes].astype(np.float64))
        return -np.log(chances[np.arange(len(readings)), readings.colours]).sum()

    for block, slope in enumerate(model.gradient(weights)):
        size = np.linalg.norm(slope)
        step = 3e-3 * slope.reshape(weights[block].shape) / size
        assert (loss(block, step) - loss(block, -step)) / 6e-3 == pytest.approx(size, rel=0.03), block


def test_folds_hide_whole_families_and_whole_receivers(instance):
    folds, families = split_folds(instance, np.random.default_rng(0)), instance.candidates.families
    assert len(folds) == 2
    for fold in folds:
        training = fold.training.readings
        assert len(training) + len(fold.new_families) + len(fold.new_receiver) == len(instance.readings)
        assert len(set(families[fold.new_families.candidates]) - set(families[training.candidates])) == 3
        assert not fold.training.familiar[fold.new_families.candidates].any()
        assert len(set(training.receivers)) == 3
        assert set(fold.new_receiver.receivers) == {NEW_RECEIVER}


def test_selection_finds_curved_physics_and_doubts_what_it_has_not_seen(tmp_path):
    instance = Dataset(small_dataset(tmp_path, "waves", replace(SMALL, candidates=120, probes=72))).instance()
    selection = Selection(instance, 0, 0.3, lambda done, total: None)
    trials = selection.rank()
    core = next(trial for trial in trials if not trial.formula)
    assert "waves" in trials[0].formula
    assert trials[0].new_families < core.new_families - 0.05
    forecast = selection.refit(trials)
    assert forecast.doubt[~instance.familiar].mean() > 1.2 * forecast.doubt[instance.familiar].mean()
    assert forecast.drift[NEW_RECEIVER].mean() > 3 * forecast.drift[0].mean()
