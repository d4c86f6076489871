"""Tells a bare list of items from a table, and reads it."""

import logging
import re
from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted, some
from wilkins_shared.tables.asking import is_yes_no_question
from wilkins_shared.tables.files.delimited import SEPARATORS
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid
from wilkins_shared.tables.files.key_formats import read_key
from wilkins_shared.tables.files.source import Source, read_bytes
from wilkins_shared.tables.files.workbook import is_workbook
from wilkins_shared.tables.lists import only_grid, read_names
from wilkins_shared.tables.names import Pool, name_key
from wilkins_shared.tables.reading.cells import ITEM_HEADINGS, parse
from wilkins_shared.tables.reading.propose.headings import names_items

_TITLE_LINES = 3
_PROSE_ENDINGS = ("", ".txt", ".md")
_MARKER = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[[ x]\] )?")
_SECTION = re.compile(r"#+ .*|[-=*_ ]{3,}|.*:\**")  # a heading, a rule, or what introduces some items
_DECORATED = re.compile(r"(\*\*?|__|`)([^*`]+)\1|\[([^]]+)]\(\S*\)")  # emphasis, code or a link
_WIDE_COMMAS = re.compile("[、，]")  # noqa: RUF001
_HEADINGS = {*ITEM_HEADINGS, "names", "thing", "things"}
_SURE_HEADINGS = ("name", "names", "item", "items")

log = logging.getLogger("wilkins.tables")


def read_item_list(path: Path, header: bool | None = None) -> list[str] | None:
    """The items of a file with one to a line or row, or with all on one line. None if it is a table."""
    source = Source(path, read_bytes(path))
    if path.suffix.lower() == ".npz" or (not is_workbook(source) and read_key(source)):
        return None
    is_prose = path.suffix.lower() in _PROSE_ENDINGS
    if (lines := _lines(only_grid(source, spaces=True), is_prose)) is None:
        return None
    if len(lines) == 1:
        lines = _filled(_WIDE_COMMAS.split(lines[0]))
    titles, lines = ([], lines) if header is False else _part_titles(lines, is_prose, bool(header))
    names = [line.replace("\xa0", " ") for line in lines]
    if is_prose or all(map(_MARKER.match, names)):
        names = list(map(_unmarked, names))
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(name_key(name), name)
    if len(distinct) < 2:
        raise InvalidInput(f"{path} needs at least two items, one on each line.")
    if len(distinct) < len(names):
        log.warning(
            "%s repeats a name %s. Each is used once.", path, counted(len(names) - len(distinct), "time")
        )
    try:
        items = Pool(distinct.values(), "item").names
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error
    if titles:
        headings = some([repr(title[:40]) for title in titles], 1)
        remark = f"under the heading {headings}. If that is an item, pass --no-header"
    else:
        remark = f"of which the first is {items[0][:40]!r}. If that is a heading, pass --header"
    log.info("%s: a list of %s items, %s.", path, f"{len(items):,}", remark)
    return items


def _lines(grid: Grid, is_prose: bool) -> list[str] | None:
    top = [_filled(cells) for _, cells in islice(grid.rows(), TOP_ROWS) if not cells[0].startswith("#")]
    wide = [cells for cells in top if len(cells) > 1]
    if len(top) == 1 and wide and grid.separator != " ":
        return wide[0]
    if _is_table(grid, is_prose, wide, len(top)):
        return None
    if grid.separator and (wide or is_prose):
        lines = (line.strip(SEPARATORS + " ") for line in read_names(grid.path))
        return [_unquoted(line) for line in lines if line]
    return [", ".join(_filled(cells)) for _, cells in grid.rows() if not cells[0].startswith("# ")]


def _is_table(grid: Grid, is_prose: bool, wide: list[list[str]], rows: int) -> bool:
    """`wide` holds those of the first `rows` that have several cells."""

    def mostly(is_so: Callable[[list[str]], bool]) -> bool:
        return 2 * sum(map(is_so, wide)) > rows

    if grid.separator == " ":  # "Error code 404" is a name
        return mostly(lambda cells: sum(parse(text).is_value for text in cells[1:]) > 1)
    if any(cells[0].lower() in _HEADINGS or is_yes_no_question(cells[-1]) for cells in wide):
        return True
    if not (is_prose and grid.separator == ","):
        return 2 * len(wide) > rows
    if mostly(lambda cells: any(parse(text).is_value for text in cells[1:])):  # "Smith, John" is a name too
        return True
    if mostly(lambda cells: len(cells) > 2):
        raise InvalidInput(
            f"{grid.path} could be a table, or a list with several items on a line. Save a table as .csv. "
            "Put a list's items one on each line, or in one column of a sheet if they hold commas."
        )
    return False


def _part_titles(lines: list[str], is_prose: bool, has_heading: bool) -> tuple[list[str], list[str]]:
    """The lines that are titles or headings, and the rest."""
    if is_prose:
        underlined = {line for line, below in pairwise(lines) if set(below) == {"="}}
        titles = {at for at, line in enumerate(lines) if line in underlined or _SECTION.fullmatch(line)}
    else:  # only these headings can stand below a title: "animal" or "label" could be an item
        top = enumerate(lines[: _TITLE_LINES + 1])
        titles = set(range(next((at + 1 for at, line in top if line.lower() in _SURE_HEADINGS), 0)))
    if lines and (has_heading or _is_heading(lines, is_prose)):
        titles.add(0)
    return [lines[at] for at in sorted(titles)], [line for at, line in enumerate(lines) if at not in titles]


def _unmarked(line: str) -> str:
    name = line[marker.end() :] if (marker := _MARKER.match(line)) else line
    return (inner[2] or inner[3]).strip() if (inner := _DECORATED.fullmatch(name)) else name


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
