"""From past cases to hypotheses, each with a chance for every slot.

An item's typical case comes from its counts, drawn towards what is usual for all items, so that a cell seen
in 3 cases is trusted less than one seen in 300. Where signs go together within an item, each past case is a
hypothesis too: a new case may resemble it. Held-out cases decide how far to go in both.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.table import YES, Table
from wilkins_solver.answerers.cases.slots import Slots
from wilkins_solver.planning.problem import Chances

STRENGTHS = (0.5, 0.2, 1.5, 4, 10)  # what is usual counts for so many cases; the first is the default
CLOSENESSES = (0.2, 0.4, 0.6, 0.8)  # the share of a new case's answers that copy a past one
LEAST_GAIN = 0.02  # nats a case, for which more closeness is worth its time
FOLDS, FEWEST_HELD, MOST_HELD = 5, 20, 1000
MOST_CHANCES = 6_000_000  # in the past cases that are hypotheses; a larger log is thinned
STRANGER_PRIORS = 0.002, 0.05  # the least and the most
TOLD_STRENGTH = 25  # how often a sign is volunteered for any item counts for so many cases of one


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """They are sorted by item. The last item is a stranger, whose one hypothesis is what is usual."""

    slots: Slots
    typical: Chances  # [item, slot]
    copied: NDArray[np.uint8]  # [hypothesis, slot]: in hundredths, from its past case
    items: NDArray[np.int64]  # [hypothesis]
    shares: NDArray[np.float64]  # [hypothesis]: of its item

    @cached_property
    def chances(self) -> Chances:
        """[hypothesis, slot]"""
        copied = np.divide(self.copied, 100, dtype=np.float32)
        return self.typical[self.items] * (1 - self.slots.totals(copied)) + copied


def fit_hypotheses(slots: Slots, items: NDArray[np.int64], count: int) -> Hypotheses:
    """`items` has each case's item, of `count`."""
    order = np.argsort(items, kind="stable")
    folds = []
    for fold in range(min(FOLDS, ceil(FOLDS * MOST_HELD / len(items)))):
        held, kept = order[fold::FOLDS], np.delete(order, slice(fold, None, FOLDS))
        held = held[np.isin(items[held], items[kept])]
        folds.append((_Counts(slots, items, kept, count), held[:: ceil((len(held) + 1) / MOST_HELD)]))
    tried = sum(len(held) for _, held in folds)

    def merit(strength: float, closeness: float) -> float:
        each = (_foretold(counts.hypotheses(strength, closeness), items, held) for counts, held in folds)
        return sum(each) / tried

    strength, closeness = STRENGTHS[0], 0.0
    if tried >= FEWEST_HELD:
        best, strength = max((merit(each, 0), each) for each in STRENGTHS)
        for closer in CLOSENESSES:
            if (found := merit(strength, closer)) < best + LEAST_GAIN:
                break
            best, closeness = found, closer
    return _Counts(slots, items, order, count).hypotheses(strength, closeness)


def item_priors(table: Table, cases: Cases) -> NDArray[np.float64]:
    """With the stranger's last. It is as likely as an item that was seen once (Good and Turing)."""
    stranger = np.clip(np.count_nonzero(np.bincount(cases.items) == 1) / len(cases), *STRANGER_PRIORS)
    priors = np.ones(len(table.items)) if table.priors is None else table.priors
    return np.append((1 - stranger) * priors / priors.sum(), stranger)


def told_rates(slots: Slots, cases: Cases, count: int) -> Chances | None:
    """[item or stranger, plain question]: the chance that a yes is volunteered, by one who volunteers any."""
    shown = cases.answers[:, slots.plain] == YES
    told = shown & cases.told[:, slots.plain]
    if not (tellers := np.flatnonzero(told.any(axis=1))).size:
        return None
    told_sums, shown_sums = (
        _by_item(each[tellers], cases.items[tellers], count + 1) for each in (told, shown)
    )
    usual = (told_sums.sum(0) + 2 * told_sums.sum() / shown_sums.sum()) / (shown_sums.sum(0) + 2)
    return ((told_sums + TOLD_STRENGTH * usual) / (shown_sums + TOLD_STRENGTH)).clip(0.01, 0.95)


class _Counts:
    def __init__(self, slots: Slots, items: NDArray[np.int64], kept: NDArray[np.intp], count: int) -> None:
        self._slots, self._count = slots, count
        self._counts = _by_item(slots.blurred[kept], items[kept], count + 1)
        pooled = self._counts.sum(axis=0) + 1 / np.repeat(slots.sizes, slots.sizes).astype(np.float32)
        self._usual = pooled / slots.totals(pooled)
        self._cases = kept[:: ceil((len(kept) + 1) * len(pooled) / MOST_CHANCES)]
        self._items = items[self._cases]

    def hypotheses(self, strength: float, closeness: float) -> Hypotheses:
        counts = self._counts + np.float32(strength) * self._usual
        items = np.arange(self._count + 1)
        copied = np.zeros(counts.shape, np.uint8)  # an item's typical case copies nothing
        if closeness:
            past = np.rint(100 * closeness * self._slots.blurred[self._cases]).astype(np.uint8)
            items, copied = np.append(items, self._items), np.vstack([copied, past])
        # Equal cases become one, and nothing is left of the log's order.
        rows = sorted(Counter(zip(items.tolist(), map(bytes, copied), strict=True)).items())
        items, repeats = np.array([(item, repeats) for (item, _), repeats in rows]).T
        copied = np.array([np.frombuffer(row, np.uint8) for (_, row), _ in rows])
        shares = repeats / np.bincount(items, repeats)[items]
        return Hypotheses(self._slots, counts / self._slots.totals(counts), copied, items, shares)


def _foretold(model: Hypotheses, items: NDArray[np.int64], held: NDArray[np.intp]) -> float:
    """The log chance of the held cases' answers given their items, and of their items given their answers."""
    logs = model.slots.seen[held] @ np.log(model.chances).T + np.log(model.shares).astype(np.float32)
    by_item = np.logaddexp.reduceat(logs, np.flatnonzero(np.diff(model.items, prepend=-1)), axis=1)
    joint = by_item + np.log((np.bincount(items, minlength=by_item.shape[1]) + 0.01) / len(items))
    own = np.arange(len(held)), items[held]
    return float((by_item[own] + joint[own] - np.logaddexp.reduce(joint, axis=1)).sum())


def _by_item(values: NDArray[np.generic], items: NDArray[np.int64], count: int) -> Chances:
    order = np.argsort(items, kind="stable")
    parts = np.split(values[order], np.searchsorted(items[order], np.arange(1, count)))
    return np.array([part.sum(axis=0, dtype=np.float32) for part in parts])
