"""Cases drawn from a forecast, on which a finished strategy's score is estimated."""

import numpy as np
from numpy.random import Generator

from wilkins.contests.labyrinth.instance import Cases, Floats, Instance
from wilkins.contests.labyrinth.model.forecast import NEW_RECEIVER, Forecast

CASES = 20_000


def rehearsal_cases(instance: Instance, forecast: Forecast, prior: Floats, rng: Generator) -> Cases:
    """Each has a receiver of its own, and its own draw of all that the model is unsure of."""
    targets, channels = rng.choice(len(prior), CASES, p=prior), instance.probes.channels
    shifts, stretches = rng.standard_normal((2, CASES, channels.max() + 1), np.float32)[..., channels]
    signal = (
        forecast.signal[targets]
        + shifts * np.sqrt(forecast.shared_doubt + forecast.drift[NEW_RECEIVER])[targets]
    )
    dials = forecast.dials.at(NEW_RECEIVER).blurred((forecast.doubt - forecast.shared_doubt)[targets])
    widths = dials.half_width * np.exp(stretches * np.sqrt(forecast.stretch[NEW_RECEIVER]) / dials.half_width)
    bounds = dials._replace(half_width=widths).chances(signal).cumsum(axis=2)[..., :-1]
    colours = (rng.random((*signal.shape, 1)) > bounds).sum(axis=2)
    return Cases(
        targets, colours, np.where(instance.familiar[targets], "unseen-drift", "unseen-family").tolist()
    )
