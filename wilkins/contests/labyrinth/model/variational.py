"""Mean-field variational Bayes (Blundell et al. 2015), learning each block's prior as it goes.

The learnt priors are automatic relevance determination (Neal 1996): a term, a feature or a hidden unit
that the readings do not need shrinks to nothing, so one model can offer many formulas at once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]  # float32, which NumPy's annotations lose track of in arithmetic
Gradient = Callable[[list[Array]], list[Array]]

MEAN_RATE, SPREAD_RATE = 0.3, 0.06
WARM_UP = 0.25  # the share of steps in which hidden units may find their signal before any is pruned
PRIOR_EVERY = 4


@dataclass(frozen=True)
class Block:
    """An array of weights with a zero-mean normal prior."""

    shape: tuple[int, ...]
    scale: float  # the prior's standard deviation to begin with
    # The prior variance is a product of learnt factors, each varying along one of these sets of axes.
    # The default is one factor for the whole block; with none, the prior is fixed.
    factors: tuple[tuple[int, ...], ...] = ((),)
    start: float = 0.0  # the spread of the first means, as a share of the scale


class Posterior:
    """Independent normals over the weights of some blocks, kept in flat arrays."""

    def __init__(self, blocks: Sequence[Block], rng: Generator) -> None:
        self.blocks = blocks
        sizes = [int(np.prod(block.shape)) for block in blocks]
        self._ends = np.cumsum(sizes).tolist()
        scales = np.repeat([block.scale for block in blocks], sizes).astype(np.float32)
        starts = np.repeat([block.start for block in blocks], sizes).astype(np.float32)
        self.mean = scales * starts * self._noise(rng)
        self.spread = 0.1 * scales
        self.prior_variance = scales**2

    def split(self, flat: Array) -> list[Array]:
        """Views of `flat`, one for each block."""
        spans = zip(self.blocks, [0, *self._ends], self._ends, strict=False)
        return [flat[start:end].reshape(block.shape) for block, start, end in spans]

    def draws(self, pairs: int, rng: Generator) -> Iterator[list[Array]]:
        """In mirrored pairs, so that their mean is exact."""
        for _ in range(pairs):
            offset = self.spread * self._noise(rng)
            yield self.split(self.mean + offset)
            yield self.split(self.mean - offset)

    def fit(self, gradient: Gradient, steps: int, rng: Generator) -> None:
        """`gradient` maps weights to the slope of the readings' negative log likelihood."""
        means, spreads = _Adam(len(self.mean)), _Adam(len(self.mean))
        for step in range(steps):
            # Mirrored pairs of draws cancel much of each other's noise.
            if step % 2 == 0:
                noise = self._noise(rng)
            noise = -noise
            offset = self.spread * noise
            slope = np.concatenate([part.ravel() for part in gradient(self.split(self.mean + offset))])
            pace = min(1.0, 2.5 * (1 - step / steps))
            reach = np.sqrt(self.spread * np.sqrt(self.prior_variance))
            self.mean -= pace * MEAN_RATE * reach * means.direction(slope + self.mean / self.prior_variance)
            widening = spreads.direction(slope * offset + self.spread**2 / self.prior_variance - 1)
            self.spread *= np.exp(-pace * SPREAD_RATE * widening)
            if step > WARM_UP * steps and step % PRIOR_EVERY == 0:
                self._learn_priors()

    def _learn_priors(self) -> None:
        """One EM step for each factor: rescale it to the mean square of the weights that it governs."""
        arrays = map(self.split, (self.mean, self.spread, self.prior_variance))
        for block, mean, spread, variance in zip(self.blocks, *arrays, strict=True):
            for axes in block.factors:
                pooled = tuple(axis for axis in range(mean.ndim) if axis not in axes)
                change = ((mean**2 + spread**2) / variance).mean(axis=pooled, keepdims=True)
                variance *= change
        np.maximum(self.prior_variance, 1e-10, out=self.prior_variance)

    def _noise(self, rng: Generator) -> Array:
        return rng.standard_normal(self._ends[-1], dtype=np.float32)


class _Adam:
    """Kingma and Ba 2015."""

    def __init__(self, size: int) -> None:
        self._momentum = np.zeros(size, np.float32)
        self._power = np.zeros(size, np.float32)
        self._steps = 0

    def direction(self, slope: Array) -> Array:
        self._steps += 1
        self._momentum += 0.1 * (slope - self._momentum)
        self._power += max(0.02, 1 / self._steps) * (slope**2 - self._power)
        return self._momentum / (np.sqrt(self._power) + 1e-12)
