"""States and numbers, each as one trait and as the yes/no questions that stand for it.

A recorded oracle's id rests on the wording and the order of these questions, so neither may change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.traits import Choice, Measure

Floats = NDArray[np.float64]

MAX_THRESHOLDS = 63
FEW_VALUES = 12
ONE_OF_SEVERAL = 0.75  # the chance of yes for each state of an item that has more than one

_OPEN_QUESTION = (
    "what|which|where|when|who|how|quel(le)?s?|combien|où|"
    "welche[rs]?|wie|¿?qué|¿?cuál|¿?cuánt[oa]s|quant[ieoa]s?"
)
_YES_NO_QUESTION = re.compile(rf"(?!({_OPEN_QUESTION})\b).*[?\uff1f]\.?|(is|does|can|has)[ _].*", re.I | re.S)
_UNIT_IN_HEADING = re.compile(
    r".+(?:[(\[] ?(?:in )?([^\s()\[\]]{1,8}) ?[)\]]|[_ ,](m|[kcm]m|[km]?g|ml|ft|lbs?|oz))"
)


@dataclass(frozen=True)
class Asked:
    """What one column asks."""

    heading: str
    questions: Sequence[str]
    chances: Floats  # [question, item]: of yes, NaN where unknown
    trait: Choice | Measure | None = None
    help: str = ""
    cost: float | None = None


def ask_choice(
    heading: str,
    states: Sequence[str],
    shown: NDArray[np.bool_],
    known: NDArray[np.bool_],
    *,
    options: Sequence[str] | None = None,
    wording: str = "",
) -> Asked:
    """`shown[state, item]` says which states each of the `known` items can show."""
    labels = tuple(options or states)
    questions = tuple(_phrase(heading, wording, label[:200]) for label in labels)
    chances = np.where(known, shown * np.where(shown.sum(axis=0) > 1, ONE_OF_SEVERAL, 1), np.nan)
    trait = Choice(
        heading=heading, text=wording or heading, questions=questions, states=tuple(states), options=labels
    )
    return Asked(heading, questions, chances, trait)


def ask_measure(heading: str, low: Floats, high: Floats, *, unit: str = "", wording: str = "") -> Asked:
    """Thresholds, and where there are only a few whole numbers, a question for each."""
    ends = np.concatenate([low, high])
    cuts = distinct = np.unique(ends[np.isfinite(ends)])
    whole, ranged = bool((distinct % 1 == 0).all()), bool((low < high).any())
    exact = distinct[:0]
    if not ranged and (len(distinct) == 1 or (whole and len(distinct) <= FEW_VALUES)):
        exact, cuts = distinct, distinct[1:-1]  # the outer thresholds are asked already
    if len(cuts) > MAX_THRESHOLDS + 1:
        shares = np.linspace(0, 1, MAX_THRESHOLDS + 1, endpoint=False)
        cuts = np.unique(np.quantile(distinct, shares, method="higher"))
    if not ranged or (len(cuts) > 1 and not np.isneginf(low).any()):
        cuts = cuts[1:]  # every item reaches the lowest
    questions = tuple(
        _number_phrase(heading, wording, bound, value, unit, whole)
        for bound, values in (("", exact), ("at least ", cuts))
        for value in values
    )
    chances = np.vstack([low == exact[:, None], chances_of_reaching(cuts[:, None], low, high)])
    if wording not in ("", heading):  # the heading is then not shown, so its unit must be
        unit = unit or unit_of(heading)
    trait = Measure(
        heading=heading, text=wording or heading, questions=questions, low=low, high=high, unit=unit
    )
    return Asked(heading, questions, np.where(np.isnan(high), np.nan, chances), trait)


def chances_of_reaching(cuts: Floats, low: Floats, high: Floats) -> Floats:
    """Within a range, the share of it that lies above the cut, but never so sure as to rule the item out."""
    with np.errstate(invalid="ignore", divide="ignore"):
        above = np.where(np.isfinite(high - low), (high - cuts) / (high - low), 0.5)
    within = above.clip(1 - ONE_OF_SEVERAL, ONE_OF_SEVERAL).round(2)
    return np.where(low >= cuts, 1, np.where(high < cuts, 0, within))


def is_yes_no_question(text: str) -> bool:
    return bool(_YES_NO_QUESTION.fullmatch(text))


def unit_of(heading: str) -> str:
    """The unit of "height (m)" or "mass_kg"."""
    return "".join(found.groups("")) if (found := _UNIT_IN_HEADING.fullmatch(heading)) else ""


def amount(value: float, unit: str = "") -> str:
    number = str(np.float32(value)) if 0 < value < 1 else f"{value:.15g}"
    return f"{unit}{number}" if unit in "$€£¥" else f"{number} {unit}"


def _number_phrase(heading: str, wording: str, bound: str, value: float, unit: str, whole: bool) -> str:
    noun = re.sub(r"^(number of|no\. of|num|how many) ", "", words(heading), flags=re.IGNORECASE)
    if wording:
        return _phrase(heading, wording, ("≥ " if bound else "") + amount(value, unit))
    if whole and not unit and re.fullmatch(r"[a-z]*[a-hj-rtv-z]s", noun, re.IGNORECASE):
        if value == 1:
            return f"is its number of {noun} {bound}1?"
        return f"does it have {bound + amount(value) if value or bound else 'no'} {noun}?"
    return _phrase(heading, wording, bound + amount(value, unit))


def _phrase(heading: str, wording: str, value: str) -> str:
    """A sheet's own wording may be in any language, so no English is put around it."""
    if wording:
        return wording.rstrip("?:\uff1f ") + f": {value}?"
    if heading.endswith("?"):
        return f"{heading.removesuffix('?')}: {value}?"
    return f"is its {words(heading)} {value}?"


def words(heading: str) -> str:
    """A heading as it reads within a sentence: "Body_mass" as "body mass", but "RAM" as it is."""
    parts = heading.replace("_", " ").split() or [heading]
    return " ".join(word.lower() if word.isalpha() and word.istitle() else word for word in parts)
