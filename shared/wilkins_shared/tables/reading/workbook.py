"""The rows of an Excel workbook."""

import io
import logging
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.reading.delimited import TOP_ROWS, Row
from wilkins_shared.tables.reading.spellings import is_value

MAX_WORKBOOK_CELLS = 2_000_000
MAX_WORKBOOK_BYTES = 100_000_000  # unpacked
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
TOO_MANY_CELLS = f"is over the limit of {MAX_WORKBOOK_CELLS:,} cells for .xlsx. Use CSV or .npz."

log = logging.getLogger(__name__)


def workbook_rows(data: bytes, path: Path) -> list[Row]:
    """The rows of the first visible sheet that holds a table, with formulas as their saved values."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise TooLarge(f"{path} unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes. Use CSV.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            return list(_worksheet_rows(_choose_worksheet(book, path), path))
    except InvalidInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML parsers raise
        raise InvalidInput(f"{path} is cut short, damaged or not an .xlsx workbook ({error}).") from error


def _choose_worksheet(book: Any, path: Path) -> Any:
    def likeness(worksheet: Any) -> tuple[int, bool]:
        top = [list(filter(None, cells)) for _, cells in islice(_worksheet_rows(worksheet, path), TOP_ROWS)]
        grid = [cells for cells in top if len(cells) > 1]
        return (len(top) > 1) + (len(grid) > 1), any(is_value(cell) for cells in grid[1:] for cell in cells)

    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if len(visible) == 1:
        return visible[0]
    chosen = max(visible, key=likeness)
    log.warning("%s has %d sheets: reading %r.", path, len(visible), chosen.title)
    return chosen


def _worksheet_rows(worksheet: Any, path: Path) -> Iterator[Row]:
    worksheet.reset_dimensions()  # the stated size is often wrong, and rows would be padded to it
    seen = 0
    for number, values in enumerate(worksheet.iter_rows(values_only=True), 1):
        seen += len(values[1:])
        if seen > MAX_WORKBOOK_CELLS + EXCEL_COLUMNS or number > EXCEL_ROWS:
            raise TooLarge(f"{path} {TOO_MANY_CELLS}")
        if any(value is not None for value in values):
            yield number, ["" if value is None else str(value) for value in values]
