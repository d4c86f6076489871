"""Lays out all that a case can show in one row: a slot for no and for yes, for each state, and for each bin.

A character is a run of slots, of which a case fills one: a plain yes/no question, a choice or a number.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.table import NO, YES, Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.ranges import MOST_RANGES, Ranges, Reals
from wilkins_solver.answerers.states import States
from wilkins_solver.planning.problem import Chances

MOST_BINS = 24
LEAST_BLUR = 0.3  # bins


class StateSlots:
    def __init__(self, table: Table, choice: Choice, answers: NDArray[np.int8]) -> None:
        """`answers` is [case, state]."""
        self._states, self.options = States(table, choice), choice.options
        shown = (answers == YES).astype(np.float32)
        self.seen = self.blurred = shown / shown.sum(axis=1, keepdims=True).clip(1)
        self.spans = [(state, state + 1) for state in range(len(choice.options))]

    def weights(self, reply: str) -> Reals:
        """[slot]: the share of it that `reply` takes in."""
        return np.isin(np.arange(len(self.options)), self._states.places(reply)).astype(float)


class BinSlots:
    """Has the fields of `StateSlots`. Each bin holds about as many cases as the next."""

    def __init__(
        self, measure: Measure, answers: NDArray[np.int8], ranges: Reals, items: NDArray[np.int64]
    ) -> None:
        self._ranges = Ranges(measure)
        ends = np.where(np.isfinite(ranges), ranges, ranges[:, ::-1])
        is_known = np.isfinite(ends).all(axis=1)
        values = ends[is_known].mean(axis=1)
        self.edges = self._edges(values if len(values) else np.zeros(1))
        cuts = self.edges[1:-1]
        bins = np.searchsorted(cuts, values, "right")
        offered = np.linspace(0, len(cuts) + 1, min(MOST_RANGES, len(cuts) + 1) + 1).round().astype(int)
        self.options = self._ranges.options_between(self.edges[offered[1:-1]].tolist())
        self.seen = np.zeros((len(ranges), len(cuts) + 1), np.float32)
        self.seen[is_known, bins] = 1
        self.blurred = self.seen @ _blur(len(cuts) + 1, bins, items[is_known])
        # A yes/no question about the number stands for the bins in which most cases say yes to it.
        says_yes = self.seen.T @ (answers == YES) > self.seen.T @ (answers == NO)
        self.spans = [
            (int(at[0]), int(at[-1]) + 1) if len(at) else (0, 0) for at in map(np.flatnonzero, says_yes.T)
        ]

    def weights(self, reply: str) -> Reals:
        low, high = self._ranges.bounds(reply)
        outward = 0.5 if self._ranges.is_whole else 0
        shares = np.diff(self.edges.clip(low - outward, high + outward)) / np.diff(self.edges)
        if low < high and shares.any():
            return shares
        return np.eye(len(shares))[np.searchsorted(self.edges[1:-1], low, "right")]

    def _edges(self, values: Reals) -> Reals:
        middles = np.unique(values)
        if len(middles) > MOST_BINS:
            middles = np.quantile(values, (np.arange(MOST_BINS) + 0.5) / MOST_BINS, method="nearest")
        cuts = [float(f"{cut:.12g}") for cut in self._ranges.round_cuts(middles)]
        margin = 0.5 if self._ranges.is_whole else np.ptp(values) / 100 or 1
        return np.array([min(values.min(), cuts[0]) - margin, *cuts, max(values.max(), cuts[-1]) + margin])


def _blur(count: int, bins: NDArray[np.intp], items: NDArray[np.int64]) -> Chances:
    """[bin, bin]: a value also speaks for its neighbours, as widely as Silverman's rule of thumb says."""
    cases = np.bincount(items, minlength=1)
    deviations = bins - (np.bincount(items, bins, minlength=1) / cases.clip(1))[items]
    groups = max(int(np.count_nonzero(cases)), 1)
    spread = np.sqrt(deviations @ deviations / max(len(bins) - groups, 1))
    width = max(LEAST_BLUR, float(spread * max(len(bins) / groups, 1) ** -0.2))
    kernel = np.exp(-(((np.arange(count)[:, None] - np.arange(count)) / width) ** 2) / 2)
    return (kernel / kernel.sum(axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Slots:
    sizes: NDArray[np.int64]  # [character]
    spans: NDArray[np.int64]  # [yes/no question, start or end]: the slots that say yes
    plain: list[int]  # the yes/no questions that belong to no trait, which come first
    traits: dict[int, tuple[slice, StateSlots | BinSlots]]  # by question, numbered as in `Table.askable_pool`
    seen: Chances  # [case, slot]: a character's slots sum to 1, or to 0 if it is blank
    blurred: Chances  # the same, with each number spread over its neighbours

    @classmethod
    def of(cls, table: Table, cases: Cases) -> "Slots":
        grouped = {text for trait in table.traits for text in trait.questions}
        plain = [column for column, text in enumerate(table.questions) if text not in grouped]
        spans = np.zeros((len(table.questions), 2), np.int64)
        spans[plain] = 2 * np.arange(len(plain))[:, None] + [1, 2]
        traits, sizes, ranges = {}, [2] * len(plain), iter(cases.ranges.transpose(1, 0, 2))
        for question, trait in enumerate(table.traits, len(table.questions)):
            columns = [table.question_pool.index(text) for text in trait.questions]
            own: StateSlots | BinSlots = (
                StateSlots(table, trait, cases.answers[:, columns])
                if isinstance(trait, Choice)
                else BinSlots(trait, cases.answers[:, columns], next(ranges), cases.items)
            )
            start = sum(sizes)
            spans[columns] = start + np.array(own.spans)
            sizes.append(own.seen.shape[1])
            traits[question] = slice(start, sum(sizes)), own
        yes_no = (cases.answers[:, plain, None] == [NO, YES]).reshape(len(cases), -1)

        def row(parts: Sequence[Chances]) -> Chances:
            return np.hstack([yes_no, *parts], dtype=np.float32)

        seen, blurred = (
            row([getattr(own, name) for _, own in traits.values()]) for name in ("seen", "blurred")
        )
        return cls(np.array(sizes), spans, plain, traits, seen, blurred)

    def totals(self, values: Chances) -> Chances:
        """For each slot, the sum over its character."""
        starts = np.cumsum(self.sizes) - self.sizes
        return np.repeat(np.add.reduceat(values, starts, axis=-1), self.sizes, axis=-1)
