"""One column of a sheet, read as answers or as numbers."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.reading.sheet import FIRST_SPELLING, Sheet
from wilkins_shared.tables.reading.spellings import (
    is_gap,
    plain_spelling,
    read_number,
    split_quantity,
    unescape_name,
)


class Column:
    def __init__(self, sheet: Sheet, index: int) -> None:
        self.sheet = sheet
        self.index = index
        self.heading = unescape_name(sheet.headings[index])
        self.codes = sheet.grid[:, index]
        distinct = np.unique(self.codes)
        fractions = distinct[distinct < FIRST_SPELLING]
        self.has_fractions = len(fractions) > 0
        self.has_fraction_under_one = bool((fractions < 1).any())
        self.texts = {code: sheet.codes.text(code) for code in distinct[len(fractions) :].tolist()}
        self.spellings = {code: plain_spelling(text) for code, text in self.texts.items()}
        self.filled = {code: text for code, text in self.spellings.items() if not is_gap(text)}

    def translate(self, meanings: dict[float, float]) -> NDArray[np.float64]:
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
        return self.sheet.fault(row, self.index, f"{self.sheet.codes.text(code)[:80]!r} {cause}")

    @cached_property
    def quantities(self) -> dict[float, tuple[str, str]]:
        """Digits and unit, for the texts that have them."""
        return {code: parts for code in self.filled if (parts := split_quantity(self.texts[code]))}

    @cached_property
    def unit(self) -> str:
        units = {code: unit for code, (_, unit) in self.quantities.items() if unit}
        first = next(iter(units.values()), "")
        for code, unit in units.items():
            if unit.lower() != first.lower():
                raise self.fault(code, f"is not in {first!r}, as other cells are. Use one unit a column.")
        return first

    @cached_property
    def numbers(self) -> dict[float, float]:
        """The value of each quantity, under the one decimal mark that fits the whole column."""
        point, comma = (
            {
                code: value
                for code, (digits, _) in self.quantities.items()
                if (value := read_number(digits, decimal)) is not None
            }
            for decimal in ".,"
        )
        if len(point) != len(comma):
            return max(point, comma, key=len)
        for code in point:
            if code in comma and point[code] != comma[code]:
                return self._settle_decimal_mark(code, point, comma)
        return comma | point

    def _settle_decimal_mark(
        self, code: float, point: dict[float, float], comma: dict[float, float]
    ) -> dict[float, float]:
        """Every cell reads both ways, as 1.000 does. Fractions nearby decide, or else the separator."""
        mark = "," if "," in self.texts[code] else "."
        if self.has_fractions and max((comma if mark == "," else point).values()) <= 1:
            return comma if mark == "," else point
        if self.sheet.separator == "," or (mark == "." and self.sheet.separator != ";"):
            return point
        readings = f"{point[code]:.10g} or {comma[code]:.10g}"
        raise self.fault(code, f"could be {readings}. Drop the thousands mark, or add a decimal.")
