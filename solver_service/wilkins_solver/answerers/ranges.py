"""A number as a question: ranges chosen for the candidates, and how likely each is for an item.

An item's value lies evenly over its range, and is then blurred, since specimens and rulers vary.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.traits import NOT_APPLICABLE, Measure
from wilkins_solver.planning.information import shortlist

MOST_RANGES = 6
COUNTS_APART = 12  # whole numbers that lie this close together are offered one by one
BLUR_OF_RANGE, BLUR_OF_VALUE, BLUR_OF_GAP = 0.1, 0.04, 0.05  # the widest of the three counts
WEIGHED_ITEMS, TRIED_CUTS = 64, 32
USEFUL_CUT = 0.02  # nats

_NUMBER = r"-?\d{1,30}(?:\.\d{1,30})?"
_REPLY = re.compile(rf"([<>≤≥]?)=? *({_NUMBER})(?: *(?:–|-|to) *({_NUMBER}))?")

Reals = NDArray[np.float64]


class Ranges:
    """A reply is one of the options, or any number or range of the player's own."""

    def __init__(self, measure: Measure) -> None:
        self._measure = measure
        ends = np.unique([measure.low, measure.high])
        self._ends = ends = ends[np.isfinite(ends)]
        spread, gap = np.ptp(ends) or 1, np.diff(ends).min(initial=np.ptp(ends) or 1)
        self.is_whole = bool((ends % 1 == 0).all())
        self._is_count = (
            self.is_whole
            and len(ends) > 1
            and spread <= COUNTS_APART
            and not (measure.low < measure.high).any()
        )
        self._half_step = 0.5 if self.is_whole else gap / 2
        open_low = np.maximum(measure.high - spread, -np.inf if measure.is_signed else 0)
        self._low = np.where(np.isinf(measure.low), open_low, measure.low)
        self._high = np.where(np.isinf(measure.high), measure.low + spread, measure.high)
        size = np.minimum(abs(self._low + self._high) / 2, spread)
        blurs = BLUR_OF_RANGE * np.nan_to_num(measure.high - measure.low, posinf=0), BLUR_OF_VALUE * size
        self._blur = np.maximum(np.maximum(*blurs), BLUR_OF_GAP * gap)

    def options(self, chances: Reals) -> tuple[str, ...]:
        """The ranges that tell most, when the items have these `chances`."""
        if self._is_count:
            return tuple(self.words(value, value) for value in self._ends)
        return self.options_between(self._best_cuts(chances))

    def options_between(self, cuts: Sequence[float]) -> tuple[str, ...]:
        inward = 0.5 if self.is_whole else 0
        return tuple(
            self.words(low + inward, high - inward) for low, high in pairwise([-np.inf, *cuts, np.inf])
        )

    def spelling(self, reply: str) -> str:
        bounds = self.bounds(reply)
        if not self._measure.is_signed and any(-np.inf < end < 0 for end in bounds):
            raise InvalidInput(f"{self._measure.text!r} cannot be below 0.")
        return self.words(*bounds)

    def likelihood(self, replies: tuple[str, ...]) -> Reals:
        """[item, reply]: NaN where the item's value is unknown."""
        spans = np.array([self._span(reply) for reply in replies])
        shares = np.maximum(self._share_below(spans[:, 1]) - self._share_below(spans[:, 0]), 0)
        return np.where(self._measure.is_inapplicable[:, None], 0, shares)

    def contradicts(self, reply: str) -> NDArray[np.bool_]:
        """[item]"""
        low, high = self.bounds(reply)
        return (self._measure.high < low) | (self._measure.low > high) | self._measure.is_inapplicable

    def expected(self, item: int) -> str:
        if self._measure.is_inapplicable[item]:
            return NOT_APPLICABLE
        return self.words(self._measure.low[item], self._measure.high[item])

    def true_option(self, item: int, options: tuple[str, ...]) -> str | None:
        chances = self.likelihood(options)[item]
        return None if np.isnan(self._low[item]) else options[int(chances.argmax())]

    def bounds(self, reply: str) -> tuple[float, float]:
        unit = self._measure.unit
        found = _REPLY.fullmatch(reply.lower().removesuffix(unit.lower()).strip())
        if found is None or (found[1] and found[3]):
            form = f"a number{f' in {unit}' if unit else ''}, such as 12 or 0.5"
            raise InvalidInput(
                f"{self._measure.text!r} takes one of its options or {form}, not {reply[:80]!r}."
            )
        low, high = sorted([float(found[2]), float(found[3] or found[2])])
        if found[1] in ("<", "≤"):
            return -np.inf, high - (found[1] == "<" and self.is_whole and "=" not in reply)
        return (
            (low + (found[1] == ">" and self.is_whole and "=" not in reply), np.inf)
            if found[1]
            else (low, high)
        )

    def _span(self, reply: str) -> tuple[float, float]:
        """A single value beyond every item's counts for the nearest."""
        low, high = self.bounds(reply)
        outward = self._half_step if self.is_whole or low == high else 0
        least, most = np.nanmin(self._low), np.nanmax(self._high)
        if low == high and not least <= low <= most:
            return (most + outward, np.inf) if low > most else (-np.inf, least - outward)
        return low - outward, high + outward

    def words(self, low: float, high: float) -> str:
        first, last = (
            np.format_float_positional(end + 0.0, 12, fractional=False, trim="-") for end in (low, high)
        )
        if np.isinf(low):
            text = f"{'≤' if self.is_whole else '<'} {last}"
        else:
            text = f"≥ {first}" if np.isinf(high) else first if low == high else f"{first}–{last}"
        return f"{text} {self._measure.unit}".strip()

    def _share_below(self, cuts: Reals, items: NDArray[np.intp] | slice = slice(None)) -> Reals:
        """[item, cut]: of an even spread under logistic blur."""
        low, high, blur = (each[items, None] for each in (self._low, self._high, self._blur))
        width = np.maximum((high - low) / blur, 1e-3)
        reach = np.clip((cuts - low) / blur, -40, width + 40)
        with np.errstate(invalid="ignore"):
            return (np.logaddexp(0, reach) - np.logaddexp(0, reach - width)) / width

    def _best_cuts(self, chances: Reals) -> list[float]:
        """Adds one cut after another, each where it adds most information."""
        items, weights = shortlist(np.where(np.isnan(self._low), 0, chances + 1e-12), WEIGHED_ITEMS)
        cuts = np.concatenate(
            [[-np.inf], self.round_cuts(np.append(self._low[items], self._high[items])), [np.inf]]
        )
        below = self._share_below(cuts, items)
        between = np.maximum(below[:, None, :] - below[:, :, None], 1e-12)  # [item, from, to]
        weights = weights / weights.sum()
        told = np.tensordot(weights, between * np.log(between / np.tensordot(weights, between, 1)), 1)
        chosen = [0, len(cuts) - 1]
        while len(chosen) <= min(MOST_RANGES, len(cuts) - 1):
            gain, cut = max(
                (told[start, cut] + told[cut, end] - told[start, end], cut)
                for start, end in pairwise(chosen)
                for cut in range(start + 1, end)
            )
            if gain < USEFUL_CUT and len(chosen) > 2:
                break
            chosen = sorted([*chosen, cut])
        return cuts[chosen[1:-1]].tolist()

    def round_cuts(self, values: Reals) -> Reals:
        """A round number near the middle of each gap between the values."""
        ends = np.unique(values)
        ends = ends if len(ends) > 1 else np.append(ends, ends + 1)  # a question needs two options
        steps = 10 ** np.floor(np.log10(np.diff(ends) / 2))
        if self.is_whole:
            steps = np.maximum(steps, 1)
        cuts = np.floor((ends[1:] + ends[:-1]) / 2 / steps + 0.5) * steps - 0.5 * self.is_whole
        return np.unique(cuts[np.linspace(0, len(cuts) - 1, TRIED_CUTS).round().astype(int)])
