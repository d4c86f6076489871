"""The cells of a sheet, with their addresses and what their format knows of them."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.table import MAX_CELLS

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Address = tuple[int, int]  # a row's number, and a column counted from 0

TOP_ROWS = 50  # a file's shape is judged from these
MAX_ROWS, MAX_COLUMNS, MAX_TEXTS = 1_000_000, 100_000, 5_000_000
UNSAVED = "#UNSAVED"  # stands for a formula whose value was not saved with it


@dataclass
class Marks:
    """What a format knows beyond the cells' texts."""

    has_header: bool = False  # the first row is made of the names of fields
    links: dict[Address, str] = field(default_factory=dict)
    covered: set[Address] = field(default_factory=set)  # merged with the cell to their left
    hidden_rows: dict[int, list[str]] = field(default_factory=dict)
    hidden_columns: dict[int, dict[int, str]] = field(default_factory=dict)  # their cells, by row


@dataclass(frozen=True, eq=False)
class Grid:
    """Each different text is kept once, so that a large sheet takes a few bytes for a cell."""

    path: Path
    texts: list[str]  # without outer spaces; the first is blank
    codes: NDArray[np.integer]  # [row, column]: places in `texts`. Empty rows are not kept
    numbers: list[int]  # [row]: as a spreadsheet shows them
    lengths: list[int]  # [row]: how many cells the file has for it
    separator: str | None  # None where a row may leave out its last cells
    marks: Marks

    @classmethod
    def of(
        cls, path: Path, rows: Iterable[Row], separator: str | None = None, marks: Marks | None = None
    ) -> "Grid":
        known, flat, numbers, lengths, width = _Codes(path), array("i"), [], [], 0
        for number, cells in rows:
            if any(codes := list(map(known.__getitem__, cells))):
                flat.fromlist(codes)
                numbers.append(number)
                lengths.append(len(codes))
                width = max(width, len(codes))
                _check_size(path, len(numbers), width)
        packed = np.frombuffer(flat, np.intc).astype(np.min_scalar_type(len(known.texts)))
        del flat
        if len(packed) < len(numbers) * width:
            padded = np.zeros((len(numbers), width), packed.dtype)
            padded[np.arange(width) < np.array(lengths)[:, None]] = packed
            packed = padded
        shaped = np.asfortranarray(packed.reshape(len(numbers), width))  # it is mostly read by column
        return cls(path, known.texts, shaped, numbers, lengths, separator, marks or Marks())

    def row(self, row: int) -> list[str]:
        return [self.texts[code] for code in self.codes[row, : self.lengths[row]].tolist()]

    def rows(self) -> Iterator[Row]:
        return ((number, self.row(row)) for row, number in enumerate(self.numbers))


class _Codes(dict[str, int]):
    def __init__(self, path: Path) -> None:
        super().__init__({"": 0})
        self.path, self.texts = path, [""]

    def __missing__(self, text: str) -> int:
        if len(self.texts) > MAX_TEXTS:
            raise TooLarge(f"{self.path} is over the limit of {MAX_TEXTS:,} different texts. Use .npz.")
        self[text] = code = self.setdefault(bare := text.strip(), len(self.texts))
        if code == len(self.texts):
            self.texts.append(bare)
        return code


def _check_size(path: Path, rows: int, columns: int) -> None:
    cells = (rows - TOP_ROWS) * (columns - 1)  # headings and names are no cells of the table
    if rows > MAX_ROWS + TOP_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        raise TooLarge(f"{path} is over the limit of {limits}.")


def letters(column: int) -> str:
    """What a spreadsheet calls a column."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def place(path: Path, row: int, column: int, heading: str = "") -> str:
    """Name a cell as its owner would look for it."""
    named = f" ({heading[:80]!r})" if heading else ""
    return f"{path}, row {row}, column {column + 1} [{letters(column)}{row}]{named}"
