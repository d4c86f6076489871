"""Lists of names: the two files of a pools folder, and splits."""

from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.formats.delimited import TOP_ROWS, open_text, read_bytes
from wilkins_shared.formats.layout import filled_rows, place
from wilkins_shared.formats.spellings import plain_spelling, unescape_name

MAX_LIST_BYTES = 50_000_000
_SPLIT_HEADINGS = ("animal", "item", "animals", "items")


def read_names(path: Path) -> list[str]:
    """One name a line, without empty lines and `# comments`."""
    lines = (line.strip() for line in open_text(read_bytes(path, MAX_LIST_BYTES), path))
    return [line for line in lines if line and not line.startswith("# ")]


def read_split(path: str | Path) -> list[str]:
    """The names in the `animal` or `item` column of a CSV, TSV or .xlsx file, repeats included."""
    path = Path(path)
    found, separator = filled_rows(path, MAX_LIST_BYTES)
    rows = [(number, cells) for number, cells in found if not cells[0].startswith("# ")]
    start, column = _find_split_heading([cells for _, cells in rows[:TOP_ROWS]], path)
    lone = separator is not None and len(rows[start][1]) == 1
    if lone:  # with one column there is no separator, and a comma is part of the name
        rows = _whole_lines(path)
        start, column = _find_split_heading([cells for _, cells in rows[:TOP_ROWS]], path)
    names = []
    for number, cells in rows[start + 1 :]:
        if column >= len(cells) or not cells[column].strip():
            raise InvalidInput(f"{place(path, number, column, rows[start][1][column])}: the name is missing.")
        names.append(unescape_name(cells[column]))
    if not names:
        raise InvalidInput(f"{path} has a header, but no names below it.")
    return names


def _whole_lines(path: Path) -> list[tuple[int, list[str]]]:
    lines = (line.rstrip(",;\t\r\n").strip() for line in open_text(read_bytes(path), path))
    return [
        (number, [line[1:-1].replace('""', '"') if line[0] == line[-1] == '"' else line])
        for number, line in enumerate(lines, 1)
        if line.strip('"') and not line.startswith("# ")
    ]


def _find_split_heading(top: list[list[str]], path: Path) -> tuple[int, int]:
    for start, cells in enumerate(top):
        headings = [plain_spelling(cell) for cell in cells]
        for heading in _SPLIT_HEADINGS:
            if heading in headings:
                return start, headings.index(heading)
    seen = f"It starts with {', '.join(top[0])[:80]!r}." if top else "It is empty."
    raise InvalidInput(f"{path} needs a column headed 'animal' or 'item'. {seen}")
