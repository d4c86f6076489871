"""Where the header and the names are in a file that a person laid out."""

from collections.abc import Iterator
from pathlib import Path

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.reading.delimited import MAX_TEXT_BYTES, Row, delimited_rows, read_bytes
from wilkins_shared.tables.reading.spellings import ITEM_HEADINGS, is_gap, is_value, plain_spelling
from wilkins_shared.tables.reading.workbook import workbook_rows

MAX_SHEET_COLUMNS = 100_000
_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLED_CELLS = 200


def filled_rows(
    path: Path, limit: int = MAX_TEXT_BYTES, separator: str | None = None
) -> tuple[Iterator[Row], str | None]:
    """A file's rows that are not empty, and its separator, which is None for a workbook."""
    data = read_bytes(path, limit)
    if data.startswith(_XLS_START):
        raise InvalidInput(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if data.startswith(_ZIP_START):
        return _filled(iter(workbook_rows(data, path)), path), None
    rows, separator = delimited_rows(data, path, separator)
    return _filled(rows, path), separator


def _filled(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    for number, cells in rows:
        if len(cells) > MAX_SHEET_COLUMNS:
            raise TooLarge(f"{path}, row {number} is over the limit of {MAX_SHEET_COLUMNS:,} columns.")
        if any(map(str.strip, cells)):
            yield number, cells


def find_header(top: list[list[str]]) -> int:
    """Which of a file's first rows is the header. Titles, notes and group headings have fewer cells."""
    rows = [[cell for cell in cells if cell.strip()] for cells in top]
    widest = max(map(len, rows))
    header = 0
    for index, cells in enumerate(rows):
        if plain_spelling(cells[0]) in ITEM_HEADINGS and 2 * len(cells) > widest:
            return index if index == 0 or not _has_values(cells) else header
        # A header may leave the corner above the names empty.
        held = len(rows[header]) + (len(rows[header]) < len(top[header]) and not top[header][0].strip())
        if len(cells) > held and (not _has_values(cells) or held == 1):
            header = index
    return header


def _has_values(cells: list[str]) -> bool:
    return any(map(is_value, cells[1:_SAMPLED_CELLS]))


def find_name_column(header: list[str], body: list[list[str]]) -> int:
    """The first column in use, unless it holds no names and another is headed as names."""
    used = (column for column in range(len(header)) if any(_column([header, *body], column)))
    first = next(used)
    headed = [column for column, text in enumerate(header) if plain_spelling(text) in ITEM_HEADINGS]
    names = _column(body, first)
    unlike_names = all(is_gap(name) or is_value(name) for name in names) or 2 * len(set(names)) <= len(names)
    return headed[0] if headed and unlike_names else first


def _column(rows: list[list[str]], column: int) -> list[str]:
    return [plain_spelling(cells[column]) for cells in rows if column < len(cells)]


def place(path: Path, row: int, column: int, heading: str = "") -> str:
    """Name a cell as its owner would look for it."""
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    named = f" ({heading.strip()[:80]!r})" if heading.strip() else ""
    return f"{path}, row {row}, column {column + 1} [{letters}{row}]{named}"
