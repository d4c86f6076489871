"""A file as names, headings and a compact grid of cells that have no meaning yet."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.reading.delimited import TOP_ROWS, Row
from wilkins_shared.tables.reading.layout import filled_rows, find_header, find_name_column, place
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    COST_HEADINGS,
    ITEM_HEADINGS,
    PRIOR_HEADINGS,
    TOTAL_HEADINGS,
    is_gap,
    is_value,
    plain_spelling,
    split_quantity,
)

MAX_SHEET_ROWS = 1_000_000
MAX_SPELLINGS = 1_000_000
FIRST_SPELLING = 2
_FRACTION = re.compile(r"[01]|0?[.,]\d+|\d(\.\d+)?[eE]-0*[1-9]\d*", re.ASCII)

log = logging.getLogger(__name__)


class CellCodes(dict[str, float]):
    """Packs a cell into a float32: a number from 0 to 1 is itself, and other texts get serial numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._spellings: list[str] = []

    def __missing__(self, text: str) -> float:
        if _FRACTION.fullmatch(text.strip()):
            code = float(text.replace(",", "."))
            if len(self) < MAX_SPELLINGS:
                self[text] = code
            return code
        self[text] = self.serial(text)
        return self[text]

    def serial(self, text: str) -> float:
        if len(self._spellings) == MAX_SPELLINGS:
            raise TooLarge(f"{self._path} is over the limit of {MAX_SPELLINGS:,} different texts in cells.")
        self._spellings.append(text.strip())
        return float(FIRST_SPELLING + len(self._spellings) - 1)

    def text(self, code: float) -> str:
        return self._spellings[int(code) - FIRST_SPELLING] if code >= FIRST_SPELLING else f"{code:.7g}"


@dataclass
class Sheet:
    path: Path
    separator: str | None  # None for a workbook
    header_row: int
    headings: list[str]
    name_column: int
    codes: CellCodes
    names: list[str] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    cost_row: Row | None = None
    packed: bytearray = field(default_factory=bytearray)

    @property
    def grid(self) -> NDArray[np.float32]:
        """[row, column] of codes."""
        return np.frombuffer(self.packed, np.float32).reshape(len(self.names), len(self.headings))

    @cached_property
    def prior_columns(self) -> list[int]:
        return [column for column, text in enumerate(self.headings) if plain_spelling(text) in PRIOR_HEADINGS]

    def fault(self, row: int, column: int, cause: str) -> InvalidInput:
        heading = self.headings[column] if column < len(self.headings) and row != self.header_row else ""
        return InvalidInput(f"{place(self.path, row, column, heading)}: {cause}", row=row, column=column + 1)


def read_sheet(path: Path) -> Sheet:
    rows, separator = filled_rows(path)
    top = list(islice(rows, TOP_ROWS))
    if not top:
        raise InvalidInput(f"{path} is empty.")
    start = find_header([cells for _, cells in top])
    (header_row, headings), body = top[start], top[start + 1 :]
    name_column = find_name_column(headings, [cells for _, cells in body])
    sheet = Sheet(path, separator, header_row, headings, name_column, CellCodes(path))
    _check_header(sheet)
    for number, cells in _without_notes(sheet, chain(body, rows)):
        _add_row(sheet, number, _fitted(sheet, number, cells))
    if not sheet.names:
        raise InvalidInput(f"{path} has a header in row {header_row}, but no items below it.")
    return sheet


def _check_header(sheet: Sheet) -> None:
    headings = [plain_spelling(text) for text in sheet.headings]
    corner = headings.pop(sheet.name_column)
    if not any(headings):
        raise InvalidInput(
            f"{sheet.path} has no questions. It needs a column of items and a column for each question, "
            "separated by commas, semicolons, tabs or bars."
        )
    if corner not in ITEM_HEADINGS and all(
        text in ANSWER_WORDS or text in {"0", "1", ""} for text in headings
    ):
        raise InvalidInput(f"{sheet.path}, row {sheet.header_row} holds answers: add a header of questions.")


def _without_notes(sheet: Sheet, rows: Iterator[Row]) -> Iterator[Row]:
    """Drop comment lines, repeats of the header, and lone cells that stand apart below the table."""
    last = sheet.header_row
    apart: list[Row] = []
    for number, cells in rows:
        if cells == sheet.headings or (
            cells[0].startswith("#") and len(cells) < len(sheet.headings) and sheet.separator
        ):
            last = number
        elif number > last + 1 and sheet.names and sum(map(bool, cells)) == 1:
            apart.append((number, cells))
        else:
            yield from apart
            yield number, cells
            last, apart = number, []
    for number, cells in apart:
        log.warning("%s, row %d: left out %r as a footnote.", sheet.path, number, "".join(cells)[:80])


def _fitted(sheet: Sheet, number: int, cells: list[str]) -> list[str]:
    """A row with as many cells as the header."""
    width = len(sheet.headings)
    for column in range(width, len(cells)):
        if cells[column].strip():
            cause = f"{cells[column][:80]!r} lies beyond the header. Does a cell hold an unquoted separator?"
            raise sheet.fault(number, column, cause)
    if sheet.separator and any(map(str.strip, sheet.headings[len(cells) :])):
        cause = f"the row ends after {len(cells)} cells, but the header has {width}."
        raise sheet.fault(number, len(cells), cause)
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def _add_row(sheet: Sheet, number: int, cells: list[str]) -> None:
    name, cells[sheet.name_column] = cells[sheet.name_column], ""
    key = plain_spelling(name)
    if not key:
        if number == sheet.header_row + 1 and not any(map(is_value, cells)):
            return  # a second line of headings, such as units
        raise sheet.fault(number, sheet.name_column, "the row has answers but no name.")
    if key in COST_HEADINGS and _could_be_costs(cells):
        if sheet.cost_row:
            raise sheet.fault(number, sheet.name_column, f"row {sheet.cost_row[0]} gives the costs already.")
        sheet.cost_row = number, cells
    elif key in TOTAL_HEADINGS and _could_be_totals(cells):
        log.warning("%s, row %d: left out %r as a row of totals.", sheet.path, number, name)
    elif len(sheet.names) == MAX_SHEET_ROWS:
        raise TooLarge(f"{sheet.path} is over the limit of {MAX_SHEET_ROWS:,} rows.")
    else:
        sheet.names.append(name)
        sheet.row_numbers.append(number)
        codes = np.fromiter(map(sheet.codes.__getitem__, cells), np.float32, len(cells))
        for column in sheet.prior_columns:
            if codes[column] < FIRST_SPELLING:  # priors need more digits than a float32 has
                codes[column] = sheet.codes.serial(cells[column])
        sheet.packed += codes.data


def _could_be_costs(cells: list[str]) -> bool:
    """False for an item that happens to be called "cost", whose row holds answers."""
    spellings = set(map(plain_spelling, cells)) - {""}
    return not (spellings & ANSWER_WORDS.keys() or ("0" in spellings and spellings <= {"0", "1"}))


def _could_be_totals(cells: list[str]) -> bool:
    spellings = {text for text in map(plain_spelling, cells) if not is_gap(text)}
    return all(map(split_quantity, spellings)) and not (
        spellings and all(map(_FRACTION.fullmatch, spellings))
    )
