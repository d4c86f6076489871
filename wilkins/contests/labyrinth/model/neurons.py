"""A hidden layer over a candidate's and a probe's features side by side.

Its curve is a rounded absolute value, which with the linear terms makes a ReLU. The layer does not
split into a candidate's part and a probe's, so its loops are compiled.
"""

from dataclasses import dataclass

import numpy as np

from wilkins.contests.labyrinth.model.terms import Backward
from wilkins.contests.labyrinth.model.variational import Array, Block
from wilkins_solver.planning.machine_code import machine_code

ROUNDING = np.float32(0.25)
HALF, ONE = np.float32(0.5), np.float32(1)


@dataclass(frozen=True)
class Neurons:
    candidates: Array  # [candidate, feature]
    probes: Array  # [probe, feature]
    units: int

    @property
    def blocks(self) -> list[Block]:
        return [
            Block((self.units, self.candidates.shape[1]), 0.3, factors=(), start=0.7),
            Block((self.units, self.probes.shape[1]), 0.3, factors=((1,),), start=0.7),
            Block((self.units,), 0.2, factors=((0,),)),
        ]

    def __call__(self, weights: list[Array]) -> tuple[Array, Backward]:
        left, right, heights = weights[0] @ self.candidates.T, weights[1] @ self.probes.T, weights[2]

        def backward(slope: Array) -> list[Array]:
            by_left, by_right, by_height = _backward(left, right, slope)
            scale = heights[:, None]
            return [by_left @ self.candidates * scale, by_right @ self.probes * scale, by_height]

        return _forward(left, right, heights), backward


@machine_code(fastmath=True, inline="always")
def _hinge(value: np.float32) -> tuple[np.float32, np.float32]:
    slope = min(max(value * (ONE / ROUNDING), -ONE), ONE)
    return slope * (value - HALF * ROUNDING * slope) - ONE, slope


@machine_code(fastmath=True, nogil=True)
def _forward(left: Array, right: Array, heights: Array) -> Array:
    signal = np.zeros((left.shape[1], right.shape[1]), np.float32)
    for candidate in range(left.shape[1]):
        for unit in range(len(heights)):
            own, height = left[unit, candidate], heights[unit]
            for probe in range(right.shape[1]):
                signal[candidate, probe] += height * _hinge(own + right[unit, probe])[0]
    return signal


@machine_code(fastmath=True, nogil=True)
def _backward(left: Array, right: Array, slope: Array) -> tuple[Array, Array, Array]:
    by_left, by_right = np.zeros(left.shape, np.float32), np.zeros(right.shape, np.float32)
    by_height = np.zeros(len(left), np.float32)
    for unit in range(len(left)):
        for candidate in range(left.shape[1]):
            own, through, height = left[unit, candidate], np.float32(0), np.float32(0)
            for probe in range(right.shape[1]):
                value, inner = _hinge(own + right[unit, probe])
                inner *= slope[candidate, probe]
                by_right[unit, probe] += inner
                through += inner
                height += value * slope[candidate, probe]
            by_left[unit, candidate] = through
            by_height[unit] += height
    return by_left, by_right, by_height
