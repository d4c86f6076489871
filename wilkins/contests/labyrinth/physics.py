"""Formulas for synthetic signals. They differ in kind, so that a model cannot pass by assuming one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from wilkins.contests.labyrinth.instance import Floats, Ints

# Each takes candidate features, probe features and probe channels, and returns [candidate, probe].
Physics = Callable[[Generator, Floats, Floats, Ints], Floats]


def bilinear(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    return _unit(candidates @ rng.normal(size=(candidates.shape[1], probes.shape[1])) @ probes.T)


def gated(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    """Each channel saturates along its own direction, with a strength that a probe feature sets."""
    gates = np.tanh(1.5 * _project(rng, candidates, channels.max() + 1))[:, channels]
    strength = probes[:, rng.integers(probes.shape[1])]
    return _unit(bilinear(rng, candidates, probes, channels) + 0.5 * _unit(gates * strength))


def distance(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    """A probe measures how far away the candidate is, in a space that each channel stretches."""
    stretch = rng.uniform(0.3, 1.7, size=(channels.max() + 1, 6))[channels]
    gaps = _project(rng, candidates, 6)[:, None] - _project(rng, probes, 6)
    lengths = np.linalg.norm(gaps * stretch, axis=2)
    return _unit(lengths.mean(axis=0) - lengths)


def waves(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    """Plane waves across both feature spaces."""
    phases = 1.5 * _project(rng, candidates, 5)[:, None] + 1.2 * _project(rng, probes, 5)
    ripples = _unit(np.sin(phases + rng.uniform(0, 2 * np.pi, size=5)).sum(axis=2))
    return _unit(ripples + 0.7 * bilinear(rng, candidates, probes, channels))


def network(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    """A random ReLU network of both feature vectors."""
    hidden = np.maximum(_project(rng, candidates, 16)[:, None] + _project(rng, probes, 16), 0)
    signal = hidden @ rng.choice([-1.0, 1.0], size=16)
    return _unit(signal - signal.mean(axis=0) - 0.7 * signal.mean(axis=1, keepdims=True))


def pairs(rng: Generator, candidates: Floats, probes: Floats, channels: Ints) -> Floats:
    """A few curved effects, each of one candidate feature with one probe feature."""
    signal = 0.8 * bilinear(rng, candidates, probes, channels)
    for _ in range(3):
        mine = candidates[:, rng.integers(candidates.shape[1], size=3), None]
        its = probes[:, rng.integers(probes.shape[1], size=2)]
        signal += 0.3 * _unit(np.sin(1.5 * mine[:, 0] * its[:, 0]))
        signal += 0.3 * _unit(np.abs(mine[:, 1] - its[:, 1]))
        signal += 0.3 * _unit(mine[:, 1] * mine[:, 2] * its[:, 0])
    return _unit(signal)


PHYSICS: dict[str, Physics] = {
    formula.__name__: formula for formula in (gated, bilinear, distance, waves, network, pairs)
}


def _project(rng: Generator, features: Floats, directions: int) -> Floats:
    return features @ rng.normal(size=(features.shape[1], directions)) / np.sqrt(features.shape[1])


def _unit(signal: Floats) -> Floats:
    return (signal - signal.mean()) / signal.std()
