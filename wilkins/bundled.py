"""The animal table that ships with Wilkins."""

from dataclasses import replace
from pathlib import Path

from wilkins_shared.tables.table import Manifest, Table

BUNDLED_TABLE = Path(__file__).parent / "data" / "animals.csv"


def bundled_table() -> Table:
    return replace(Table.load(BUNDLED_TABLE), manifest=Manifest(source="bundled animals, model-labelled"))
