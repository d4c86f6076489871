"""Text files, and the rows of CSV and its relatives."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files.source import open_text
from wilkins_shared.tables.table import MAX_CELLS

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

MAX_TEXT_BYTES = 1_000_000_000
TOP_ROWS = 50  # the header and the separator are found from these
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also occur within numbers
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_OUR_HEADER = re.compile(r"item([,\t])(?!\s)")
_LOOK_BACK = 10_000

log = logging.getLogger(__name__)


def find_separator(data: bytes, encoding: str, spaces: bool = False) -> str:
    """What parts a file's cells. Runs of `spaces` are a last resort."""
    top = list(islice(open_text(data, encoding), TOP_ROWS))
    if top and (stated := _DECLARED.fullmatch(top[0]) or _OUR_HEADER.match(top[0])):
        return stated[1]
    separator = max(SEPARATORS, key=lambda mark: _regularity(top, mark))
    lines = [line.strip() for line in top if line.strip() and line[0] != "#"]
    if spaces and 2 * sum(separator in line for line in lines) < len(lines):
        alike, width = _regularity([" ".join(line.split()) for line in lines], " ")
        if width > 2 and alike >= max(2, 0.7 * len(lines)):
            return " "
    return separator


def delimited_rows(data: bytes, path: Path, encoding: str, separator: str) -> Iterator[Row]:
    text = open_text(data, encoding)
    top = list(islice(text, TOP_ROWS))
    spare = sum(line.count(separator) for line in top)  # those of titles and the header part no cells
    if data.count(separator.encode()) - spare > MAX_CELLS:
        raise TooLarge(f"{path} is over the limit of {MAX_CELLS:,} cells.")
    text.seek(0)
    lines = map(str.strip, text) if separator == " " else text
    return islice(numbered_rows(lines, separator, path), bool(top and _DECLARED.fullmatch(top[0])), None)


def _regularity(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines `separator` cuts into the same number of cells, and that number."""
    try:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def numbered_rows(lines: Iterable[str], separator: str, path: Path, quote: str = '"') -> Iterator[Row]:
    number = 0
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InvalidInput(f"{path}, row {number + 1}: {error}. Is a quotation mark left open?") from error
