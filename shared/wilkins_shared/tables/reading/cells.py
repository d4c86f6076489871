"""The one grammar of a cell: an answer, a number or a range, months, a name, or nothing that is known."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from wilkins_shared.tables.files.grid import UNSAVED
from wilkins_shared.tables.names import one_line

TICKS = {"✓", "✔", "☑", "✅", "√", "●", "•", "○"}
CROSSES = {"x", "×", "✗", "✘"}  # yes, unless the sheet has ticks as well
DASHES = {"-", "–", "—"}  # blank, unless the sheet has plus signs as well
MISSING = {
    *("?", "na", "n/a", "n.a", "#n/a", "nan", "null", "<null>", "unknown", "tbd"),
    *("don't know", "dont know", "do not know", "i don't know", "idk"),
}
ANSWER_WORDS = {
    **dict.fromkeys(["yes", "y", "true", "t", "+", "ja", "oui", "si", "sí", "wahr", "vrai"], 1.0),
    **dict.fromkeys([*TICKS, *CROSSES], 1.0),
    **dict.fromkeys(["probably", "probably yes", "usually", "mostly", "often"], 0.75),
    **dict.fromkeys(["maybe", "sometimes", "depends", "partly", "+/-", "±"], 0.5),
    **dict.fromkeys(["probably not", "probably no", "rarely", "seldom"], 0.25),
    **dict.fromkeys(["no", "n", "false", "f", "never", "nein", "non", "falsch", "faux", "☐", "❌"], 0.0),
}
# These are answers only in a column of answers: beside "small" and "large", "absent" is a state.
VAGUE_WORDS = ("variable", "varies", "both")
STATE_WORDS = {"present": 1.0, "always": 1.0, "absent": 0.0, **dict.fromkeys(VAGUE_WORDS, 0.5)}
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

ITEM_HEADINGS = {"item", "items", "animal", "animals", "name", "item name", "animal name"}
PRIOR_HEADINGS = {"prior", "priors"}
TOTAL_HEADINGS = {"total", "totals", "total:", "grand total", "sum"}
DESCRIBING_ROWS = {  # the rows that say something of each column, by the names that they go by
    **{name: name for name in ("type", "question", "labels", "help", "unit", "after", "unless", "cost")},
    "part of": "part of",
    "pictures": "pictures",
    "wording": "question",
    "states": "labels",
    "options": "labels",
    "hint": "help",
    "units": "unit",
    "costs": "cost",
}
_RESERVED_NAMES = {*ITEM_HEADINGS, *PRIOR_HEADINGS, *TOTAL_HEADINGS, *DESCRIBING_ROWS}

_MONTH = {
    form.lower(): at for at, name in enumerate(MONTHS, 1) for form in (name, name[:3], name[:4], str(at))
}
_SHORT_MONTH = f"({'|'.join(name[:3].lower() for name in MONTHS)})"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d([ t][\d:.+z-]+)?|\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d?-{_SHORT_MONTH}|{_SHORT_MONTH}-\d\d"
)
_ERROR = re.compile(rf"(?s)#((REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)|Err:\d+|{UNSAVED} .*")
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}|-?0\.\d+|-?\d{1,15}\.(\d\d?|\d{4,})", re.ASCII)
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
_AT_MOST = re.compile(
    r"(?:<=?|≤|(?:up )?to|at most|under|less than) ?(.+)|(.*\d[^\d]*?) or (?:less|fewer)( .+)?"
)
_ROUGHLY = re.compile(r"^(~|≈|ca?\.|about|approx\.?|usually|mostly) ?")
_LIST_MARK = re.compile(r" ?(?:[;|]|,? or |, ) ?")
_TIGHT_LIST = re.compile(r"\d\d?(,[1-9]\d?){2,}|[1-9]\d?,[1-9]\d?")
_LONGEST_AMOUNT = 80


class Amount(NamedTuple):
    low: float
    high: float
    unit: str = ""


@dataclass(eq=False, slots=True)
class Cell:
    text: str
    spelling: str
    kind: Literal["gap", "answer", "number", "word", "date", "error"]
    amounts: tuple[Amount | None, Amount | None] = None, None  # if the decimal mark is a point, or a comma

    @property
    def is_value(self) -> bool:
        return self.kind in ("answer", "number")

    @property
    def is_fraction(self) -> bool:
        return self.kind == "number" and 0 < (self.chance() or 0) < 1

    def amount(self, decimal: str | None = None) -> Amount | None:
        """Without a decimal mark, under whichever gives one."""
        return self.amounts[decimal == ","] if decimal else self.amounts[0] or self.amounts[1]

    def chance(self, decimal: str = ".") -> float | None:
        """The chance of yes: NaN where it is unknown, and None if the cell is no answer."""
        if self.kind != "number":
            either = 0.5 if self.kind == "answer" else math.nan if self.kind == "gap" else None
            return ANSWER_WORDS.get(self.spelling, STATE_WORDS.get(self.spelling, either))
        low, high, unit = self.amount(decimal) or self.amount() or Amount(0, 1)
        scale = {"": 1, "%": 100}.get(unit, 0)
        if low != high or not scale:
            return None
        return math.nan if low == -1 else low / scale if 0 <= low <= scale else None


@lru_cache(maxsize=2**16)
def parse(text: str) -> Cell:
    if _PLAIN_NUMBER.fullmatch(text):
        amount = Amount(value := float(text), value)
        return Cell(text, text, "number", (amount, None if "." in text else amount))
    spelling = plain_spelling(text)
    spaced = spelling.replace("_", " ").replace("-", " ")
    spelling = spaced if spaced in ANSWER_WORDS or spaced in MISSING else spelling
    if not spelling or spelling in DASHES or spelling in MISSING:
        return Cell(text, spelling, "gap")
    sides = {ANSWER_WORDS.get(side) for side in re.split(r" ?(?:[,;/|&]| or ) ?", spelling)}
    if spelling in ANSWER_WORDS or sides == {0, 1}:
        return Cell(text, spelling, "answer")
    if _ERROR.fullmatch(text) or _DATE.fullmatch(spelling):
        return Cell(text, spelling, "error" if _ERROR.fullmatch(text) else "date")
    if len(text) <= _LONGEST_AMOUNT and re.search(r"\d", spelling):
        bare = _ROUGHLY.sub("", _unbracketed(_tidy(text).removesuffix(".")))
        if any(amounts := (_amount(bare, "."), _amount(bare, ","))):
            return Cell(text, spelling, "number", amounts)
    return Cell(text, spelling, "word")


def is_gap(text: str) -> bool:
    return parse(text).kind == "gap"


def plain_spelling(text: str) -> str:
    """`text` without what never changes a cell's meaning: case, width, spacing and a full stop."""
    return _tidy(text).lower().removesuffix(".")


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").replace("\ufe0f", "")
    return one_line(text)


def _unbracketed(text: str) -> str:
    return text[1:-1].strip() if text.startswith("[") and text.endswith("]") else text


def _amount(text: str, decimal: str) -> Amount | None:
    """A list of numbers is the range that they span. "2,3" is one where the decimal mark is a point."""
    if single := _range(text, decimal):
        return single
    is_tight = decimal == "." and _TIGHT_LIST.fullmatch(text)
    parts = [_range(part, decimal) for part in (text.split(",") if is_tight else _LIST_MARK.split(text))]
    if len(parts) < 2 or not all(parts):
        return None
    lows, highs, units = zip(*filter(None, parts), strict=True)
    if len(set(units) - {""}) > 1 or (is_tight and lows != tuple(sorted(set(lows)))):
        return None
    return Amount(min(lows), max(highs), max(units))


def _range(text: str, decimal: str) -> Amount | None:
    """Reads "7 cm", "4-10 cm", "10+", "up to 5", and a flora's "(2-)4-6(-9)" as 2 to 9."""
    for form in (_AT_LEAST, _AT_MOST):
        if (found := form.fullmatch(text)) and (end := _quantity("".join(found.groups("")), decimal)):
            return end._replace(high=math.inf) if form is _AT_LEAST else end._replace(low=-math.inf)
    if "(" in text and (found := _EXTREMES.fullmatch(text)) and (found[1] or found[4]):
        text = f"{found[1] or found[2]}-{found[4] or found[3] or found[2]}{found[5]}"
    if ".." not in text and _QUANTITY.fullmatch(text):
        return _quantity(text, decimal)
    if found := _RANGE.fullmatch(text):
        low, high = _quantity(found[1], decimal), _quantity(found[2], decimal)
        if low and high and low.low <= high.low and (low.unit == high.unit or not (low.unit and high.unit)):
            return Amount(low.low, high.low, low.unit or high.unit)
    return None


def _quantity(text: str, decimal: str) -> Amount | None:
    found = _QUANTITY.fullmatch(text.strip().removesuffix("."))
    value = read_number(found[2].lower(), decimal) if found else None
    return None if not found or value is None else Amount(value, value, found[1] or found[3])


def read_number(digits: str, decimal: str) -> float | None:
    """The value of `digits` where `decimal` is the decimal mark, or None if they cannot be read so."""
    if not _NUMBER_FORMS[decimal].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^-+\de{decimal}]", "", digits).replace(",", "."))
    return value if math.isfinite(value) else None


def in_unit(amount: Amount, unit: str, may_convert: bool) -> Amount | None:
    """`amount` if it is in `unit`, or in no unit. Only metric units are converted."""
    units = amount.unit.lower(), unit.lower()
    if units[0] in ("", units[1]) or (len(units[0]) > 2 and units[0].rstrip("s") == units[1].rstrip("s")):
        return amount
    own, wanted = (re.fullmatch("([kdcmμ]?)([mgl])", each) for each in units)
    if not (may_convert and own and wanted and own[2] == wanted[2]):
        return None
    powers = {"k": 3, "": 0, "d": -1, "c": -2, "m": -3, "μ": -6}
    low, high = (float(f"{end * 10 ** (powers[own[1]] - powers[wanted[1]]):.15g}") for end in amount[:2])
    return Amount(low, high, unit)


def months(cell: Cell) -> list[int]:
    """The months of "3-5", "jun, aug" or "[nov-feb]", which runs over the new year."""
    found: list[int] = []
    for part in re.split(r" ?[,;|] ?", _unbracketed(cell.spelling)):
        ends = [_MONTH.get(end.strip(". ").lstrip("0"), 0) for end in re.split(r"[-–—]| to ", part)]
        if not all(ends) or len(ends) > 2:
            return []
        found += [(ends[0] + step - 1) % 12 + 1 for step in range((ends[-1] - ends[0]) % 12 + 1)]
    return found


def escape_name(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would run, or that we would not take for a name."""
    return f"'{name}" if _needs_escape(name) else name


def unescape_name(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_escape(text) else text


def _needs_escape(name: str) -> bool:
    bare = plain_spelling(name := name.lstrip("'"))
    return (
        bare.startswith(("=", "+", "-", "@", "# ")) or bare in _RESERVED_NAMES or bool(_ERROR.fullmatch(name))
    )
