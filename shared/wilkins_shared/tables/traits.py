"""What a table holds for people, beyond its yes/no cells: choices, numbers, help, pictures and links.

A trait is one question that stands for several of the table's yes/no questions. Whoever cannot offer
options, such as an oracle, plays with those instead.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput

NOT_APPLICABLE = "not applicable"
NO_NUMBER = np.nan, -np.inf  # the range of an item that has nothing to measure

_BARE_CODE = re.compile(r"[A-Za-z]?\d*")


@dataclass(frozen=True, eq=False, kw_only=True)
class Trait:
    heading: str  # of its column
    text: str  # what is asked: the sheet's own wording, or else the heading
    questions: tuple[str, ...]  # the yes/no questions that it stands for, whose cost is its own
    after: str | None = None  # the text of a question that must be asked first
    unless: tuple[str, ...] = ()  # the options of that question under which this one does not apply


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Trait):
    """A column of states. Each has a yes/no question, whose cells say which items can show it."""

    states: tuple[str, ...]  # as the cells spell them
    options: tuple[str, ...]  # what each is called: the sheet's own wording, or else the state

    def __post_init__(self) -> None:
        if not 0 < len(self.questions) == len(self.states) == len(self.options):
            raise InvalidInput(f"Each state of {self.text!r} needs one question and one label.")

    @property
    def is_coded(self) -> bool:
        """Whether its options are bare letters or numbers, which mean nothing to a player."""
        return all(map(_BARE_CODE.fullmatch, self.options))


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Trait):
    """A column of numbers or ranges."""

    low: NDArray[np.float64]  # [item]: NaN where unknown; either end may be infinite
    high: NDArray[np.float64]  # [item]: equal to `low` for a single number
    unit: str = ""

    def __post_init__(self) -> None:
        is_unknown = np.isnan(self.low)
        if self.low.shape != self.high.shape or not (is_unknown | (self.low <= self.high)).all():
            raise InvalidInput(f"Each range of {self.text!r} must run from low to high.")
        if not (np.isfinite(self.low) | np.isfinite(self.high) | is_unknown).all() or is_unknown.all():
            raise InvalidInput(f"{self.text!r} needs numbers.")

    @property
    def is_signed(self) -> bool:
        """Whether a value can be below 0: some item's is, or it is in degrees."""
        ends = np.array([self.low, self.high])
        return "°" in self.unit or bool((ends[np.isfinite(ends)] < 0).any())

    @property
    def is_inapplicable(self) -> NDArray[np.bool_]:
        """[item]: its range is `NO_NUMBER`, which no answer fits, whereas any answer fits an unknown one."""
        return np.isneginf(self.high)


@dataclass(frozen=True)
class Notes:
    """What is shown beside an item or a question, and never asked."""

    help: dict[str, str] = field(default_factory=dict)  # by the text of a question or a trait
    pictures: dict[str, str] = field(default_factory=dict)  # by item: a path within the table's folder
    links: dict[str, str] = field(default_factory=dict)  # by item: an http or https URL
    second_names: dict[str, str] = field(default_factory=dict)  # by item, such as its name in Latin
    descriptions: dict[str, str] = field(default_factory=dict)  # by item, such as a remedy
    state_pictures: dict[str, str] = field(default_factory=dict)  # by a state's yes/no question: a path


def select_traits(
    traits: Sequence[Choice | Measure], rows: Sequence[int], questions: Sequence[str]
) -> tuple[Choice | Measure, ...]:
    """The traits of a part of a table: those with all of their questions, and some number, in it."""
    kept, selected = set(questions), list[Choice | Measure]()
    for trait in (trait for trait in traits if kept.issuperset(trait.questions)):
        if isinstance(trait, Choice):
            selected.append(trait)
        elif not np.isnan(trait.low[rows]).all():
            selected.append(replace(trait, low=trait.low[rows], high=trait.high[rows]))
    return tuple(selected)
