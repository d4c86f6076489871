"""The Labyrinth as a planning problem whose hypotheses are candidates × receivers."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import hadamard

from wilkins.contests.labyrinth.contract import SCORE_PER_COST
from wilkins.contests.labyrinth.instance import Floats, Instance
from wilkins.contests.labyrinth.model.forecast import NEW_RECEIVER, Forecast
from wilkins.contests.labyrinth.model.variational import Array
from wilkins_solver.planning.problem import Problem

RECEIVERS = 4  # a power of two
SHIFTED_SHARE = 0.5  # so few receivers tie some channels together, so the rest of the variance stays as noise


def target_prior(instance: Instance, unseen_share: float) -> Floats:
    """[candidate]: `unseen_share` goes to the families with no readings, if there are any."""
    familiar = instance.familiar
    if familiar.all():
        return np.full(len(familiar), 1 / len(familiar))
    return np.where(familiar, (1 - unseen_share) / familiar.sum(), unseen_share / (~familiar).sum())


def drifting_likelihood(instance: Instance, forecast: Forecast, rng: Generator) -> Array:
    """[candidate, receiver, probe, colour] for some made-up receivers.

    Drift, and doubt about a candidate's level on a channel, move all of that channel's readings together.
    The receivers shift each channel up or down by the columns of a Hadamard matrix, so the shifts balance.
    """
    candidates, channels = instance.contract.candidates, instance.probes.channels
    drift, stretch = forecast.drift[NEW_RECEIVER], forecast.stretch[NEW_RECEIVER]
    shifted = SHIFTED_SHARE * (forecast.shared_doubt + drift)
    columns = 1 + np.tile(np.arange(channels.max() + 1) % (RECEIVERS - 1), (candidates, 1))
    signs = hadamard(RECEIVERS)[:, rng.permuted(columns, axis=1)] * rng.choice([-1, 1], size=columns.shape)
    dials = forecast.dials.at(NEW_RECEIVER).blurred(forecast.doubt + drift + stretch - shifted)
    return dials.chances(forecast.signal + signs[..., channels] * np.sqrt(shifted)).swapaxes(0, 1)


def labyrinth_problem(instance: Instance, likelihood: Array, prior: Floats) -> Problem:
    """`likelihood` is [candidate, receiver, probe, colour]."""
    contract, receivers = instance.contract, likelihood.shape[1]
    return Problem(
        likelihood.reshape(-1, *likelihood.shape[2:]),
        np.repeat(prior, receivers),
        instance.probes.costs.astype(np.float64),
        guess_cost=contract.guess_cost,
        budget=contract.budget,
        move_cost=SCORE_PER_COST,
        owners=np.repeat(np.arange(contract.candidates), receivers),
    )
