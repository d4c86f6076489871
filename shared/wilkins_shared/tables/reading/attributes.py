"""Columns of categories and numbers, turned into yes/no questions."""

import logging
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.spellings import is_gap, plain_spelling

Question = tuple[str, NDArray[np.float64]]  # its text, and each item's chance of yes, NaN where unknown

MAX_CATEGORIES = 200
MAX_THRESHOLDS = 63
FEW_VALUES = 12
_NOTE_HEADINGS = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
_LABEL_NOUNS = {"class", "type", "category", "group", "kind", "code", "family"}  # their numbers have no order

log = logging.getLogger(__name__)


def category_questions(column: Column) -> Iterator[Question]:
    """One question a category, for the commonest. Free text gives none."""
    codes, code_of_row = np.unique(column.codes, return_inverse=True)
    texts = [" ".join(column.sheet.codes.text(code).split()) for code in codes.tolist()]
    keys, first, key_of_code = np.unique(list(map(plain_spelling, texts)), True, True)
    category = key_of_code[code_of_row]
    real = np.array([not is_gap(key) for key in keys])
    counts = np.bincount(category) * real
    wordy = np.median([len(key.split()) for key in keys[real]]) > 4
    if (
        wordy
        or plain_spelling(column.heading) in _NOTE_HEADINGS
        or real.sum() > max(2 * FEW_VALUES, 0.8 * counts.sum())
    ):
        log.warning("%s: left out %r, which holds free text.", column.sheet.path, column.heading)
        return
    if real.sum() > MAX_CATEGORIES:
        log.warning("%s: kept the %d commonest of %r.", column.sheet.path, MAX_CATEGORIES, column.heading)
    for key in np.sort(np.argsort(-counts, kind="stable")[: min(real.sum(), MAX_CATEGORIES)]):
        yield (
            _phrase(column.heading, texts[first[key]][:200]),
            np.where(real[category], category == key, np.nan),
        )


def number_questions(column: Column) -> Iterator[Question]:
    """Thresholds, and where there are only a few whole numbers, a question for each."""
    values = column.translate(column.numbers)
    unknown = np.isnan(values)
    cuts = distinct = np.unique(values[~unknown])
    whole = bool((distinct % 1 == 0).all())
    unordered = (
        whole and _words(column.heading).lower().split()[-1] in _LABEL_NOUNS and len(cuts) <= MAX_CATEGORIES
    )
    if unordered or len(distinct) == 1 or (whole and len(distinct) <= FEW_VALUES):
        for value in distinct:
            yield _number_phrase(column, "", value, whole), np.where(unknown, np.nan, values == value)
        cuts = distinct[:0] if unordered else distinct[1:-1]  # the outer thresholds are asked already
    if len(cuts) > MAX_THRESHOLDS + 1:
        shares = np.linspace(0, 1, MAX_THRESHOLDS + 1, endpoint=False)
        cuts = np.unique(np.quantile(distinct, shares, method="higher"))
    for cut in cuts[1:]:
        yield _number_phrase(column, "at least ", cut, whole), np.where(unknown, np.nan, values >= cut)


def _number_phrase(column: Column, bound: str, value: float, whole: bool) -> str:
    number = str(np.float32(value)) if 0 < value < 1 else f"{value:.15g}"
    noun = re.sub(r"^(number of|no\. of|num|how many) ", "", _words(column.heading), flags=re.IGNORECASE)
    if whole and not column.unit and re.fullmatch(r"[a-z]*[a-hj-rtv-z]s", noun, re.IGNORECASE):
        if value == 1:
            return f"is its number of {noun} {bound}1?"
        return f"does it have {bound + number if value or bound else 'no'} {noun}?"
    if column.unit and column.unit in "$€£¥":
        return _phrase(column.heading, f"{bound}{column.unit}{number}")
    return _phrase(column.heading, f"{bound}{number} {column.unit}".strip())


def _phrase(heading: str, value: str) -> str:
    if heading.endswith("?"):
        return f"{heading.removesuffix('?')}: {value}?"
    return f"is its {_words(heading)} {value}?"


def _words(heading: str) -> str:
    """A heading as it reads within a sentence: "Body_mass" as "body mass", but "RAM" as it is."""
    words = heading.replace("_", " ").split() or [heading]
    return " ".join(word.lower() if word.isalpha() and word.istitle() else word for word in words)
