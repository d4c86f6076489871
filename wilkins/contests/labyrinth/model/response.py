"""One fitted response model."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from wilkins.contests.labyrinth.instance import Instance
from wilkins.contests.labyrinth.model.receivers import Dials, Misfit, Receivers
from wilkins.contests.labyrinth.model.terms import Backward, Term
from wilkins.contests.labyrinth.model.variational import Array, Posterior


class ResponseModel:
    """Its last receiver has no readings, so draws of that one stand for a receiver never seen."""

    def __init__(self, instance: Instance, terms: Sequence[Term], rng: Generator) -> None:
        self._terms = terms
        self._receivers = Receivers(instance.probes, int(instance.readings.receivers.max()) + 2)
        self._misfit = Misfit(instance.readings, instance.contract.probes)
        groups = [self._receivers.blocks, *(term.blocks for term in terms)]
        self._sizes = list(map(len, groups))
        self.posterior = Posterior([block for group in groups for block in group], rng)

    def fit(self, steps: int, rng: Generator) -> "ResponseModel":
        self.posterior.fit(self.gradient, steps, rng)
        return self

    def draws(self, pairs: int, rng: Generator) -> tuple[Array, Dials]:
        """Worlds that the readings allow, along a first axis.

        The signal's scale and origin are arbitrary. Measuring them in each probe's usual noise from its
        usual centre lets the draws of several models be pooled.
        """
        signals, dials, _ = zip(*map(self.forward, self.posterior.draws(pairs, rng)), strict=True)
        centre, half_width, noise, lapse = np.stack(dials, axis=1)
        origin, unit = centre[:, -1].mean(axis=0), noise[:, -1].mean(axis=0)
        scaled = Dials((centre - origin) / unit, half_width / unit, noise / unit, lapse)
        return (np.stack(signals) - origin) / unit, scaled

    def gradient(self, weights: list[Array]) -> list[Array]:
        signal, dials, (dials_backward, *backwards) = self.forward(weights)
        by_signal, by_dials = self._misfit.slopes(signal, dials)
        return dials_backward(by_dials) + [slope for backward in backwards for slope in backward(by_signal)]

    def forward(self, weights: list[Array]) -> tuple[Array, Dials, list[Backward]]:
        remaining = iter(weights)
        for_dials, *for_terms = (list(islice(remaining, size)) for size in self._sizes)
        dials, dials_backward = self._receivers(for_dials)
        parts, backwards = zip(
            *(term(own) for term, own in zip(self._terms, for_terms, strict=True)), strict=True
        )
        return sum(parts[1:], parts[0]), dials, [dials_backward, *backwards]
