"""The ways in which people write answers, numbers and names in a cell."""

import re
import unicodedata
from typing import NamedTuple

from wilkins_shared.tables.reading.headings import RESERVED_NAMES

TICKS = {"✓", "✔", "☑", "✅", "√", "●", "•"}
CROSSES = {"x", "×", "✗", "✘"}  # yes, unless the sheet has ticks as well
DASHES = {"-", "–", "—"}  # blank, unless the sheet has plus signs as well
MISSING = {
    *("?", "na", "n/a", "n.a", "#n/a", "nan", "null", "<null>", "unknown", "tbd"),
    *("don't know", "dont know", "do not know", "i don't know", "idk"),
}
ANSWER_WORDS = {
    **dict.fromkeys(["yes", "y", "true", "t", "+", "ja", "oui", "si", "sí", "wahr", "vrai", *TICKS], 1.0),
    **dict.fromkeys(["probably", "probably yes", "usually", "mostly", "often"], 0.75),
    **dict.fromkeys(["maybe", "sometimes", "depends", "partly"], 0.5),
    **dict.fromkeys(["probably not", "probably no", "rarely", "seldom"], 0.25),
    **dict.fromkeys(["no", "n", "false", "f", "never", "nein", "non", "falsch", "faux", "☐", "❌"], 0.0),
}

# These are answers only in a column that holds nothing else: beside "small" and "large", "absent" is a state.
STATE_WORDS = {"present": 1.0, "always": 1.0, "variable": 0.5, "varies": 0.5, "both": 0.5, "absent": 0.0}

_FORMULA_STARTS = ("=", "+", "-", "@")
_QUANTITY = re.compile(r"([$€£¥]?) ?([-+]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?) ?([^\d]{0,12})")
_NUMBER_FORMS = {
    decimal: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d*)(?:[{decimal}]\d+)?(?:e[-+]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}
_RANGE = re.compile(
    r"(?:from |between )?(.*?\d[^\d]{0,12}?) ?(?:[-–—~]|\.\.+|\bto\b|\band\b) ?([-$€£¥]?[.,]?\d.*)"
)
_EXTREMES = re.compile(r"(?:\(([\d.,]+)[-–]\) ?)?([\d.,]+)(?:[-–]([\d.,]+))? ?(?:\([-–]([\d.,]+)\))?([^\d]*)")
_AT_LEAST = re.compile(
    r"(?:>=?|≥|at least|over|more than) ?(.+)|(.*\d[^\d]*?) ?(?:\+|(?:or )?more|and up)( .+)?"
)
_AT_MOST = re.compile(r"(?:<=?|≤|up to|at most|under|less than) ?(.+)|(.*\d[^\d]*?) or (?:less|fewer)( .+)?")
_ROUGHLY = re.compile(r"^(~|≈|ca?\.|about|approx\.?) ?")
_LONGEST_SPAN = 80


class Span(NamedTuple):
    """A number or a range, as digits. An open end has none."""

    low: str | None
    high: str | None
    unit: str


def plain_spelling(text: str) -> str:
    """`text` without what never changes a cell's meaning: case, width, spacing and a full stop."""
    return _tidy(text).lower().removesuffix(".")


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").replace("\ufe0f", "")
    return " ".join(text.split())


def answer_spelling(text: str) -> str:
    """The plain spelling, with `probably_not` as "probably not"."""
    spelling = plain_spelling(text)
    spaced = spelling.replace("_", " ").replace("-", " ")
    return spaced if spaced in ANSWER_WORDS or spaced in MISSING else spelling


def is_gap(spelling: str) -> bool:
    return not spelling or spelling in DASHES or spelling in MISSING


def is_value(text: str) -> bool:
    """Whether a cell holds an answer or a number, as against a label."""
    spelling = answer_spelling(text)
    return spelling in ANSWER_WORDS or spelling in CROSSES or split_quantity(spelling) is not None


def split_quantity(text: str) -> tuple[str, str] | None:
    """The digits and the unit of "1,200 kg" or "$5", or None if it is no quantity."""
    found = _QUANTITY.fullmatch(_tidy(text).removesuffix("."))
    return (found[2].lower(), found[1] or found[3]) if found else None


def split_span(text: str) -> Span | None:
    """Reads "7 cm", "4-10 cm", "10+", "up to 5", and a flora's "(2-)4-6(-9)" as 2 to 9."""
    text = _ROUGHLY.sub("", _tidy(text).removesuffix("."))
    if len(text) > _LONGEST_SPAN or not re.search(r"\d", text):
        return None
    for form in (_AT_LEAST, _AT_MOST):
        if (found := form.fullmatch(text)) and (end := split_quantity("".join(found.groups("")))):
            return Span(end[0], None, end[1]) if form is _AT_LEAST else Span(None, *end)
    if "(" in text and (found := _EXTREMES.fullmatch(text)) and (found[1] or found[4]):
        return Span(found[1] or found[2], found[4] or found[3] or found[2], found[5].strip())
    if ".." not in text and (single := split_quantity(text)):
        return Span(single[0], *single)
    if found := _RANGE.fullmatch(text):
        low, high = split_quantity(found[1]), split_quantity(found[2])
        if low and high and (low[1] == high[1] or not (low[1] and high[1])):
            return Span(low[0], high[0], low[1] or high[1])
    return None


def read_number(digits: str, decimal: str) -> float | None:
    """The value of `digits` where `decimal` is the decimal mark, or None if they cannot be read so."""
    if not _NUMBER_FORMS[decimal].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^-+\de{decimal}]", "", digits).replace(",", "."))
    return value if abs(value) != float("inf") else None


def escape_name(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would run, or that we would take for a heading."""
    return f"'{name}" if _needs_escape(name) else name


def unescape_name(text: str) -> str:
    name = text.strip()
    return name[1:] if name.startswith("'") and _needs_escape(name) else name


def _needs_escape(name: str) -> bool:
    bare = plain_spelling(name.lstrip("'"))
    return bare.startswith(_FORMULA_STARTS) or bare in RESERVED_NAMES
