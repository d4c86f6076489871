"""Writes a table as a sheet that reads back the same."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.reading.delimited import SEPARATORS
from wilkins_shared.tables.reading.spellings import escape_name
from wilkins_shared.tables.reading.workbook import (
    EXCEL_COLUMNS,
    EXCEL_ROWS,
    MAX_WORKBOOK_CELLS,
    TOO_MANY_CELLS,
)
from wilkins_shared.tables.table import NO, UNKNOWN, YES, Table

_NEEDS_QUOTES = re.compile(f'["\r\n{SEPARATORS}]')


def sheet_rows(table: Table) -> Iterator[tuple[list[str], list[str]]]:
    """Each row as its names and then its numbers."""
    prior_heading = [] if table.priors is None else ["prior"]
    yield ["item", *map(escape_name, table.questions), *prior_heading], []
    if table.costs is not None:
        yield ["cost"], [*map(repr, table.costs.tolist()), *[""] * len(prior_heading)]
    # In a sheet that never says no, a blank would read as no.
    unknown = "" if (table.answers == NO).any() else "?"
    spellings = np.array(["0", "1", unknown], dtype=object)  # UNKNOWN, being -1, picks the last
    for row, item in enumerate(table.items):
        answers = table.answers[row]
        cells = spellings[answers]
        if table.probabilities is not None:
            chances = table.probabilities[row]
            agrees = (answers != UNKNOWN) & ((chances > 0.5) == (answers == YES))
            graded = agrees & (chances > 0) & (chances < 1)
            cells[graded] = chances[graded].astype(str)
        prior = [] if table.priors is None else [repr(float(table.priors[row]))]
        yield [escape_name(item)], [*cells.tolist(), *prior]


def write_delimited(rows: Iterable[tuple[list[str], list[str]]], path: Path, separator: str) -> None:
    """Write rows of names and then numbers.

    Names are quoted for every separator, not just ours, lest a spreadsheet cut one and run a part of it.
    """
    lines = [separator.join([*map(_quoted, names), *numbers]).encode() + b"\n" for names, numbers in rows]
    with atomic_write(path) as file:
        if not all(line.isascii() for line in lines):
            file.write(codecs.BOM_UTF8)  # without it, Excel reads the local code page
        file.writelines(lines)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def check_workbook_size(table: Table) -> None:
    rows = len(table.items) + (table.costs is not None)
    columns = len(table.questions) + (table.priors is not None)
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise TooLarge(f"The table {TOO_MANY_CELLS}")
    if rows >= EXCEL_ROWS or columns >= EXCEL_COLUMNS:
        raise TooLarge(
            f"Excel's limit is {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Use CSV or .npz."
        )


def write_workbook(rows: Iterable[tuple[list[str], list[str]]], path: Path) -> None:
    """Write rows of names and then numbers."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    rows = list(rows)
    for name in (name for names, _ in rows for name in names):
        if ILLEGAL_CHARACTERS_RE.search(name):
            raise InvalidInput(f"{name!r} holds a control character, which .xlsx cannot. Use CSV or .npz.")
    with atomic_write(path) as file:
        book = Workbook(write_only=True)
        worksheet = book.create_sheet("Table")
        worksheet.freeze_panes = "B2"
        for names, numbers in rows:
            worksheet.append([*names, *map(_cell_value, numbers)])
        book.save(file)


def _cell_value(text: str) -> float | str | None:
    return float(text) if text[:1].isdigit() else text or None
