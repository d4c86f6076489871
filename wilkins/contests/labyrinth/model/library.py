"""The formulas on offer: a core that every model has, and extras that must earn their place."""

import numpy as np
from numpy.typing import ArrayLike

from wilkins.contests.labyrinth.instance import Floats, Instance, Ints
from wilkins.contests.labyrinth.model.neurons import Neurons
from wilkins.contests.labyrinth.model.terms import (
    Bends,
    Gates,
    Products,
    Term,
    Waves,
    periodic,
    saturating,
)
from wilkins.contests.labyrinth.model.variational import Array

CORE = "core"


def term_library(instance: Instance) -> dict[str, list[Term]]:
    x, p = standardised(instance.candidates.features), standardised(instance.probes.features)
    x1, p1 = with_constant(x), with_constant(p)
    family, channel = one_hot(instance.candidates.families), one_hot(instance.probes.channels)
    each_candidate, each_probe = one_hot(np.arange(len(x))), one_hot(np.arange(len(p)))
    p1_by_channel = _outer(channel, p1)
    p1_and_channel = np.hstack([p1, channel])
    everywhere = np.ones((len(p), 48), np.float32)
    return {
        CORE: [
            Products(x1, p1, 0.1, ((0,), (1,))),
            Products(x1, p1_by_channel, 0.03, ((0,), (2,))),
            Products(x1, each_probe, 0.03, ((0,),)),
            Products(family, channel, 0.1),
            Products(family, p1, 0.03, ((1,),)),
            Products(each_candidate, p1, 0.03, ((1,),)),
            Products(each_candidate, channel, 0.03),
        ],
        "channel gates": [Gates(x1, p1, np.tile(channel, 2), saturating)],
        "channel waves": [Gates(x1, p1, channel, periodic), Waves(x1, p1, np.tile(channel, 3))],
        "gates": [Gates(x1, p1_and_channel, everywhere[:, :16], saturating)],
        "waves": [Waves(x1, p1, everywhere)],
        "squares": [
            Products(_squares(x), with_constant(p1[:, :0]), 0.02),
            Products(_squares(x), channel, 0.02),
            Products(_squares(x), p, 0.01, ((0,), (1,))),
            Products(x, _squares(p), 0.01, ((0,), (1,))),
        ],
        "feature pairs": [Products(_curves(x), _curves(p), 0.015, ((0, 2), (1, 3)))],
        "channel pairs": [
            Products(_curves(x)[..., :4], _outer(channel, _curves(p)[..., :3]), 0.015, ((0, 2, 3), (1, 4)))
        ],
        "neurons": [Neurons(x1, p1_and_channel, 32)],
        "bends": [Bends(x1, p1, 2, saturating), Bends(x1, p1, 2, periodic)],
        "quirks": [Products(family, each_probe, 0.1), Products(each_candidate, each_probe, 0.1)],
    }


def one_hot(labels: Ints) -> Array:
    return _single(labels[:, None] == np.unique(labels))


def standardised(features: Floats) -> Array:
    varying = features[:, np.ptp(features, axis=0) > 0]
    return _single((varying - varying.mean(axis=0)) / varying.std(axis=0))


def with_constant(features: Array) -> Array:
    return _single(np.column_stack([features, np.ones(len(features))]))


def _outer(labels: Array, features: Array) -> Array:
    return np.einsum("rl,r...->rl...", labels, features)


def _squares(features: Array) -> Array:
    first, second = np.triu_indices(features.shape[1])
    products = features[:, first] * features[:, second]
    return products - products.mean(axis=0)


def _curves(features: Array) -> Array:
    """[row, feature, curve]: ever wigglier functions of one feature, orthogonal over the rows."""
    angles = np.pi / 2 * (1 + np.tanh(0.6 * features.T))
    cosines = np.cos(angles[..., None] * np.arange(6))
    cosines[..., 1] = features.T
    return _single(np.linalg.qr(cosines)[0].transpose(1, 0, 2) * np.sqrt(len(features)))


def _single(values: ArrayLike) -> Array:
    return np.ascontiguousarray(values, dtype=np.float32)
