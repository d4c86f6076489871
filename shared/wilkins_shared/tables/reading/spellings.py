"""The ways in which people write answers, numbers and names in a cell."""

import re
import unicodedata

TICKS = {"✓", "✔", "☑", "✅", "√", "●", "•"}
CROSSES = {"x", "×", "✗", "✘"}  # yes, unless the sheet has ticks as well
DASHES = {"-", "–", "—"}  # blank, unless the sheet has plus signs as well
MISSING = {"?", "na", "n/a", "n.a", "#n/a", "nan", "null", "unknown", "don't know", "dont know", "tbd"}
ANSWER_WORDS = {
    **dict.fromkeys(["yes", "y", "true", "t", "+", "ja", "oui", "si", "sí", "wahr", "vrai", *TICKS], 1.0),
    **dict.fromkeys(["probably", "probably yes", "usually", "mostly", "often"], 0.75),
    **dict.fromkeys(["maybe", "sometimes", "depends", "partly"], 0.5),
    **dict.fromkeys(["probably not", "probably no", "rarely", "seldom"], 0.25),
    **dict.fromkeys(["no", "n", "false", "f", "never", "nein", "non", "falsch", "faux", "☐", "❌"], 0.0),
}

ITEM_HEADINGS = {"item", "items", "animal", "animals", "name", "item name", "animal name"}
PRIOR_HEADINGS = {"prior", "priors"}
COST_HEADINGS = {"cost", "costs"}
TOTAL_HEADINGS = {"total", "totals", "total:", "grand total", "sum"}

_RESERVED_NAMES = ITEM_HEADINGS | PRIOR_HEADINGS | COST_HEADINGS | TOTAL_HEADINGS
_FORMULA_STARTS = ("=", "+", "-", "@")
_QUANTITY = re.compile(r"([$€£¥]?) ?([-+]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?) ?([^\d]{0,12})")
_NUMBER_FORMS = {
    decimal: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d*)(?:[{decimal}]\d+)?(?:e[-+]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


def plain_spelling(text: str) -> str:
    """`text` without what never changes a cell's meaning: case, width, spacing and a full stop."""
    return _tidy(text).lower().removesuffix(".")


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").replace("\ufe0f", "")
    return " ".join(text.split())


def is_gap(spelling: str) -> bool:
    return not spelling or spelling in DASHES or spelling in MISSING


def is_value(text: str) -> bool:
    """Whether a cell holds an answer or a number, as against a label."""
    spelling = plain_spelling(text)
    return spelling in ANSWER_WORDS or spelling in CROSSES or split_quantity(spelling) is not None


def split_quantity(text: str) -> tuple[str, str] | None:
    """The digits and the unit of "1,200 kg" or "$5", or None if it is no quantity."""
    found = _QUANTITY.fullmatch(_tidy(text).removesuffix("."))
    return (found[2].lower(), found[1] or found[3]) if found else None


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
    return bare.startswith(_FORMULA_STARTS) or bare in _RESERVED_NAMES
