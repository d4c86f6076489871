"""From signal to colour: each receiver's boundaries, each probe's noise, and rare wild readings."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins.contests.labyrinth.instance import Probes, Readings
from wilkins.contests.labyrinth.model.library import one_hot
from wilkins.contests.labyrinth.model.terms import Backward, Products
from wilkins.contests.labyrinth.model.variational import Array, Block

TYPICAL = (0.0, np.log(0.43), np.log(0.4), np.log(0.003))  # what each dial is when its weights are zero
FAR = 30.0  # a boundary that no signal crosses


class Dials(NamedTuple):
    """Each is [receiver, probe], or whatever broadcasts against a signal."""

    centre: Array  # of the amber band
    half_width: Array
    noise: Array  # its standard deviation
    lapse: Array  # the chance of a colour drawn at random

    def at(self, index: Any) -> "Dials":
        return Dials(*(dial[index] for dial in self))

    def blurred(self, variance: Array) -> "Dials":
        return self._replace(noise=np.sqrt(self.noise**2 + variance))

    def chances(self, signal: Array) -> Array:
        """[..., colour]"""
        below = normal_cdf((self.centre - self.half_width - signal) / self.noise)[0]
        above = normal_cdf((signal - self.centre - self.half_width) / self.noise)[0]
        clean = np.stack([below, np.maximum(1 - below - above, 0), above], axis=-1)
        return clean + self.lapse[..., None] * (1 / 3 - clean)


def normal_cdf(values: Array) -> tuple[Array, Array]:
    """The tanh approximation and its slope: within 0.0002, and far quicker than erf."""
    squares = values * values
    curve = np.tanh(values * (0.7978846 + 0.0356774 * squares))
    return 0.5 + 0.5 * curve, (1 - curve * curve) * (0.3989423 + 0.0535161 * squares)


class Receivers:
    """Each dial is a shared setting plus departures, whose learnt prior says how far receivers drift."""

    def __init__(self, probes: Probes, count: int) -> None:
        channel, cost = one_hot(probes.channels), one_hot(probes.costs)
        each_probe, all_probes = one_hot(np.arange(len(cost))), one_hot(np.zeros_like(probes.costs))
        each, everyone = np.eye(count, dtype=np.float32), np.ones((count, 1), np.float32)
        self._terms = [
            (0, Products(everyone, channel, 0.2, factors=())),
            (0, Products(each, channel, 0.2)),
            (0, Products(each, all_probes, 0.1)),
            (1, Products(everyone, channel, 0.2, factors=())),
            (1, Products(everyone, each_probe, 0.05)),
            (1, Products(each, channel, 0.1)),
            (1, Products(each, all_probes, 0.1)),
            (2, Products(everyone, cost, 0.4, factors=())),
            (2, Products(everyone, channel, 0.1)),
            (2, Products(everyone, each_probe, 0.1)),
            (2, Products(each, all_probes, 0.1)),
            (3, Products(everyone, cost, 1.5, factors=())),
        ]
        self._shape = (len(TYPICAL), count, len(cost))
        self.blocks: list[Block] = [term.blocks[0] for _, term in self._terms]

    def __call__(self, weights: list[Array]) -> tuple[Dials, Backward]:
        """The dials, and a function from slopes as `Misfit.slopes` gives them to slopes of the weights."""
        raw = np.empty(self._shape, np.float32)
        raw.T[:] = TYPICAL
        backwards = []
        for (dial, term), block in zip(self._terms, weights, strict=True):
            part, backward = term([block])
            raw[dial] += part
            backwards.append((dial, backward))
        dials = Dials(raw[0], np.exp(raw[1]), np.exp(raw[2]), np.minimum(np.exp(raw[3]), 0.9))
        return dials, lambda slopes: [backward(slopes[dial])[0] for dial, backward in backwards]


class Misfit:
    """The negative log likelihood of some readings."""

    def __init__(self, readings: Readings, probes: int) -> None:
        self._cells = readings.candidates * probes + readings.probes
        self._settings = readings.receivers * probes + readings.probes
        # A colour is a band of the signal. Its two edges are so many half-widths from the centre.
        self._edges = np.array([[-FAR, -1, 1], [-1, 1, FAR]], np.float32)[:, readings.colours].copy(order="C")

    def slopes(self, signal: Array, dials: Dials) -> tuple[Array, Array]:
        """With respect to the signal, and to the centre and the logs of the other dials."""
        centre, half_width, noise, lapse = (dial.take(self._settings) for dial in dials)
        offsets = self._edges * (half_width / noise)
        edges = offsets + (centre - signal.take(self._cells)) / noise
        below, density = normal_cdf(edges)
        clean = below[1] - below[0]
        wild = lapse * (1 / 3 - clean)
        chance = clean + wild
        density *= (1 - lapse) / chance
        by_centre = (density[0] - density[1]) / noise
        by_width = density[0] * offsets[0] - density[1] * offsets[1]
        by_noise = density[1] * edges[1] - density[0] * edges[0]
        by_dial = (by_centre, by_width, by_noise, -wild / chance)
        return _sums(self._cells, -by_centre, signal), np.stack(
            [_sums(self._settings, slope, dials.centre) for slope in by_dial]
        )


def _sums(places: NDArray[np.int64], values: Array, like: Array) -> Array:
    return np.bincount(places, values, like.size).astype(np.float32).reshape(like.shape)
