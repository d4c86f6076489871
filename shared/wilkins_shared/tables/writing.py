"""Writes a sheet's rows as CSV, TSV or a workbook."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.reading.delimited import SEPARATORS
from wilkins_shared.tables.reading.workbook import (
    EXCEL_COLUMNS,
    EXCEL_ROWS,
    MAX_WORKBOOK_CELLS,
    TOO_MANY_CELLS,
)
from wilkins_shared.tables.sheet_form import SheetRow

EXCEL_CELL_LENGTH = 32_767
MODEL_SHADE = "FFFFE699"  # amber
_NEEDS_QUOTES = re.compile(f'["\r\n{SEPARATORS}]')
_SHORT_NUMBER = re.compile(
    r"0|-?[1-9]\d{0,8}(\.\d{0,5}[1-9])?|-?0\.\d{0,3}[1-9]", re.ASCII
)  # reads back as spelt


def write_delimited(rows: Iterable[SheetRow], path: Path, separator: str) -> None:
    """Texts are quoted for every separator, lest a spreadsheet cut one and run a part of it."""
    lines = []
    for cells, texts, _ in rows:
        for place in texts:
            cells[place] = _quoted(cells[place])
        lines.append(separator.join(cells).encode() + b"\n")
    with atomic_write(path) as file:
        if not all(line.isascii() for line in lines):
            file.write(codecs.BOM_UTF8)  # without it, Excel reads the local code page
        file.writelines(lines)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def write_workbook(rows: Iterator[SheetRow], items: int, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
    from openpyxl.styles import Font, PatternFill

    header = next(rows)
    _check_workbook_size(items, len(header.cells) - 1)  # before the rows are made, and again with all of them
    sheet = [header, *rows]
    _check_workbook_size(len(sheet) - 1, len(header.cells) - 1)
    for text in (cells[place] for cells, texts, _ in sheet for place in texts):
        if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > EXCEL_CELL_LENGTH:
            cause = "is too long, or holds a control character, which .xlsx cannot"
            raise InvalidInput(f"{text[:80]!r} {cause}. Use CSV or .npz.")
    with atomic_write(path) as file:
        book = Workbook(write_only=True)
        worksheet = book.create_sheet("Table")
        worksheet.freeze_panes = "B2"
        fill, font = PatternFill("solid", fgColor=MODEL_SHADE), Font(name="Calibri", size=11, italic=True)
        for cells, texts, shaded in sheet:
            worded = {place for place in texts if not _SHORT_NUMBER.fullmatch(cells[place])}
            row: list[Any] = [_cell_value(text, place in worded) for place, text in enumerate(cells)]
            for place in set(shaded):
                row[place] = Cell(worksheet, 1, 1, row[place])  # `append` gives it its real position
                row[place].fill, row[place].font = fill, font
            worksheet.append(row)
        book.save(file)


def _check_workbook_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise TooLarge(f"The table {TOO_MANY_CELLS}")
    if rows >= EXCEL_ROWS or columns >= EXCEL_COLUMNS:
        raise TooLarge(
            f"Excel's limit is {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Use CSV or .npz."
        )


def _cell_value(text: str, is_worded: bool) -> float | str | None:
    return (text or None) if is_worded or text in ("", "?") else float(text)
