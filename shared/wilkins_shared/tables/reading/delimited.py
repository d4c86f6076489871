"""Text files, and the rows of CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.table import MAX_CELLS

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

MAX_TEXT_BYTES = 1_000_000_000
TOP_ROWS = 50  # the header and the separator are found from these
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also occur within numbers


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise TooLarge(f"{path} is over the limit of {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror or error}.") from error


def open_text(data: bytes, path: Path) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(data), _encoding(data, path), newline="")


def _encoding(data: bytes, path: Path) -> str:
    if b"\0" not in data[:1000]:
        try:
            data.isascii() or data.decode()
            return "utf-8-sig"
        except UnicodeDecodeError:
            pass
    from charset_normalizer import from_bytes

    matches = from_bytes(data)
    best = matches.best()
    if best is None or "\0" in str(best):
        raise InvalidInput(f"{path} is not text. Save it as CSV in UTF-8, or as .xlsx.")
    # A few accents fit many code pages equally well, and Windows' Western one is by far the commonest.
    tied = [match for match in matches if match.chaos <= best.chaos and not best.bom]
    if any("cp1252" in match.could_be_from_charset for match in tied):
        return "cp1252"
    return best.encoding


def delimited_rows(data: bytes, path: Path, separator: str | None = None) -> tuple[Iterator[Row], str]:
    """The rows of a text file, and the separator between its cells."""
    text = open_text(data, path)
    top = list(islice(text, TOP_ROWS))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', top[0], re.IGNORECASE) if top else None
    if separator is None:
        separator = declared[1] if declared else max(SEPARATORS, key=lambda mark: _regularity(top, mark))
    spare = sum(line.count(separator) for line in top)  # those of titles and the header part no cells
    if data.count(separator.encode()) - spare > MAX_CELLS:
        raise TooLarge(f"{path} is over the limit of {MAX_CELLS:,} cells.")
    text.seek(0)
    return islice(_numbered_rows(text, separator, path), bool(declared), None), separator


def _regularity(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines `separator` cuts into the same number of cells, and that number."""
    try:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _numbered_rows(text: TextIO, separator: str, path: Path) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(text, delimiter=separator, skipinitialspace=True), 1):
            yield number, cells
    except csv.Error as error:
        raise InvalidInput(f"{path}, row {number + 1}: {error}. Is a quotation mark left open?") from error
