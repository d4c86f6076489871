"""Lists of names: the two files of a pools folder, and splits."""

from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.source import open_text, read_bytes, text_encoding
from wilkins_shared.tables.reading.delimited import (
    SEPARATORS,
    TOP_ROWS,
    Row,
)
from wilkins_shared.tables.reading.grid import Grid, place
from wilkins_shared.tables.reading.spellings import plain_spelling, unescape_name

MAX_LIST_BYTES = 50_000_000
_NO_SEPARATOR = "\x1f"
_SPLIT_HEADINGS = ("animal", "item", "animals", "items")


def read_names(path: Path) -> list[str]:
    """One name a line, without empty lines and `# comments`."""
    data = read_bytes(path, MAX_LIST_BYTES)
    lines = (line.strip() for line in open_text(data, text_encoding(data, path)))
    return [line for line in lines if line and not line.startswith("# ")]


def read_split(path: str | Path) -> list[str]:
    """The names in the `animal` or `item` column of a CSV, TSV or .xlsx file, repeats included."""
    path = Path(path)
    grid = Grid.of(read_bytes(path, MAX_LIST_BYTES), path)
    header, column, rows = _split_rows(grid)
    if len(header) == 1 and grid.separator:  # there is no separator, so a comma is part of the name
        header, column, rows = _split_rows(replace(grid, separator=_NO_SEPARATOR))
    names = []
    for number, cells in rows:
        name = unescape_name(cells[column].rstrip(SEPARATORS)) if column < len(cells) else ""
        if name:
            names.append(name)
        elif len(header) > 1:
            raise InvalidInput(f"{place(path, number, column, header[column])}: the name is missing.")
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
