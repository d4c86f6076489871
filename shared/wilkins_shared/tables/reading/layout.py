"""Where the header, the names and the rows are in a grid that a person laid out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.reading.delimited import TOP_ROWS, Row
from wilkins_shared.tables.reading.grid import Grid, place
from wilkins_shared.tables.reading.headings import (
    ITEM_HEADINGS,
    RESERVED_NAMES,
    names_items,
    names_serials,
)
from wilkins_shared.tables.reading.spellings import is_gap, is_value, plain_spelling

SAMPLED_CELLS = 200

Remarks = tuple[str, list[str]]  # a column that asks nothing: its heading, and a text for each item


@dataclass
class Account:
    """What was done with a file, to be told once it has been read."""

    names: str = ""  # where they came from
    left_out: list[str] = field(default_factory=list)  # headings
    warnings: list[str] = field(default_factory=list)
    remarks: list[Remarks] = field(default_factory=list)  # what the columns that were left out hold


@dataclass
class Layout:
    """A header and the rows below it."""

    path: Path
    separator: str | None
    header_row: int
    headings: list[str]
    sample: list[Row]  # the first rows
    rows: Iterator[Row]  # all of them, to be read once
    account: Account
    name_column: int = 0
    locate: Callable[[int, int], tuple[int, int]] = lambda row, column: (row, column)  # a cell, in the file

    def fault(self, row: int, column: int, cause: str) -> InvalidInput:
        heading = self.headings[column] if column < len(self.headings) and row != self.header_row else ""
        row, column = self.locate(row, column)
        return InvalidInput(f"{place(self.path, row, column, heading)}: {cause}", row=row, column=column + 1)

    def misfit(self, number: int, cells: list[str]) -> InvalidInput | None:
        """Why a row cannot be made as long as the header, if it cannot."""
        width = len(self.headings)
        for column in range(width, len(cells)):
            if cells[column].strip():
                cause = "lies beyond the header. Does a cell hold an unquoted separator?"
                return self.fault(number, column, f"{cells[column][:80]!r} {cause}")
        if self.separator and any(map(str.strip, self.headings[len(cells) :])):
            cause = f"the row ends after {len(cells)} cells, but the header has {width}."
            return self.fault(number, len(cells), cause)
        return None

    def fitted_rows(self) -> Iterator[Row]:
        width = len(self.headings)
        for number, cells in self.rows:
            if len(cells) != width and (fault := self.misfit(number, cells)):
                raise fault
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]

    def sampled(self, column: int) -> list[str]:
        """A column's first cells, in plain spelling."""
        return [plain_spelling(cells[column]) if column < len(cells) else "" for _, cells in self.sample]

    def used_columns(self) -> list[int]:
        return [
            column for column, text in enumerate(self.headings) if text.strip() or any(self.sampled(column))
        ]

    def holds_words(self, column: int) -> bool:
        filled = [text for text in self.sampled(column) if not is_gap(text)]
        return 2 * sum(map(is_value, filled)) < len(filled)

    def column_named(self, text: str) -> int:
        """The column with this heading, or else the one that "column 3" or "3" counts to."""
        wanted, headings = plain_spelling(text), list(map(plain_spelling, self.headings))
        if headings.count(wanted) == 1:
            return headings.index(wanted)
        number = wanted.removeprefix("column ")
        if number.isdecimal() and len(number) < 9 and 0 < int(number) <= len(headings):
            return int(number) - 1
        if wanted in headings:
            example = f"column {headings.index(wanted) + 1}"
            raise InvalidInput(f"{self.path} has several columns headed {text!r}. Give one as {example!r}.")
        shown = ", ".join(repr(heading[:30]) for heading in self.headings[:15])
        raise InvalidInput(f"{self.path} has no column {text!r} among: {shown}.")

    def name_of(self, column: int) -> str:
        """What `column_named` takes for this column."""
        heading = " ".join(self.headings[column].split())
        is_unique = list(map(plain_spelling, self.headings)).count(plain_spelling(heading)) == 1
        return heading if heading and is_unique and heading.isprintable() else f"column {column + 1}"


def lay_out(grid: Grid, has_header: bool = True, *, search: bool = True) -> Layout:
    """The table within a grid. Without `search`, the header is the first row that has several cells."""
    rows = grid.rows()
    top = list(islice(rows, TOP_ROWS))
    if not top:
        raise InvalidInput(f"{grid.path} is empty.")
    if has_header and search:
        start = find_header([cells for _, cells in top])
    else:
        start = next((index for index, (_, cells) in enumerate(top) if is_tabular(cells)), 0)
    (header_row, headings), body = top[start], top[start + has_header :]
    if not has_header:
        header_row -= 1
        headings = [f"column {column + 1}" for column in range(len(headings))]
        while len(headings) > 1 and not any("".join(cells[len(headings) - 1 :]) for _, cells in body):
            headings.pop()
    elif grid.separator in (" ", "\t") and _lacks_corner(headings, body):
        headings = ["", *headings]
    account = Account()
    remaining = _without_notes(grid, chain(body, rows), header_row, headings, account)
    sample = list(islice(remaining, TOP_ROWS))
    return Layout(grid.path, grid.separator, header_row, headings, sample, chain(sample, remaining), account)


def is_tabular(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not cells[0].startswith("# ")


def _lacks_corner(headings: list[str], body: list[Row]) -> bool:
    """R writes no heading over the names."""
    longer = all(len(cells) == len(headings) + 1 and cells[-1] for _, cells in body)
    return longer and len(body) > 1 and not names_items(headings[0])


def _without_notes(
    grid: Grid, rows: Iterator[Row], last: int, headings: list[str], account: Account
) -> Iterator[Row]:
    """Drop comment lines, repeats of the header, and lone cells that stand apart below the table."""
    apart: list[Row] = []
    started = False
    for number, cells in rows:
        is_comment = cells[0].startswith("#") and len(cells) < len(headings) and grid.separator
        if cells == headings or is_comment:
            last = number
        elif number > last + 1 and started and sum(map(bool, cells)) == 1:
            apart.append((number, cells))
        else:
            yield from apart
            yield number, cells
            last, apart, started = number, [], True
    for number, cells in apart:
        account.warnings.append(f"{grid.path}, row {number}: left out {''.join(cells)[:80]!r} as a footnote.")


def find_header(top: list[list[str]]) -> int:
    """Which of a file's first rows is the header. Titles, notes and group headings have fewer cells."""
    rows = [[cell for cell in cells if cell.strip()] for cells in top]
    widest = max(map(len, rows))
    header = 0
    for index, cells in enumerate(rows):
        if plain_spelling(cells[0]) in ITEM_HEADINGS and 2 * len(cells) > widest:
            return index if index == 0 or not _has_values(cells) else header
        # A header may leave the corner above the names empty.
        held = len(rows[header]) + (len(rows[header]) < len(top[header]) and not top[header][0].strip())
        if len(cells) > held and (not _has_values(cells) or held == 1):
            header = index
    return header


def _has_values(cells: list[str]) -> bool:
    return any(map(is_value, cells[1:SAMPLED_CELLS]))


def find_name_column(layout: Layout) -> int:
    """The first column in use, unless another has the better heading for names."""
    first = next(
        column for column, text in enumerate(layout.headings) if text.strip() or any(layout.sampled(column))
    )
    heading, names = layout.headings[first], layout.sampled(first)
    are_values = all(is_gap(name) or is_value(name) for name in names)
    if plain_spelling(heading) in ITEM_HEADINGS and not are_values:
        return first
    unlike_names = (
        are_values or 2 * len(set(names)) <= len(names) or (heading.strip() and names_serials(heading))
    )
    headed = [column for column, text in enumerate(layout.headings) if plain_spelling(text) in ITEM_HEADINGS]
    worded = [column for column in headed if layout.holds_words(column)]
    if unlike_names and headed:
        return (worded or headed)[0]
    if names_items(heading) and not are_values:
        return first
    if unlike_names:
        better = [column for column, text in enumerate(layout.headings) if names_items(text)]
    else:
        better = [column for column in worded if "animal" not in plain_spelling(layout.headings[column])]
    return next((column for column in better if _holds_names(layout, column)), first)


def _holds_names(layout: Layout, column: int) -> bool:
    names = [name for name in layout.sampled(column) if name not in RESERVED_NAMES]
    return layout.holds_words(column) and len(set(names)) >= 0.8 * len(names)
