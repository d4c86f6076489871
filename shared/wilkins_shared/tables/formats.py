"""The one way to tables, pools and splits on disk. Nothing outside `tables/` imports what lies behind it."""

import logging
from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.account import Account, Extras
from wilkins_shared.tables.files.grid import TOP_ROWS, place
from wilkins_shared.tables.files.key_formats import read_key
from wilkins_shared.tables.files.source import Source, read_bytes
from wilkins_shared.tables.files.workbook import is_workbook
from wilkins_shared.tables.item_list import read_item_list
from wilkins_shared.tables.lists import read_names, read_rows, read_split
from wilkins_shared.tables.npz import read_npz, write_npz
from wilkins_shared.tables.reading.attempts import accounted_key, read_sheet
from wilkins_shared.tables.reading.cells import is_gap, plain_spelling, read_number
from wilkins_shared.tables.reading.options import Ambiguous, ReadOptions
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.writing.files import write_delimited, write_workbook
from wilkins_shared.tables.writing.sheet import sheet_rows

__all__ = [
    "TOP_ROWS",
    "Ambiguous",
    "Extras",
    "ReadOptions",
    "is_gap",
    "place",
    "plain_spelling",
    "read_bytes",
    "read_item_list",
    "read_names",
    "read_number",
    "read_rows",
    "read_split",
]

log = logging.getLogger("wilkins.tables")


def read_table(path: Path, options: ReadOptions, *, keep_sheets: bool = False) -> tuple[Table, Account]:
    """The table, and the account of its file, which is also logged."""
    table, account = read_quietly(path, options, keep_sheets)
    for warning in account.warnings:
        log.warning("%s", warning)
    if account.names:
        log.info("%s: %s", path, account.summary(table))
    object.__setattr__(table, "folder", path.absolute().parent)  # `replace` would check every cell again
    return table, account


def read_with_extras(path: Path, options: ReadOptions) -> tuple[Table, Extras]:
    """The table, and all else that its file holds, for `write_table` to keep."""
    table, account = read_table(path, options, keep_sheets=True)
    return table, account.extras


def read_quietly(path: Path, options: ReadOptions, keep_sheets: bool = False) -> tuple[Table, Account]:
    if path.suffix.lower() == ".npz":
        if flags := options.flags():
            raise InvalidInput(f"{path} is a table already, and takes no options such as {flags[0]}.")
        return read_npz(path), Account(path)
    source = Source(path, read_bytes(path), options.encoding)
    if is_workbook(source) or (key := read_key(source)) is None:
        return read_sheet(source, options, keep_sheets)
    return accounted_key(key, path, options)


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".npz", ".csv", ".tsv", ".xlsx"):
        raise InvalidInput(f"Cannot write {path}: its name must end in .npz, .csv, .tsv or .xlsx.")


def write_table(table: Table, path: Path, extras: Extras | None = None) -> None:
    """Only a sheet holds the `extras`, and only a workbook those that were hidden or on other sheets."""
    check_ending(path)
    ending, extras = path.suffix.lower(), extras or Extras()
    if ending == ".npz":
        write_npz(table, path)
    elif ending == ".xlsx":
        write_workbook(sheet_rows(table, extras), len(table.items), extras, path)
    else:
        shown = replace(extras, columns=[column for column in extras.columns if not column.is_hidden])
        write_delimited(sheet_rows(table, shown), path, "," if ending == ".csv" else "\t")
