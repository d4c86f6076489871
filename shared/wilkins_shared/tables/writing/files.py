"""Writes a sheet's rows as CSV, TSV or a workbook."""

import codecs
import io
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.account import Extras
from wilkins_shared.tables.files.delimited import SEPARATORS
from wilkins_shared.tables.files.grid import Grid, letters
from wilkins_shared.tables.files.workbook import EXCEL_COLUMNS, EXCEL_ROWS, MAX_WORKBOOK_CELLS, TOO_MANY_CELLS
from wilkins_shared.tables.writing.sheet import SheetRow

EXCEL_CELL_LENGTH = 32_767
MODEL_SHADE = "FFFFE699"  # amber
_NEEDS_QUOTES = re.compile(f'["\r\n{SEPARATORS}]')
_READS_BACK_AS_SPELT = re.compile(r"0|-?[1-9]\d{0,8}(\.\d{0,5}[1-9])?|-?0\.\d{0,3}[1-9]", re.ASCII)


def write_delimited(rows: Iterable[SheetRow], path: Path, separator: str) -> None:
    """Texts are quoted for every separator, lest a spreadsheet cut one and run a part of it."""
    lines = []
    for cells, texts, *_ in rows:
        for place in texts:
            if _NEEDS_QUOTES.search(cells[place]):
                cells[place] = '"' + cells[place].replace('"', '""') + '"'
        lines.append(separator.join(cells).encode() + b"\n")
    with atomic_write(path) as file:
        if not all(line.isascii() for line in lines):
            file.write(codecs.BOM_UTF8)  # without it, Excel reads the local code page
        file.writelines(lines)


def write_workbook(rows: Iterator[SheetRow], items: int, extras: Extras, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    header = next(rows)
    _check_workbook_size(items, len(header.cells) - 1)  # before the rows are made, and again with all of them
    own = [header, *rows, *map(_as_it_was, extras.hidden_rows)]
    _check_workbook_size(len(own) - 1, len(header.cells) - 1)
    others = [(name, _other_sheet(grid), grid.marks, is_hidden) for name, grid, is_hidden in extras.sheets]
    for sheet in (own, *(sheet for _, sheet, *_ in others)):
        for text in (cells[place] for cells, texts, *_ in sheet for place in texts):
            if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > EXCEL_CELL_LENGTH:
                cause = "is too long, or holds a control character, which .xlsx cannot"
                raise InvalidInput(f"{text[:80]!r} {cause}. Use CSV or .npz.")
    with atomic_write(path) as file:
        book = Workbook(write_only=True)
        (worksheet := book.create_sheet("Table")).freeze_panes = "B2"
        _fill(worksheet, own, range(len(own) + 1 - len(extras.hidden_rows), len(own) + 1), header.hidden)
        for name, sheet, marks, is_hidden in others:
            worksheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", name)[:31])
            worksheet.sheet_state = "hidden" if is_hidden else "visible"
            _fill(worksheet, sheet, marks.hidden_rows, marks.hidden_columns)
        book.save(packed := io.BytesIO())  # on a full disk, a half-written archive would complain at exit
        file.write(packed.getbuffer())


def _as_it_was(cells: list[str]) -> SheetRow:
    return SheetRow(cells, range(len(cells)))


def _other_sheet(grid: Grid) -> list[SheetRow]:
    rows = dict(grid.rows()) | grid.marks.hidden_rows
    for column, cells in grid.marks.hidden_columns.items():
        for number, text in cells.items():
            row = rows.setdefault(number, [])
            row += [""] * (column + 1 - len(row))
            row[column] = text
    return [_as_it_was(rows.get(number, [])) for number in range(1, max(rows, default=0) + 1)]


def _fill(
    worksheet: Any, rows: list[SheetRow], hidden_rows: Collection[int], hidden_columns: Collection[int]
) -> None:
    from openpyxl.cell.cell import Cell
    from openpyxl.styles import Font, PatternFill

    for number in hidden_rows:
        worksheet.row_dimensions[number].hidden = True
    for column in hidden_columns:
        worksheet.column_dimensions[letters(column)].hidden = True
    fill, font = PatternFill("solid", fgColor=MODEL_SHADE), Font(name="Calibri", size=11, italic=True)
    for cells, texts, shaded, _ in rows:
        worded = {place for place in texts if not place or not _READS_BACK_AS_SPELT.fullmatch(cells[place])}
        row: list[Any] = [
            (text or None) if place in worded or text in ("", "?") else float(text)
            for place, text in enumerate(cells)
        ]
        for place in {*shaded, *(place for place in worded if cells[place].startswith(("#", "=")))}:
            row[place] = cell = Cell(worksheet, 1, 1, row[place])  # `append` gives it its real position
            cell.data_type = "s" if isinstance(cell.value, str) else "n"  # and never an error or a formula
        for place in shaded:
            row[place].fill, row[place].font = fill, font
        worksheet.append(row)


def _check_workbook_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise TooLarge(f"The table {TOO_MANY_CELLS}")
    if rows >= EXCEL_ROWS or columns >= EXCEL_COLUMNS:
        raise TooLarge(
            f"Excel's limit is {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Use CSV or .npz."
        )
