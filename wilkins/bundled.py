"""The animal table that ships with Wilkins."""

from dataclasses import replace
from pathlib import Path

from wilkins_shared.tables.formats import ReadOptions, read_quietly
from wilkins_shared.tables.table import Manifest, Table

BUNDLED_TABLE = Path(__file__).parent / "data" / "animals.csv"


def bundled_table() -> Table:
    table, _ = read_quietly(BUNDLED_TABLE, ReadOptions())  # unlike `Table.load`, this announces nothing
    return replace(table, manifest=Manifest(source="bundled animals, model-labelled"))
