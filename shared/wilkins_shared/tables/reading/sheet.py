"""A layout's rows as names and a compact grid of cells that have no meaning yet."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.reading.delimited import Row
from wilkins_shared.tables.reading.headings import (
    COLUMN_TYPES,
    COST_HEADINGS,
    DESCRIBING_ROWS,
    PRIOR_HEADINGS,
    TOTAL_HEADINGS,
)
from wilkins_shared.tables.reading.layout import Layout
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    is_gap,
    is_value,
    plain_spelling,
    split_quantity,
    unescape_name,
)

MAX_SHEET_ROWS = 1_000_000
MAX_SPELLINGS = 1_000_000
FIRST_SPELLING = 2
_FRACTION = re.compile(r"[01]|0?[.,]\d+|\d(\.\d+)?[eE]-0*[1-9]\d*", re.ASCII)


class CellCodes(dict[str, float]):
    """Packs a cell into a float32: a number from 0 to 1 is itself, and other texts get serial numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._spellings: list[str] = []
        self.exact = cache(self._serial)  # for a number whose digits a float32 would lose

    def __missing__(self, text: str) -> float:
        if _FRACTION.fullmatch(text.strip()):
            code = float(text.replace(",", "."))
            if len(self) < MAX_SPELLINGS:
                self[text] = code
            return code
        self[text] = self.exact(text)
        return self[text]

    def _serial(self, text: str) -> float:
        if len(self._spellings) == MAX_SPELLINGS:
            raise TooLarge(f"{self._path} is over the limit of {MAX_SPELLINGS:,} different texts in cells.")
        self._spellings.append(text.strip())
        return float(FIRST_SPELLING + len(self._spellings) - 1)

    def text(self, code: float) -> str:
        return self._spellings[int(code) - FIRST_SPELLING] if code >= FIRST_SPELLING else f"{code:.7g}"


@dataclass
class Sheet:
    layout: Layout
    codes: CellCodes
    prior_columns: list[int]
    exact_columns: list[int]
    names: list[str] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    described: dict[str, Row] = field(default_factory=dict)  # rows such as "cost" and "help", by role
    packed: bytearray = field(default_factory=bytearray)

    @property
    def grid(self) -> NDArray[np.float32]:
        """[row, column] of codes."""
        return np.frombuffer(self.packed, np.float32).reshape(len(self.names), len(self.layout.headings))

    def says(self, role: str, column: int) -> str:
        return unescape_name(self.described[role][1][column]) if role in self.described else ""


def read_sheet(layout: Layout) -> Sheet:
    if not any(text.strip() for column, text in enumerate(layout.headings) if column != layout.name_column):
        raise InvalidInput(
            f"{layout.path} has no questions. It needs a column of items and a column for each question, "
            "separated by commas, semicolons, tabs or bars. For a bare list, use `wilkins table suggest`."
        )
    priors = [column for column, text in enumerate(layout.headings) if plain_spelling(text) in PRIOR_HEADINGS]
    sheet = Sheet(layout, CellCodes(layout.path), priors, list(priors))
    for number, cells in layout.fitted_rows():
        _add_row(sheet, number, cells.copy())
    if not sheet.names:
        raise InvalidInput(f"{layout.path} has a header in row {layout.header_row}, but no items below it.")
    return sheet


def _add_row(sheet: Sheet, number: int, cells: list[str]) -> None:
    layout = sheet.layout
    name, cells[layout.name_column] = cells[layout.name_column], ""
    key = plain_spelling(name)
    if not key and plain_spelling(cells[0]) in (*DESCRIBING_ROWS, *COST_HEADINGS):
        key, cells[0] = plain_spelling(cells[0]), ""
    if not key and number == layout.header_row + 1 and not any(map(is_value, cells)):
        return  # a second line of headings, such as units
    if role := _role(sheet, key, cells):
        if role in sheet.described:
            cause = f"row {sheet.described[role][0]} gives the {role.removesuffix('s')}s already."
            raise layout.fault(number, layout.name_column, cause)
        sheet.described[role] = number, cells
        if role == "type":
            sheet.exact_columns += [
                each for each, text in enumerate(cells) if plain_spelling(text) in ("choice", "number")
            ]
    elif key in TOTAL_HEADINGS and _could_be_totals(cells):
        layout.account.warnings.append(f"{layout.path}, row {number}: left out {name!r} as a row of totals.")
    elif len(sheet.names) == MAX_SHEET_ROWS:
        raise TooLarge(f"{layout.path} is over the limit of {MAX_SHEET_ROWS:,} rows.")
    else:
        sheet.names.append(name)
        sheet.row_numbers.append(number)
        codes = np.fromiter(map(sheet.codes.__getitem__, cells), np.float32, len(cells))
        for column in sheet.exact_columns:
            codes[column] = sheet.codes.exact(cells[column])
        sheet.packed += codes.data


def _role(sheet: Sheet, key: str, cells: list[str]) -> str | None:
    """What a row says of each column, or None for an item, which may well be called "cost" or "help"."""
    if key in COST_HEADINGS:
        return "cost" if _could_be_costs(cells) else None
    if (role := DESCRIBING_ROWS.get(key)) is None:
        return None
    filled = {column: text for column, text in enumerate(cells) if text.strip()}
    if not sheet.names and ("type" in sheet.described or not filled):
        return role
    if role == "type" and filled and all(plain_spelling(text) in COLUMN_TYPES for text in filled.values()):
        return role
    if role == "question" and any(len(text) > 3 and text.rstrip().endswith("?") for text in filled.values()):
        return role
    layout = sheet.layout
    is_item = [name not in DESCRIBING_ROWS for name in layout.sampled(layout.name_column)]
    for column, text in filled.items():
        is_state = plain_spelling(text) in compress(layout.sampled(column), is_item) or text in sheet.codes
        if is_state or (is_value(text) and not re.search("[=:;]", text)):
            return None
    return role if filled else None


def _could_be_costs(cells: list[str]) -> bool:
    """False for an item that happens to be called "cost", whose row holds answers."""
    spellings = set(map(plain_spelling, cells)) - {""}
    return not (spellings & ANSWER_WORDS.keys() or ("0" in spellings and spellings <= {"0", "1"}))


def _could_be_totals(cells: list[str]) -> bool:
    spellings = {text for text in map(plain_spelling, cells) if not is_gap(text)}
    return all(map(split_quantity, spellings)) and not (
        spellings and all(map(_FRACTION.fullmatch, spellings))
    )
