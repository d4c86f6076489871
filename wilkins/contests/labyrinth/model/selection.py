"""Choose among formulas by how well they predict families and receivers that they were not fitted on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wilkins.contests.labyrinth.instance import Instance, Readings
from wilkins.contests.labyrinth.model.forecast import NEW_RECEIVER, Forecast
from wilkins.contests.labyrinth.model.library import CORE, term_library
from wilkins.contests.labyrinth.model.response import ResponseModel

Formula = tuple[str, ...]  # names of extras in the library

FOLDS = 2
HELD_OUT_FAMILIES = 0.3
TRIAL_STEPS, FINAL_STEPS = 300, 600
COMBINATIONS = 3  # how many runners-up are tried on top of the best formula so far
ENSEMBLE = (0, 0, 1, 2)  # the ranks of the formulas that are refitted on everything and pooled
DRAW_PAIRS = 40
DOUBT_FACTORS = (1.0, 1.4, 2.0, 2.8, 4.0)


@dataclass(frozen=True)
class Fold:
    training: Instance
    new_families: Readings
    new_receiver: Readings  # of families in the training set


@dataclass(frozen=True)
class Trial:
    """A formula's log losses, in nats for each held-out reading; None where nothing could be held out."""

    formula: Formula
    loss: float
    new_families: float | None
    new_receivers: float | None
    doubt_factor: float  # how far the model understated its doubt about new families


def split_folds(instance: Instance, rng: np.random.Generator) -> list[Fold]:
    """Each fold hides some whole families and one whole receiver, never the best-read one."""
    readings = instance.readings
    family_of = instance.candidates.families[readings.candidates]
    families = rng.permutation(np.unique(family_of))
    size = min(max(1, round(HELD_OUT_FAMILIES * len(families))), len(families) - 1)
    receivers = np.argsort(-np.bincount(readings.receivers), kind="stable")[1:]
    folds = []
    for fold in range(FOLDS):
        strange = np.isin(family_of, np.roll(families, fold * size)[:size])
        drifted = np.isin(readings.receivers, np.roll(receivers, -fold)[:1])
        training = replace(instance, readings=readings.where(~strange & ~drifted))
        known = np.isin(readings.receivers, training.readings.receivers)
        renamed = replace(readings, receivers=np.where(known, readings.receivers, NEW_RECEIVER))
        folds.append(Fold(training, renamed.where(strange), renamed.where(drifted & ~strange)))
    return [fold for fold in folds if 0 < len(fold.training.readings) < len(readings)]


class Selection:
    """Forward selection: each extra alone, then the runners-up on top of the best."""

    def __init__(
        self, instance: Instance, seed: int, effort: float, advance: Callable[[int, int], None]
    ) -> None:
        self._instance, self._seed, self._effort, self._advance = instance, seed, effort, advance
        self._library = term_library(instance)
        self._folds = split_folds(instance, np.random.default_rng(seed))
        self._fits = 0

    def rank(self) -> list[Trial]:
        """Every formula that was tried, best first."""
        trials = [self._try(()), *(self._try((name,)) for name in self._library if name != CORE)]
        trials.sort(key=lambda trial: trial.loss)
        best = trials[0]
        for runner_up in trials[1 : 1 + COMBINATIONS]:
            if not (runner_up.formula and best.formula):
                break
            trials.append(self._try(best.formula + runner_up.formula))
            best = min(best, trials[-1], key=lambda trial: trial.loss)
        return sorted(trials, key=lambda trial: trial.loss)

    def refit(self, ranked: Sequence[Trial]) -> Forecast:
        formulas = [ranked[rank].formula for rank in ENSEMBLE]
        forecast = self._forecast(self._instance, formulas, FINAL_STEPS)
        self._advance(self._fits, self._fits)
        return forecast.doubting(~self._instance.familiar, ranked[0].doubt_factor)

    def _try(self, formula: Formula) -> Trial:
        fits = [(fold, self._forecast(fold.training, [formula], TRIAL_STEPS)) for fold in self._folds]

        def loss(held_out: Callable[[Fold], Readings], factor: float) -> float | None:
            parts = [
                (len(readings), forecast.doubting(~fold.training.familiar, factor).log_loss(readings))
                for fold, forecast in fits
                if len(readings := held_out(fold))
            ]
            return (
                sum(size * part for size, part in parts) / sum(size for size, _ in parts) if parts else None
            )

        factor = min(DOUBT_FACTORS, key=lambda factor: loss(lambda fold: fold.new_families, factor) or 0)
        families, receivers = (
            loss(lambda fold: fold.new_families, factor),
            loss(lambda fold: fold.new_receiver, 1),
        )
        return Trial(formula, (families or 0) + (receivers or 0), families, receivers, factor)

    def _forecast(self, instance: Instance, formulas: Sequence[Formula], steps: int) -> Forecast:
        draws = []
        for member, formula in enumerate(formulas):
            rng = np.random.default_rng([self._seed, member])
            terms = [term for name in (CORE, *formula) for term in self._library[name]]
            model = ResponseModel(instance, terms, rng).fit(max(10, round(steps * self._effort)), rng)
            draws.append(model.draws(DRAW_PAIRS, rng))
            self._fits += 1
            self._advance(self._fits, len(self._folds) * (len(self._library) + COMBINATIONS) + len(ENSEMBLE))
        return Forecast.pooling(draws, instance.probes.channels)
