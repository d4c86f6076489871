"""The formats that state their meaning, and so need no reading. Each is known by its contents."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.assembly import Key
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid
from wilkins_shared.tables.files.matrix import Matrix, key_of, unused
from wilkins_shared.tables.files.sdd import read_sdd
from wilkins_shared.tables.files.source import Source
from wilkins_shared.tables.files.xper import is_xper, read_xper, read_xper_text, xper_delimiter

MAX_KEY_BYTES = 100_000_000
MAX_NEXUS_BYTES = 10_000_000

DELTA = (
    "is part of a DELTA data set, which Wilkins does not read. Export the data set as SDD: the program "
    "DiversityDescriptions does so under Data > File operations > Convert DELTA file."
)
LUCID = (
    "is {}, which Wilkins does not read. Open the key in Lucid Builder and export it as SDD, under "
    "File > Export Key, or ask the key's author to."
)

_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE|(\w+:)?Datasets|lif3_key)")
_DELTA = re.compile(r"\* ?(CHARACTER LIST|ITEM DESCRIPTIONS|NUMBER OF CHARACTERS)\b")
_LIF = re.compile(r"^\[\.\.[\w ]+\.\.\]\s*$", re.MULTILINE)
_SCRIPT = re.compile(r"(var|let|const) \w+ *= *\{")
_CLAVIS_PARTS, _LUCID_PARTS = ("taxa", "characters", "statements"), ("entities", "features", "states")


class _Format(NamedTuple):
    name: str
    read: Callable[[], Matrix]
    limit: int = MAX_KEY_BYTES


def read_key(source: Source) -> Key | None:
    """The key in a file that is no workbook, or None if the file is in none of these formats."""
    if (found := _format_of(source)) is None:
        return None
    if len(source.data) > found.limit:
        raise TooLarge(f"{source.path} is over the limit of {found.limit:,} bytes for {found.name}.")
    return _read(found, source.path)


def read_key_sheet(grid: Grid) -> Key | None:
    """Xper3's export, where a spreadsheet program has saved it as a workbook."""

    def cells(row: int) -> list[str]:
        return [grid.texts[code] for code in grid.codes[row].tolist()]

    def read() -> Matrix:
        matrix = read_xper({number: cells(row) for row, number in enumerate(grid.numbers)})
        hidden = len(grid.marks.hidden_rows) + len(grid.marks.hidden_columns)
        matrix.left_out += unused(hidden, "row or column", "that the workbook hides", "rows or columns")
        return matrix

    if grid.separator is None and is_xper(list(map(cells, range(len(grid.numbers))[:TOP_ROWS]))):
        return _read(_Format("Xper3's export", read), grid.path)
    return None


def _read(found: _Format, path: Path) -> Key:
    try:
        return key_of(found.read(), found.name, path)
    except InvalidInput as error:
        raise type(error)(f"{path}: {error}") from error


def _format_of(source: Source) -> _Format | None:
    if _XML.match(source.data[:200].replace(b"\0", b"")):  # XML names its own encoding
        if b"<lif3_key" in source.data[:2000]:
            raise InvalidInput(f"{source.path} {LUCID.format('in Lucid Interchange Format')}")
        return _Format("SDD", lambda: read_sdd(source.data))
    if source.path.suffix.lower() == ".dlt":
        raise InvalidInput(f"{source.path} {DELTA}")
    start = source.start.lstrip()
    if start.startswith("*") and _DELTA.search(start):
        raise InvalidInput(f"{source.path} {DELTA}")
    if _LIF.search(start[:2000]):
        raise InvalidInput(f"{source.path} {LUCID.format('in Lucid Interchange Format')}")
    if _json_with(source, _LUCID_PARTS) or (_SCRIPT.match(start) and _mentions(source, _LUCID_PARTS)):
        raise InvalidInput(f"{source.path} {LUCID.format('the data of a Lucid player')}")
    if start[:6].upper() == "#NEXUS":
        from wilkins_shared.tables.files.nexus import read_nexus  # slow to import, as is the next

        return _Format("NEXUS", lambda: read_nexus(source.text()), MAX_NEXUS_BYTES)
    if document := _json_with(source, _CLAVIS_PARTS):
        from wilkins_shared.tables.files.clavis import read_clavis

        return _Format("Clavis", lambda: read_clavis(document))
    if delimiter := xper_delimiter(source.start):
        return _Format("Xper3's CSV", lambda: read_xper_text(source.text(), delimiter))
    return None


def _json_with(source: Source, parts: tuple[str, ...]) -> dict[str, Any] | None:
    """The file's one JSON object, if it has a list of objects under each of these names."""
    if source.start.lstrip().startswith("{") and _mentions(source, parts):
        with suppress(ValueError, RecursionError):  # whatever reads JSON records says what is wrong
            document = json.loads(source.text())
            lists = [document.get(part) for part in parts]
            if all(isinstance(each, list) and all(isinstance(one, dict) for one in each) for each in lists):
                return document
    return None


def _mentions(source: Source, words: tuple[str, ...]) -> bool:
    return len(source.data) <= MAX_KEY_BYTES and all(map(source.text().__contains__, words))
