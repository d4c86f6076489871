"""The problem of a table with past cases. Yes/no questions have the outcomes of `ANSWERS`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.cases.counting import fit_hypotheses, item_priors, told_rates
from wilkins_solver.answerers.cases.slots import Slots
from wilkins_solver.answerers.choices import Options, fewer_outcomes
from wilkins_solver.planning.problem import NO_ITEM, TINY, Chances, Problem

CASE_SLIP = 0.005  # the log holds its own players' slips already
WILD_SLIPS = 0.1  # the share of slips that give any answer, however rare it is
IF_YES = np.array([0, 0.01, 0, 0.03, 0.96], np.float32)  # so a "probably" is a yes three times in four
IF_NO = IF_YES[::-1]


class PastCases:
    def __init__(self, table: Table, cases: Cases, slip: float) -> None:
        self.slots = slots = Slots.of(table, cases)
        self.hypotheses = model = fit_hypotheses(slots, cases.items, len(table.items))
        self.prior = item_priors(table, cases)[model.items] * model.shares
        self.told_rates = told_rates(slots, cases, len(table.items))
        self.slipped = (1 - WILD_SLIPS) * model.typical[-1] + WILD_SLIPS / np.repeat(slots.sizes, slots.sizes)
        self._chances = (1 - slip) * model.chances + (slip * self.slipped).astype(np.float32)
        self._untold, self._silence = self._without_the_told()
        self._costs = np.array([table.cost_of("ask", text) for text in table.askable_pool.names])
        self._owners = np.where(model.items < len(table.items), model.items, NO_ITEM)
        self._runs = [slice(*ends) for ends in pairwise(np.flatnonzero(np.diff(model.items, prepend=-1)))]
        self.options: Options = {question: own.options for question, (_, own) in slots.traits.items()}
        self._offered = {question: self._weights(question, each) for question, each in self.options.items()}

    def problem(self, replies: Mapping[int, str], told: Collection[int], *, choices: bool) -> Problem:
        """`replies` are those to traits, as for `Choices.problem`. The player opened by naming `told`."""
        chances, prior = self._chances, self.prior
        signs = [place for place, question in enumerate(self.slots.plain) if question in told]
        if signs and self.told_rates is not None:
            rates = self.told_rates[:, signs].astype(float)
            logs = self._silence + np.log(rates / (1 - rates)).sum(axis=1)[self.hypotheses.items]
            chances, prior = self._untold, prior * np.exp(logs - logs.max())
        traits = []
        for question, (run, _) in self.slots.traits.items() if choices else ():
            weights = self._offered[question]
            if question in replies or weights.shape[1] < 2:
                weights = (
                    self._weights(question, (replies[question],))
                    if question in replies
                    else weights * np.float32(0.5)
                )
                weights = np.hstack([1 - weights, weights])
            traits.append((run, fewer_outcomes(weights)))
        counts = [len(IF_YES)] * len(self.slots.spans) + [weights.shape[1] for _, weights in traits]
        likelihood = CaseLikelihood(chances, self._runs, self.slots.spans, traits)
        return Problem(
            likelihood,
            prior,
            self._costs[: len(counts)],
            owners=self._owners,
            outcome_counts=np.array(counts),
        )

    def option_chances(self, question: int, belief: NDArray[np.float64]) -> Chances:
        """[item, option] of a trait."""
        run, _ = self.slots.traits[question]
        return _means(self._chances[:, run], self._runs, belief) @ self._offered[question]

    def _weights(self, question: int, replies: tuple[str, ...]) -> Chances:
        """[slot of the trait, reply]"""
        _, own = self.slots.traits[question]
        return np.array([own.weights(reply) for reply in replies], np.float32).T

    def _without_the_told(self) -> tuple[Chances, NDArray[np.float64]]:
        """The chances of signs that were not volunteered, and the log chance that none is."""
        if self.told_rates is None:
            return self._chances, np.zeros(len(self.prior))
        untold, end = self._chances.copy(), 2 * len(self.slots.plain)
        told = untold[:, 1:end:2] * self.told_rates[self.hypotheses.items]
        untold[:, 1:end:2] -= told
        untold[:, :end] /= np.repeat(1 - told, 2, axis=1)
        return untold, np.log1p(-told).sum(axis=1, dtype=float)


@dataclass(frozen=True)
class CaseLikelihood:
    chances: Chances  # [hypothesis, slot]
    runs: list[slice]  # [item]: its hypotheses
    spans: NDArray[np.int64]  # see `Slots`
    traits: list[tuple[slice, Chances]]  # its slots, and [slot, outcome]

    @property
    def shape(self) -> tuple[int, int, int]:
        widest = max([len(IF_YES), *(weights.shape[1] for _, weights in self.traits)])
        return len(self.chances), len(self.spans) + len(self.traits), widest

    def column(self, question: int) -> Chances:
        if question < len(self.spans):
            return _graded(self.chances[:, slice(*self.spans[question])].sum(axis=1)).T
        run, weights = self.traits[question - len(self.spans)]
        return (self.chances[:, run] @ weights).T

    def item_rows(self, items: NDArray[np.intp], belief: NDArray[np.float64]) -> Chances:
        means = _means(self.chances, [self.runs[item] for item in items], belief)
        below = np.pad(means.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))
        yes = (below[:, self.spans[:, 1]] - below[:, self.spans[:, 0]]).astype(np.float32)
        rows = np.zeros((len(items), *self.shape[1:]), np.float32)
        rows[:, : len(self.spans), : len(IF_YES)] = _graded(yes)
        for question, (run, weights) in enumerate(self.traits, len(self.spans)):
            rows[:, question, : weights.shape[1]] = means[:, run] @ weights
        return rows


def _graded(yes: Chances) -> Chances:
    return IF_NO + yes.clip(0, 1)[..., None] * (IF_YES - IF_NO)


def _means(chances: Chances, runs: list[slice], belief: NDArray[np.float64]) -> Chances:
    """[run, slot]: the mean of its hypotheses, as they are believed."""
    weights = np.maximum(belief, TINY)
    return np.array([(weights[run] / weights[run].sum()).astype(np.float32) @ chances[run] for run in runs])
