"""Tells a file's format by its contents, whatever it is called, and opens its sheets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wilkins_shared.tables.files.delimited import delimited_grid
from wilkins_shared.tables.files.grid import Grid
from wilkins_shared.tables.files.records import is_json, json_parts
from wilkins_shared.tables.files.source import Source
from wilkins_shared.tables.files.workbook import is_workbook, worksheets


@dataclass(frozen=True)
class Book:
    """A workbook's worksheets, a JSON file's lists of records, or the one sheet of a text file."""

    path: Path
    sheets: dict[str, Callable[[], Grid]]  # each is read when it is first called
    hidden: Sequence[str] = ()
    is_workbook: bool = False


def open_book(source: Source, *, spaces: bool = False, show_hidden: bool = False) -> Book:
    hidden: list[str] = []
    if is_workbook(source):
        sheets, hidden = worksheets(source, show_hidden)
    else:
        sheets = json_parts(source) if is_json(source) else {"": lambda: delimited_grid(source, spaces)}
    return Book(
        source.path, {name: cache(read) for name, read in sheets.items()}, hidden, is_workbook(source)
    )
