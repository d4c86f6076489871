"""Tells a bare list of items from a table, and reads it."""

import logging
import re
from itertools import islice
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import Pool, name_key
from wilkins_shared.tables.reading.delimited import SEPARATORS, TOP_ROWS, read_bytes
from wilkins_shared.tables.reading.grid import Grid
from wilkins_shared.tables.reading.headings import ITEM_HEADINGS, is_yes_no_question, names_items
from wilkins_shared.tables.reading.lists import read_names
from wilkins_shared.tables.reading.sdd import is_xml
from wilkins_shared.tables.reading.spellings import is_value

_TITLE_LINES = 3
_PROSE_ENDINGS = ("", ".txt", ".md")
_MARKER = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[[ x]\] )?")
_HEADINGS = {*ITEM_HEADINGS, "names", "thing", "things"}

log = logging.getLogger("wilkins.tables")


def read_item_list(path: Path, header: bool | None = None) -> list[str] | None:
    """The items of a file with one to a line or row, or with all on one line. None if it is a table."""
    if path.suffix.lower() == ".npz" or is_xml(data := read_bytes(path)):
        return None
    is_prose = path.suffix.lower() in _PROSE_ENDINGS
    if (lines := _lines(Grid.of(data, path, spaces=True), is_prose)) is None:
        return None
    if header is not False and not is_prose:
        lines = _below_titles(lines)
    has_heading = bool(lines) and (_is_heading(lines, is_prose) if header is None else header)
    names = [line.replace("\xa0", " ") for line in lines[has_heading:]]
    if all(map(_MARKER.match, names)):
        names = [_MARKER.sub("", name, count=1) for name in names]
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(name_key(name), name)
    if len(distinct) < 2:
        raise InvalidInput(f"{path} needs at least two items, one on each line.")
    if len(distinct) < len(names):
        log.warning("%s repeats a name %d time(s). Each is used once.", path, len(names) - len(distinct))
    try:
        items = Pool(distinct.values(), "item").names
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error
    if has_heading:
        remark = f"under the heading {lines[0][:40]!r}. If that is an item, pass --no-header"
    else:
        remark = f"of which the first is {items[0][:40]!r}. If that is a heading, pass --header"
    log.info("%s: a list of %s items, %s.", path, f"{len(items):,}", remark)
    return items


def _lines(grid: Grid, is_prose: bool) -> list[str] | None:
    top = [_filled(cells) for _, cells in islice(grid.rows(), TOP_ROWS) if not cells[0].startswith("#")]
    wide = [cells for cells in top if len(cells) > 1]
    if len(top) == 1 and wide and grid.separator != " ":
        return wide[0]
    # Names may hold spaces and commas, as in "Smith, John". Then only answers beside them make a table.
    may_be_names = grid.separator == " " or (is_prose and grid.separator == ",")
    first_answer = 2 if grid.separator == " " else 1  # "Boeing 747" is a name
    telling = [cells for cells in wide if any(map(is_value, cells[first_answer:]))]
    is_grid = len(wide) == len(top) and len(set(map(len, wide))) == 1 and len(wide[0]) > 2
    has_headings = any(cells[0].lower() in _HEADINGS or is_yes_no_question(cells[-1]) for cells in wide)
    if (grid.separator != " " and (is_grid or has_headings)) or 2 * len(
        telling if may_be_names else wide
    ) > len(top):
        return None
    if isinstance(grid.source, bytes) and (wide or is_prose):
        return [
            _unquoted(line.strip(SEPARATORS + " "))
            for line in read_names(grid.path)
            if line.strip(SEPARATORS + " ")
        ]
    return [", ".join(_filled(cells)) for _, cells in grid.rows() if not cells[0].startswith("# ")]


def _below_titles(lines: list[str]) -> list[str]:
    """From the heading on. "Animal" could be an item, so it does not count."""
    headings = (
        at
        for at, line in enumerate(lines[: _TITLE_LINES + 1])
        if line.lower() in _HEADINGS - {"animal", "animals"}
    )
    return lines[next(headings, 0) :]


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 2 and line[0] == line[-1] == '"' else line


def _is_heading(lines: list[str], is_prose: bool) -> bool:
    """In a sheet "Plant" heads a column, but "apple tree" does not. In plain text, either is an item."""
    first, words = lines[0], lines[0].lower().replace("_", " ").split()
    is_title = first.endswith(":") or (not _MARKER.match(first) and all(map(_MARKER.match, lines[1:])))
    is_noun = len(words) == 1 or words[-1] in ("name", "names")
    return is_title or " ".join(words) in _HEADINGS or (not is_prose and is_noun and names_items(first))
