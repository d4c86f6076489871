"""CSV and its relatives, Markdown tables, and the ARFF of Weka and KEEL."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid, Marks, Row
from wilkins_shared.tables.files.source import Source
from wilkins_shared.tables.names import one_line
from wilkins_shared.tables.table import MAX_CELLS

SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also occur within numbers
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_OUR_HEADER = re.compile(r"item([,\t])(?!\s)")
_MARKDOWN_RULE = re.compile(r"[\s:]*-{3}[-\s:]*")
_MARKDOWN_FENCE = re.compile(r"```\w*")
_ARFF_START = re.compile(r"(\s*%.*\n)*\s*@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))""", re.IGNORECASE)


def delimited_grid(source: Source, spaces: bool = False, separator: str | None = None) -> Grid:
    """Runs of `spaces` may part the cells, as a last resort."""
    if _ARFF_START.match(source.start):
        return _arff_grid(source)
    top = list(islice(source.open(), TOP_ROWS))
    separator = separator or _find_separator(top, spaces)
    spare = sum(line.count(separator) for line in top)  # those of titles and the header part no cells
    if source.data.count(separator.encode()) - spare > MAX_CELLS:
        raise TooLarge(f"{source.path} is over the limit of {MAX_CELLS:,} cells.")
    lines = map(str.strip, source.open()) if separator == " " else source.open()
    rows = islice(_rows(lines, separator, source.path), bool(top and _DECLARED.fullmatch(top[0])), None)
    return Grid.of(source.path, (row for row in rows if not _is_markdown(row[1], separator)), separator)


def _find_separator(top: list[str], spaces: bool) -> str:
    if top and (stated := _DECLARED.fullmatch(top[0]) or _OUR_HEADER.match(top[0])):
        return stated[1]
    separator = max(SEPARATORS, key=lambda mark: _regularity(top, mark))
    lines = [line.strip() for line in top if line.strip() and line[0] != "#"]
    if spaces and 2 * sum(separator in line for line in lines) < len(lines):
        alike, width = _regularity([one_line(line) for line in lines], " ")
        if width > 2 and alike >= max(2, 0.7 * len(lines)):
            return " "
    return separator


def _regularity(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines `separator` cuts into the same number of cells, and that number."""
    try:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _rows(lines: Iterable[str], separator: str, path: Path, quote: str = '"') -> Iterator[Row]:
    number = 0
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InvalidInput(f"{path}, row {number + 1}: {error}. Is a quotation mark left open?") from error


def _is_markdown(cells: list[str], separator: str) -> bool:
    """The line under a header, or the fence around a table that was copied from a page."""
    if len(cells) == 1:
        return bool(_MARKDOWN_FENCE.fullmatch(cells[0]))
    return separator == "|" and bool(_MARKDOWN_RULE.fullmatch("".join(cells)))


def _arff_grid(source: Source) -> Grid:
    lines = [line.strip() for line in source.open()]
    headings = ["".join(found.groups("")) for found in map(_ATTRIBUTE.match, lines) if found]
    cells = ["" if line.startswith(("@", "%")) else line for line in lines]
    rows = _rows(cells, ",", source.path, "'" if any("'" in line for line in cells) else '"')
    return Grid.of(source.path, chain([(1, headings)], rows), ",", Marks(has_header=True))
