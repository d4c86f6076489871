"""Terms that add up to the signal. Each maps weights to [candidate, probe], and carries slopes back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wilkins.contests.labyrinth.model.variational import Array, Block

Backward = Callable[[Array], list[Array]]
Curve = Callable[[Array], tuple[Array, Array]]  # values and slopes


class Term(Protocol):
    @property
    def blocks(self) -> list[Block]: ...

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]: ...


def saturating(inputs: Array) -> tuple[Array, Array]:
    values = np.tanh(inputs)
    return values, 1 - values * values


def periodic(inputs: Array) -> tuple[Array, Array]:
    return np.sin(inputs), np.cos(inputs)


@dataclass(frozen=True)
class Products:
    """A weight for each product of a fixed candidate feature and a fixed probe feature."""

    left: Array  # [candidate, ...]
    right: Array  # [probe, ...]
    scale: float
    factors: tuple[tuple[int, ...], ...] = ((),)

    @property
    def blocks(self) -> list[Block]:
        return [Block(self.left.shape[1:] + self.right.shape[1:], self.scale, self.factors)]

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]:
        left, right = self.left.reshape(len(self.left), -1), self.right.reshape(len(self.right), -1)
        signal = np.linalg.multi_dot([left, weights[0].reshape(left.shape[1], -1), right.T])
        return signal, lambda slope: [np.linalg.multi_dot([left.T, slope, right])]


@dataclass(frozen=True)
class Gates:
    """Curved projections of the candidate, each times a projection of the probe."""

    candidates: Array  # [candidate, feature]
    probes: Array  # [probe, feature]
    reach: Array  # [probe, unit]: 1 where the unit acts
    curve: Curve

    @property
    def blocks(self) -> list[Block]:
        units = self.reach.shape[1]
        return [
            Block((self.candidates.shape[1], units), 0.35, factors=(), start=0.6),
            Block((self.probes.shape[1], units), 0.1, factors=((0,), (1,))),
        ]

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]:
        gates, slopes = self.curve(self.candidates @ weights[0])
        strengths = self.probes @ weights[1] * self.reach
        return gates @ strengths.T, lambda slope: [
            self.candidates.T @ (slope @ strengths * slopes),
            self.probes.T @ (slope.T @ gates * self.reach),
        ]


@dataclass(frozen=True)
class Waves:
    """Sines of a candidate projection plus a probe projection, split by the angle-sum rule for speed."""

    candidates: Array
    probes: Array
    reach: Array

    @property
    def blocks(self) -> list[Block]:
        units = self.reach.shape[1]
        return [
            Block((self.candidates.shape[1], units), 0.45, factors=(), start=0.7),
            Block((self.probes.shape[1], units), 0.45, factors=(), start=0.7),
            Block((units,), 0.1, factors=((0,),)),
        ]

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]:
        sine, cosine = periodic(self.candidates @ weights[0])
        probe_sine, probe_cosine = (part * self.reach for part in periodic(self.probes @ weights[1]))
        heights = weights[2]

        def backward(slope: Array) -> list[Array]:
            along, across = slope @ probe_cosine, slope @ probe_sine
            turning = slope.T @ cosine * probe_cosine - slope.T @ sine * probe_sine
            return [
                self.candidates.T @ (cosine * along - sine * across) * heights,
                self.probes.T @ turning * heights,
                (sine * along + cosine * across).sum(axis=0),
            ]

        return np.hstack([sine * heights, cosine * heights]) @ np.hstack(
            [probe_cosine, probe_sine]
        ).T, backward


@dataclass(frozen=True)
class Bends:
    """Curves of whole bilinear forms."""

    candidates: Array
    probes: Array
    units: int
    curve: Curve

    @property
    def blocks(self) -> list[Block]:
        shape = (self.units, self.candidates.shape[1], self.probes.shape[1])
        return [Block(shape, 0.1, factors=((0, 1), (0, 2)), start=0.7), Block((self.units,), 0.3, ((0,),))]

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]:
        forms, heights = weights
        values, slopes = self.curve(self.candidates @ (forms @ self.probes.T))
        return np.tensordot(heights, values, 1), lambda slope: [
            self.candidates.T @ (slopes * slope) @ self.probes * heights[:, None, None],
            values.reshape(self.units, -1) @ slope.ravel(),
        ]
