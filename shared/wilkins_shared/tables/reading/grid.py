"""A file of any format as rows of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files.source import open_text, text_encoding
from wilkins_shared.tables.reading.delimited import (
    Row,
    delimited_rows,
    find_separator,
)
from wilkins_shared.tables.reading.records import arff_rows, is_arff, is_json, json_rows
from wilkins_shared.tables.reading.workbook import workbook_rows

MAX_SHEET_COLUMNS = 100_000
_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKDOWN_RULE = re.compile(r"[\s:]*-{3}[-\s:]*")
_MARKDOWN_FENCE = re.compile(r"```\w*")
_SNIFFED_CHARACTERS = 50_000


@dataclass(frozen=True)
class Grid:
    path: Path
    source: bytes | list[Row]  # delimited text is parsed as it is read, since it may be large
    separator: str | None = None  # None where a row may leave out its last cells
    encoding: str = "utf-8"

    @classmethod
    def of(cls, data: bytes, path: Path, encoding: str | None = None, *, spaces: bool = False) -> "Grid":
        """The contents decide the format, whatever the file is called. `spaces` may then part its cells."""
        if data.startswith(_XLS_START):
            raise InvalidInput(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
        if data.startswith(_ZIP_START):
            return cls(path, workbook_rows(data, path))
        encoding = text_encoding(data, path, encoding)
        start = open_text(data, encoding).read(_SNIFFED_CHARACTERS)
        if is_json(start, path):
            return cls(path, json_rows(data.decode(encoding), path))
        if is_arff(start):
            return cls(path, arff_rows(data.decode(encoding), path), ",")
        return cls(path, data, find_separator(data, encoding, spaces), encoding)

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty. The caller may change them."""
        if isinstance(self.source, bytes):
            rows = delimited_rows(self.source, self.path, self.encoding, self.separator or ",")
        else:
            rows = ((number, list(cells)) for number, cells in self.source)
        for number, cells in rows:
            if len(cells) > MAX_SHEET_COLUMNS:
                raise TooLarge(
                    f"{self.path}, row {number} is over the limit of {MAX_SHEET_COLUMNS:,} columns."
                )
            if any(map(str.strip, cells)) and not self._is_markdown(cells):
                yield number, cells

    def _is_markdown(self, cells: list[str]) -> bool:
        """The line under a header, or the fence around a table that was copied from a page."""
        if len(cells) == 1:
            return bool(_MARKDOWN_FENCE.fullmatch(cells[0]))
        return self.separator == "|" and bool(_MARKDOWN_RULE.fullmatch("".join(cells)))


def place(path: Path, row: int, column: int, heading: str = "") -> str:
    """Name a cell as its owner would look for it."""
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    named = f" ({heading.strip()[:80]!r})" if heading.strip() else ""
    return f"{path}, row {row}, column {column + 1} [{letters}{row}]{named}"
