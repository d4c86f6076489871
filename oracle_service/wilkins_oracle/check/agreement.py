"""Compares two ways of answering the same cells."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from wilkins_shared.cells import Cell, CellSource, Verdict

# Rounding may turn an answer whose margin is smaller than this.
FULL_PRECISION_TIE, HALF_PRECISION_TIE = 0.05, 1.0
# A faulty engine gets many answers right, so agreement on a handful proves nothing.
FEWEST_CELLS = 12


@dataclass(frozen=True)
class Agreement:
    cells: int
    answers_that_differ: int
    near_ties: int  # among those
    largest_margin_difference: float | None
    tie: float

    @classmethod
    def of(cls, these: Sequence[Verdict], those: Sequence[Verdict], dtype: str | None) -> "Agreement":
        """Over as many cells as the shorter has."""
        tie = FULL_PRECISION_TIE if dtype == "float32" else HALF_PRECISION_TIE
        pairs = list(zip(these, those, strict=False))
        differing = [(a, b) for a, b in pairs if a.yes != b.yes]
        near_ties = sum(all(v.margin is not None and abs(v.margin) < tie for v in pair) for pair in differing)
        gaps = [abs(a.margin - b.margin) for a, b in pairs if a.margin is not None and b.margin is not None]
        return cls(len(pairs), len(differing), near_ties, max(gaps, default=None), tie)

    @property
    def holds(self) -> bool:
        margins_agree = (self.largest_margin_difference or 0) < 2 * self.tie
        return margins_agree and self.answers_that_differ == self.near_ties

    def __str__(self) -> str:
        text = f"{self.cells - self.answers_that_differ} of {self.cells} answers agree"
        if self.answers_that_differ:
            text += f", and {self.near_ties} of the other {self.answers_that_differ} are near ties"
        if self.largest_margin_difference is not None:
            text += f"; margins differ by {self.largest_margin_difference:.2g} at most"
        return text


def answer_singly(source: CellSource, cells: Sequence[Cell], seconds: float) -> list[Verdict]:
    """As many of the cells as the time allows, and at least `FEWEST_CELLS`."""
    deadline, verdicts = time.monotonic() + seconds, []
    for cell in cells:
        verdicts += source.answer([cell])
        if len(verdicts) >= FEWEST_CELLS and time.monotonic() > deadline:
            break
    return verdicts
