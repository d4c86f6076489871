"""One Labyrinth as arrays: its rules, what is known of it, and cases to play."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins.contests.labyrinth.contract import Contract

UNREAD = -1

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Candidates:
    families: Ints  # [candidate]
    features: Floats  # [candidate, feature]


@dataclass(frozen=True)
class Probes:
    costs: Ints  # [probe]
    channels: Ints  # [probe]
    features: Floats  # [probe, feature]


@dataclass(frozen=True)
class Readings:
    """Labelled readings, one for each position in the four arrays."""

    receivers: Ints
    candidates: Ints
    probes: Ints
    colours: Ints

    def __len__(self) -> int:
        return len(self.colours)

    def where(self, chosen: NDArray[np.bool_]) -> "Readings":
        return Readings(*(column[chosen] for column in vars(self).values()))

    def __add__(self, other: "Readings") -> "Readings":
        return Readings(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Cases:
    targets: Ints  # [case]
    colours: Ints  # [case, probe], UNREAD where the file has none
    splits: list[str]  # [case]

    def readings(self, receivers: Ints) -> Readings:
        """Every reading of every case, given the receiver of each case."""
        cases, probes = np.nonzero(self.colours != UNREAD)
        return Readings(receivers[cases], self.targets[cases], probes, self.colours[cases, probes])


@dataclass(frozen=True)
class Instance:
    """All that a plan may learn from. Families, channels and receivers are numbered from 0."""

    contract: Contract
    candidates: Candidates
    probes: Probes
    readings: Readings

    @property
    def familiar(self) -> NDArray[np.bool_]:
        """[candidate]: whether its family has any reading."""
        return np.isin(self.candidates.families, self.candidates.families[self.readings.candidates])
