"""The `.npz` table format: the table's arrays, with its names and manifest in the header.

Format 2 adds traits and notes, format 3 the record of model-labelled cells, and format 4 second names,
descriptions, the pictures of states and past cases. Each only adds, so one reader opens them all.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.archive import ArchiveFormat, Arrays, Header
from wilkins_shared.tables.addresses import picture_path, web_link
from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.table import OPTIONAL_ARRAYS, Manifest, Table
from wilkins_shared.tables.traits import Choice, Measure, Notes

CASE_ARRAYS = {f"case_{name}": name for name in ("items", "answers", "ranges", "told")}
TABLE_FORMAT = ArchiveFormat("table", version=4, arrays=("answers", *OPTIONAL_ARRAYS, "ranges", *CASE_ARRAYS))


def write_npz(table: Table, path: Path) -> None:
    header: Header = {"items": table.items, "questions": table.questions, "manifest": asdict(table.manifest)}
    traits = [
        {name: value for name, value in vars(trait).items() if name not in ("low", "high")}
        for trait in table.traits
    ]
    header |= {"traits": traits, "notes": asdict(table.notes)}
    arrays = table.arrays
    if table.measures:
        arrays["ranges"] = np.array([(measure.low, measure.high) for measure in table.measures])
    if table.cases:
        header["lists_signs"] = table.cases.lists_signs
        arrays |= {stored: getattr(table.cases, name) for stored, name in CASE_ARRAYS.items()}
    TABLE_FORMAT.write(path, header, arrays)


def read_npz(path: Path) -> Table:
    return TABLE_FORMAT.read(path, _table)


def _table(header: Header, arrays: Arrays) -> Table:
    cells: dict[str, Any] = dict(arrays)
    ranges = iter(cells.pop("ranges", ()))  # [measure, low or high, item]
    traits: list[Choice | Measure] = []
    for stored in header.get("traits", ()):
        fields: Header = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        if "states" in fields:
            traits.append(Choice(**fields))
        else:
            low, high = next(ranges)
            traits.append(Measure(**fields, low=low, high=high))
    notes = Notes(**header.get("notes", {}))
    pictures = [*notes.pictures.values(), *notes.state_pictures.values()]
    if not all(map(picture_path, pictures)) or not all(map(web_link, notes.links.values())):
        raise InvalidInput("It names a picture outside its folder, or a link that is not http or https.")
    if "case_items" in cells:
        logged = {name: cells.pop(stored) for stored, name in CASE_ARRAYS.items()}
        cells["cases"] = Cases(**logged, lists_signs=header["lists_signs"])
    manifest = Manifest(**header["manifest"])
    return Table(
        header["items"], header["questions"], **cells, manifest=manifest, traits=tuple(traits), notes=notes
    )
