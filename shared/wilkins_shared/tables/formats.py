"""Tables, pools and splits on disk."""

from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.npz import read_npz, write_npz
from wilkins_shared.tables.reading.delimited import read_bytes
from wilkins_shared.tables.reading.lists import read_names, read_split
from wilkins_shared.tables.reading.meaning import table_from_sheet
from wilkins_shared.tables.reading.sdd import is_xml, read_sdd
from wilkins_shared.tables.reading.sheet import read_sheet
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.writing import check_workbook_size, sheet_rows, write_delimited, write_workbook

__all__ = ["read_names", "read_split", "read_table", "write_table"]


def read_table(path: Path) -> Table:
    return replace(_read_table(path), folder=path.absolute().parent)


def _read_table(path: Path) -> Table:
    if path.suffix.lower() == ".npz":
        return read_npz(path)
    if is_xml(data := read_bytes(path)):
        return read_sdd(data)[0]
    del data
    return table_from_sheet(read_sheet(path))


def write_table(table: Table, path: Path) -> None:
    match path.suffix.lower():
        case ".npz":
            write_npz(table, path)
        case ".csv":
            write_delimited(sheet_rows(table), path, ",")
        case ".tsv":
            write_delimited(sheet_rows(table), path, "\t")
        case ".xlsx":
            check_workbook_size(table)
            write_workbook(sheet_rows(table), path)
        case _:
            raise InvalidInput(f"Cannot write {path}: its name must end in .npz, .csv, .tsv or .xlsx.")
