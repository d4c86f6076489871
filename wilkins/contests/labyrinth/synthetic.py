"""A synthetic Labyrinth with the contest's shape, and the truth behind it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wilkins.contests.labyrinth.contract import Contract
from wilkins.contests.labyrinth.instance import (
    Candidates,
    Cases,
    Floats,
    Ints,
    Probes,
    Readings,
)
from wilkins.contests.labyrinth.physics import PHYSICS
from wilkins_shared.errors import InvalidInput

FAMILIES, UNSEEN_FAMILIES, CHANNELS, RECEIVERS = 12, 2, 6, 4
NOISE_BY_COST = np.array([0.5, 0.35, 0.25])
BOUNDARIES = np.array([-0.43, 0.43])  # the thirds of a standard normal
FAMILIAR_DRIFT, UNSEEN_DRIFT, FAMILY_BIAS = 0.2, 0.25, 0.15
DEV_CASES = 72


@dataclass(frozen=True)
class World:
    contract: Contract
    candidates: Candidates
    probes: Probes
    signal: Floats  # [candidate, probe]
    boundaries: Floats  # [receiver, channel, 2]; receiver 0 is the nominal one

    @property
    def familiar(self) -> Ints:
        return np.flatnonzero(self.candidates.families < FAMILIES - UNSEEN_FAMILIES)

    def read(self, rng: Generator, targets: Ints, boundaries: Floats) -> Ints:
        """[case, probe]: the colours for these targets, given each case's [channel, 2] boundaries."""
        noise = NOISE_BY_COST[self.probes.costs - 1] * rng.normal(size=self.signal[targets].shape)
        return ((self.signal[targets] + noise)[..., None] > boundaries[:, self.probes.channels]).sum(axis=2)

    def calibration(self, rng: Generator) -> Readings:
        """Each receiver reads each familiar candidate with a twelfth of the probes."""
        receivers = np.repeat(np.arange(RECEIVERS), len(self.familiar))
        targets = np.tile(self.familiar, RECEIVERS)
        colours = self.read(rng, targets, self.boundaries[receivers])
        rows, probes = np.nonzero(rng.random(colours.shape).argsort(axis=1) < self.contract.probes / 12)
        return Readings(receivers[rows], targets[rows], probes, colours[rows, probes])

    def dev_cases(self, rng: Generator) -> tuple[Cases, Ints]:
        """Familiar targets and their receivers, half of which are the nominal one."""
        targets = rng.choice(self.familiar, DEV_CASES)
        receivers = np.arange(DEV_CASES) % 2 * rng.integers(1, RECEIVERS, DEV_CASES)
        colours = self.read(rng, targets, self.boundaries[receivers])
        return Cases(targets, colours, ["dev"] * DEV_CASES), receivers

    def final_cases(self, rng: Generator, each: int) -> Cases:
        """Unseen families on familiar receivers, then familiar targets under fresh drift."""
        strangers = np.setdiff1d(np.arange(self.contract.candidates), self.familiar)
        targets = np.concatenate([rng.choice(strangers, each), rng.choice(self.familiar, each)])
        known = self.boundaries[rng.integers(RECEIVERS, size=each)]
        colours = self.read(rng, targets, np.concatenate([known, _drifted(rng, each, UNSEEN_DRIFT)]))
        return Cases(targets, colours, ["unseen-family"] * each + ["unseen-drift"] * each)


def make_world(rng: Generator, physics: str, contract: Contract) -> World:
    if physics not in PHYSICS:
        raise InvalidInput(f"There is no physics named {physics!r}. Choose from {', '.join(PHYSICS)}.")
    families = np.arange(contract.candidates) * FAMILIES // contract.candidates
    features = 0.7 * (rng.normal(size=(FAMILIES, 10))[families] + rng.normal(size=(contract.candidates, 10)))
    probes = Probes(
        costs=rng.choice([1, 2, 3], size=contract.probes, p=[0.45, 0.35, 0.2]),
        channels=rng.permutation(contract.probes) % CHANNELS,
        features=rng.normal(size=(contract.probes, 8)).round(4),
    )
    candidates = Candidates(families, features.round(4))
    signal = PHYSICS[physics](rng, candidates.features, probes.features, probes.channels)
    signal += FAMILY_BIAS * rng.normal(size=(FAMILIES, CHANNELS))[families][:, probes.channels]
    boundaries = _drifted(rng, RECEIVERS, FAMILIAR_DRIFT)
    boundaries[0] = BOUNDARIES
    return World(contract, candidates, probes, signal, boundaries)


def _drifted(rng: Generator, receivers: int, drift: float) -> Floats:
    shift, stretch = drift * rng.normal(size=(2, receivers, CHANNELS, 1))
    return shift + BOUNDARIES * np.exp(stretch * 0.7)
