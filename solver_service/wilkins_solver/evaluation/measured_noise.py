"""Fits the solver's model of disagreement: a normal shift of the margin, and then a flip at random."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from wilkins_solver.answerers.assumed_noise import Noise

MAX_NOISE = 0.49
SIGNIFICANT = 2.0  # in log-likelihood: about the 5% level for one more parameter
_SUPPORTS = np.geomspace(1e-4, 100, 601)  # cells are counted in bins around these
_SPREADS = np.geomspace(1e-3, 20, 200)
_NOISES = np.append(0, np.geomspace(1e-8, MAX_NOISE, 700))


def fit_noise(support: NDArray[np.float32], differs: NDArray[np.bool_], measured: float | None) -> Noise:
    """The likeliest rates. `support` is each cell's margin in favour of its answer, NaN where it has none.

    `measured` is the spread of the margins' differences. It rests on every cell rather than on the few that
    flipped, so it is preferred unless the flips speak against it. So, after it, is a spread of 0.
    """
    bins = np.searchsorted(np.sqrt(_SUPPORTS[1:] * _SUPPORTS[:-1]), support)
    bins[np.isnan(support)] = len(_SUPPORTS)
    cells, flips = (np.bincount(each, minlength=len(_SUPPORTS) + 1) for each in (bins, bins[differs]))
    used = cells > 0
    supports, cells, flips = np.append(_SUPPORTS, np.inf)[used], cells[used], flips[used]

    def best_at(spread: float) -> tuple[float, Noise]:
        noises = _NOISES[:, None] if spread else np.array([[min(differs.mean(), MAX_NOISE)]])
        crossing = ndtr(-supports / spread) if spread else np.zeros(len(supports))
        chances = np.maximum(noises + (1 - 2 * noises) * crossing, 1e-300)
        fits = np.log(chances) @ flips + np.log1p(-chances) @ (cells - flips)
        return float(fits.max()), Noise(float(noises[fits.argmax(), 0]), spread)

    best_fit, best = max(map(best_at, _SPREADS.tolist()))
    for fit, rates in map(best_at, [0.0] if measured is None else [measured, 0.0]):
        if fit >= best_fit - SIGNIFICANT:
            return rates
    return best
