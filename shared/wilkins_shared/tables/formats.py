"""Tables, pools and splits on disk."""

import logging
from collections.abc import Sequence
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.npz import read_npz, write_npz
from wilkins_shared.tables.reading.layout import Account, Remarks
from wilkins_shared.tables.reading.lists import read_names, read_split
from wilkins_shared.tables.reading.options import ReadOptions
from wilkins_shared.tables.reading.reader import read_file
from wilkins_shared.tables.sheet_form import sheet_rows
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_shared.tables.writing import write_delimited, write_workbook

__all__ = ["ReadOptions", "read_names", "read_split", "read_table", "write_table"]

_HEADINGS_SHOWN = 8

log = logging.getLogger("wilkins.tables")


def read_table(path: Path, options: ReadOptions) -> Table:
    return read_with_remarks(path, options)[0]


def read_with_remarks(path: Path, options: ReadOptions) -> tuple[Table, list[Remarks]]:
    """The table, and the columns of its sheet that are no part of it."""
    if path.suffix.lower() != ".npz":
        table, account = read_file(path, options)
        for warning in account.warnings:
            log.warning("%s", warning)
        log.info("%s: %s", path, _understood(table, account))
    elif options == ReadOptions():
        table, account = read_npz(path), Account()
    else:
        raise InvalidInput(f"{path} is a table already, and takes no options such as {options.flags()[0]}.")
    object.__setattr__(table, "folder", path.absolute().parent)  # `replace` would check every cell again
    return table, account.remarks


def _understood(table: Table, account: Account) -> str:
    choices = sum(isinstance(trait, Choice) for trait in table.traits)
    counts = {
        "yes/no question": len(table.questions) - sum(len(trait.questions) for trait in table.traits),
        "choice": choices,
        "number": len(table.traits) - choices,
        "picture": len(table.notes.pictures),
        "link": len(table.notes.links),
    }
    held = ", ".join(_counted(count, noun) for noun, count in counts.items() if count)
    left_out = ", ".join(repr(heading[:40]) for heading in account.left_out[:_HEADINGS_SHOWN]) or "nothing"
    if len(account.left_out) > _HEADINGS_SHOWN:
        left_out += f" and {len(account.left_out) - _HEADINGS_SHOWN:,} more"
    if table.model_labelled is not None:
        held += f"; {_counted(int(table.model_labelled.sum()), 'model-labelled cell')}"
    items = f"{_counted(len(table.items), 'item')} such as {table.items[0][:40]!r}"
    return f"{items}, named by {account.names}; {held}; left out {left_out}."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".npz", ".csv", ".tsv", ".xlsx"):
        raise InvalidInput(f"Cannot write {path}: its name must end in .npz, .csv, .tsv or .xlsx.")


def write_table(table: Table, path: Path, remarks: Sequence[Remarks] = ()) -> None:
    """Only a sheet holds the `remarks`."""
    check_ending(path)
    match path.suffix.lower():
        case ".npz":
            write_npz(table, path)
        case ".xlsx":
            write_workbook(sheet_rows(table, remarks), len(table.items), path)
        case ending:
            write_delimited(sheet_rows(table, remarks), path, "," if ending == ".csv" else "\t")
