"""One item, one question, and what an oracle said about them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

Cell = tuple[str, str]  # item, question


class Verdict(NamedTuple):
    yes: bool
    margin: float | None = None  # first-token logit of yes less no; None if that token is no label
    parsed: bool = True  # False if the reply held neither yes nor no, which the contest counts as no


class CellSource(Protocol):
    """Anything that answers cells: an engine in this process, or the client of an oracle service."""

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        """One verdict a cell, in order. Cells of one item are quickest side by side."""
