"""The `.npz` table format: the table's arrays, with its names and manifest in the header."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from wilkins_shared.storage.archive import ArchiveFormat, Arrays, Header
from wilkins_shared.tables.table import OPTIONAL_ARRAYS, Manifest, Table

TABLE_FORMAT = ArchiveFormat("table", version=1, arrays=("answers", *OPTIONAL_ARRAYS))


def write_npz(table: Table, path: Path) -> None:
    header = {"items": table.items, "questions": table.questions, "manifest": asdict(table.manifest)}
    TABLE_FORMAT.write(path, header, table.arrays)


def read_npz(path: Path) -> Table:
    return TABLE_FORMAT.read(path, _table)


def _table(header: Header, arrays: Arrays) -> Table:
    fields: dict[str, Any] = {**arrays, "manifest": Manifest(**header["manifest"])}
    return Table(header["items"], header["questions"], **fields)
