"""One column of a sheet, read as answers or as numbers."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.reading.sheet import FIRST_SPELLING, Sheet
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    CROSSES,
    STATE_WORDS,
    Span,
    answer_spelling,
    is_gap,
    read_number,
    split_span,
    unescape_name,
)
from wilkins_shared.tables.table import UNKNOWN

Ranges = dict[float, tuple[float, float]]


class Column:
    def __init__(self, sheet: Sheet, index: int) -> None:
        self.sheet = sheet
        self.index = index
        self.heading = unescape_name(sheet.layout.headings[index])
        self.codes = sheet.grid[:, index]
        distinct = np.unique(self.codes)
        fractions = distinct[distinct < FIRST_SPELLING]
        self.has_fractions = len(fractions) > 0
        self.has_fraction_under_one = bool((fractions < 1).any())
        self.has_grades = bool(((fractions > 0) & (fractions < 1)).any())
        self.texts = {code: sheet.codes.text(code) for code in distinct[len(fractions) :].tolist()}
        self.spellings = {code: answer_spelling(text) for code, text in self.texts.items()}
        self.filled = {code: text for code, text in self.spellings.items() if not is_gap(text)}
        self.variety = len(fractions) + len(set(self.filled.values()))  # how many different cells it has

    def says(self, role: str) -> str:
        """Its cell in a row such as "help"."""
        return self.sheet.says(role, self.index)

    def translate(self, meanings: Mapping[float, float]) -> NDArray[np.float64]:
        """Each cell's value: fractions stand, and other texts take their meaning, or else NaN."""
        values = self.codes.astype(np.float64)
        if self.texts:
            spelt = values >= FIRST_SPELLING
            lookup = np.array([meanings.get(code, np.nan) for code in self.texts])
            values[spelt] = lookup[np.searchsorted(list(self.texts), values[spelt])]
        return values

    def share(self, test: Callable[[float], bool]) -> float:
        """Of the filled cells, the share that are fractions or whose code passes `test`."""
        passes = self.translate({code: test(code) - 1 for code in self.filled})
        return float(np.mean(passes[~np.isnan(passes)] >= 0))

    def fault(self, code: float, cause: str) -> InvalidInput:
        """An error about the first cell that has `code`."""
        row = self.sheet.row_numbers[int(np.argmax(self.codes == code))]
        return self.sheet.layout.fault(row, self.index, f"{self.sheet.codes.text(code)[:80]!r} {cause}")

    def fault_in(self, role: str, cause: str) -> InvalidInput:
        """An error about its cell in a row such as "cost"."""
        row = self.sheet.described[role][0]
        return self.sheet.layout.fault(row, self.index, f"{self.says(role)[:80]!r} {cause}")

    @cached_property
    def answers(self) -> dict[float, float]:
        """The chance of yes for each text that is an answer."""
        words = {code: text for code, text in self.filled.items() if text in ANSWER_WORDS or text in CROSSES}
        meanings = {code: ANSWER_WORDS.get(text, 1.0) for code, text in words.items()}
        scale = 100 if any(span.unit == "%" for span in self.spans.values()) else 1
        for code, value in self.numbers.items():
            if self.spans[code].unit == ("%" if scale == 100 else "") and 0 <= value <= scale:
                meanings[code] = value / scale
            elif value == UNKNOWN:
                meanings[code] = np.nan
        states = {code: STATE_WORDS[text] for code, text in self.filled.items() if text in STATE_WORDS}
        is_whole = len(meanings) + len(states) == len(self.filled)
        is_two_sided = meanings or self.has_fractions or {"present", "absent"} & set(self.filled.values())
        return meanings | states if is_whole and is_two_sided else meanings

    @cached_property
    def strays(self) -> list[float]:
        """The codes of the texts that are not answers."""
        return [code for code in self.filled if code not in self.answers]

    @cached_property
    def spans(self) -> dict[float, Span]:
        return {code: span for code in self.filled if (span := split_span(self.texts[code]))}

    @cached_property
    def unit(self) -> str:
        units = {code: span.unit for code, span in self.spans.items() if span.unit}
        first = self.says("unit") or next(iter(units.values()), "")
        for code, unit in units.items():
            if unit.lower() != first.lower():
                raise self.fault(code, f"is not in {first!r}, as other cells are. Use one unit a column.")
        return first

    @cached_property
    def numbers(self) -> dict[float, float]:
        """The value of each text that is a single number."""
        return {code: low for code, (low, high) in self.ranges.items() if low == high}

    @property
    def is_numeric(self) -> bool:
        return len(self.ranges) == len(self.filled)

    @cached_property
    def ranges(self) -> Ranges:
        """The ends of each number or range, under the one decimal mark that fits the whole column."""
        point, comma = map(self._ranges_with, ".,")
        if len(point) != len(comma):
            return max(point, comma, key=len)
        for code in point:
            if code in comma and point[code] != comma[code]:
                return self._settle_decimal_mark(code, point, comma)
        return comma | point

    def _ranges_with(self, decimal: str) -> Ranges:
        ranges = {}
        for code, span in self.spans.items():
            low = -np.inf if span.low is None else read_number(span.low, decimal)
            high = np.inf if span.high is None else read_number(span.high, decimal)
            if low is not None and high is not None and low <= high:
                ranges[code] = low, high
        return ranges

    def _settle_decimal_mark(self, code: float, point: Ranges, comma: Ranges) -> Ranges:
        """Every cell reads both ways, as 1.000 does. Fractions nearby decide, or else the separator."""
        mark, separator = "," if "," in self.texts[code] else ".", self.sheet.layout.separator
        as_decimals = comma if mark == "," else point
        if self.has_fractions and max(high for _, high in as_decimals.values()) <= 1:
            return as_decimals
        if separator == "," or (mark == "." and separator != ";"):
            return point
        end = point[code][0] == comma[code][0]
        readings = f"{point[code][end]:.10g} or {comma[code][end]:.10g}"
        raise self.fault(code, f"could be {readings}. Drop the thousands mark, or add a decimal.")
