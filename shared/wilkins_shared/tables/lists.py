"""Files that are no tables: the two lists of a pools folder, splits, and plain rows."""

from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.book import open_book
from wilkins_shared.tables.files.delimited import SEPARATORS, delimited_grid
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid, Row, place
from wilkins_shared.tables.files.source import Source, read_bytes
from wilkins_shared.tables.reading.cells import plain_spelling, unescape_name
from wilkins_shared.tables.reading.options import Doubt
from wilkins_shared.tables.reading.propose.shape import choose_sheet

MAX_LIST_BYTES = 50_000_000
_NO_SEPARATOR = "\x1f"
_SPLIT_HEADINGS = ("animal", "item", "animals", "items")
_SPACES = str.maketrans("\xa0\u202f\u2007", "   ")


def read_names(path: Path) -> list[str]:
    """One name a line, without empty lines and `# comments`."""
    lines = (
        line.translate(_SPACES).strip() for line in Source(path, read_bytes(path, MAX_LIST_BYTES)).open()
    )
    return [line for line in lines if line and not line.startswith("# ")]


def read_rows(path: Path) -> list[Row]:
    """The rows that are not empty, of a sheet in any format."""
    return list(only_grid(Source(path, read_bytes(path, MAX_LIST_BYTES))).rows())


def only_grid(source: Source, spaces: bool = False) -> Grid:
    book = open_book(source, spaces=spaces)
    try:
        return book.sheets[choose_sheet(book, None)]()
    except Doubt as doubt:
        raise InvalidInput(str(doubt)) from None


def read_split(path: str | Path) -> list[str]:
    """The names in the `animal` or `item` column of a sheet, repeats included."""
    grid = only_grid(source := Source(Path(path), read_bytes(Path(path), MAX_LIST_BYTES)))
    header, column, rows = _split_rows(grid)
    if len(header) == 1 and grid.separator:  # there is no separator, so a comma is part of the name
        header, column, rows = _split_rows(delimited_grid(source, separator=_NO_SEPARATOR))
    names = []
    for number, cells in rows:
        if name := "".join(cells[column : column + 1]).translate(_SPACES).rstrip(SEPARATORS + " "):
            names.append(unescape_name(name))
        elif len(header) > 1:
            raise InvalidInput(f"{place(grid.path, number, column, header[column])}: the name is missing.")
    if not names:
        raise InvalidInput(f"{path} has a header, but no names below it.")
    return names


def _split_rows(grid: Grid) -> tuple[list[str], int, list[Row]]:
    """The header, the column of names, and the rows below."""
    rows = [row for row in grid.rows() if not row[1][0].startswith("# ")]
    for start, (_, cells) in enumerate(rows[:TOP_ROWS]):
        headings = [plain_spelling(cell) for cell in cells]
        for heading in _SPLIT_HEADINGS:
            if heading in headings:
                return cells, headings.index(heading), rows[start + 1 :]
    seen = f"It starts with {', '.join(rows[0][1])[:80]!r}." if rows else "It is empty."
    raise InvalidInput(f"{grid.path} needs a column headed 'animal' or 'item'. {seen}")
