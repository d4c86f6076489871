"""What fitted models expect, and how unsure they are, summarised as means and variances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wilkins.contests.labyrinth.instance import Ints, Readings
from wilkins.contests.labyrinth.model.library import one_hot
from wilkins.contests.labyrinth.model.receivers import Dials
from wilkins.contests.labyrinth.model.variational import Array

NEW_RECEIVER = -1


@dataclass(frozen=True)
class Forecast:
    signal: Array  # [candidate, probe]
    doubt: Array  # [candidate, probe]: the signal's variance
    shared_doubt: Array  # [candidate, probe]: the part of `doubt` that a whole channel has in common
    dials: Dials  # [receiver, probe]
    drift: Array  # [receiver, probe]: the variance of the centre
    stretch: Array  # [receiver, probe]: the variance of the half-width

    @classmethod
    def pooling(cls, draws: Sequence[tuple[Array, Dials]], channels: Ints) -> "Forecast":
        signals = np.concatenate([signal for signal, _ in draws])
        dials = Dials(*np.concatenate([dials for _, dials in draws], axis=1))
        members = one_hot(channels)
        shared = (signals @ (members / members.sum(axis=0))).var(axis=0) @ members.T
        doubt = signals.var(axis=0)
        return cls(
            signals.mean(axis=0),
            doubt,
            np.minimum(shared, doubt),
            Dials(*np.mean(dials, axis=1)),
            dials.centre.var(axis=0),
            dials.half_width.var(axis=0),
        )

    def doubting(self, candidates: NDArray[np.bool_], factor: float) -> "Forecast":
        """The same forecast, `factor` times as unsure of these candidates."""
        scale = np.where(candidates, factor, 1).astype(np.float32)[:, None]
        return replace(self, doubt=self.doubt * scale, shared_doubt=self.shared_doubt * scale)

    def drifting(self, factor: float) -> "Forecast":
        """The same forecast, with `factor` times the variance for a new receiver."""
        scale = np.ones((len(self.drift), 1), np.float32)
        scale[NEW_RECEIVER] = factor
        return replace(self, drift=self.drift * scale, stretch=self.stretch * scale)

    def chances(self, readings: Readings) -> Array:
        """[reading, colour], with all that is unknown counted as noise."""
        cells, settings = (readings.candidates, readings.probes), (readings.receivers, readings.probes)
        unknown = self.doubt[cells] + (self.drift + self.stretch)[settings]
        return self.dials.at(settings).blurred(unknown).chances(self.signal[cells])

    def log_loss(self, readings: Readings) -> float:
        """Nats for each reading."""
        return float(-np.log(self.chances(readings)[np.arange(len(readings)), readings.colours]).mean())
