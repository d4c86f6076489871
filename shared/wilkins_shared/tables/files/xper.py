"""The CSV that Xper3 exports: a row for each item, and states in braces, as in `{wooden}&{steel}`."""

import csv
import io
import re
from collections.abc import Sequence

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted
from wilkins_shared.tables.files.matrix import PLAIN, Character, Matrix, State, Taxon, plain_text
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.traits import NOT_APPLICABLE

NOT_DESCRIBED = "not described"
_UNKNOWN = ("", "?", "unknown", NOT_DESCRIBED)
_STATES = re.compile(r"\{(?![\"'}]).*\}", re.DOTALL)  # but no JSON, and no dictionary of Python's
_AND = re.compile(r"\}\s*&\s*\{")
_NUMBER = r"-?\d{1,30}(?:\.\d{1,30})?(?:E-?\d{1,2})?"
_RANGE = re.compile(rf"\[?({_NUMBER})(?: *[-–;] *({_NUMBER}))?\]?")


def is_xper(top: Sequence[Sequence[str]]) -> bool:
    """Whether these are the first rows of such a sheet."""
    cells = [cell.strip() for row in top[1:] if len(row) == len(top[0]) for cell in row[1:] if cell.strip()]
    braced = list(filter(_STATES.fullmatch, cells))
    return bool(braced) and (
        any(map(_AND.search, braced))
        or NOT_DESCRIBED in cells
        or (not top[0][0] and 2 * len(braced) > len(cells))
    )


def xper_delimiter(start: str) -> str | None:
    """What parts the cells, if this is the start of such a file."""
    for delimiter in ";,\t" if "{" in start else "":
        if is_xper(list(filter(any, csv.reader(io.StringIO(start, newline=""), delimiter=delimiter)))):
            return delimiter
    return None


def read_xper_text(text: str, delimiter: str) -> Matrix:
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = {number: [cell.strip() for cell in row] for number, row in enumerate(lines, 1) if any(row)}
    except csv.Error as error:
        raise InvalidInput(f"Line {lines.line_num} is not valid CSV ({error}).") from error
    return read_xper(rows)


def read_xper(rows: dict[int, list[str]]) -> Matrix:
    """The rows are by their numbers."""
    header = rows.pop(min(rows))
    for number, row in rows.items():
        if len(row) != len(header):
            raise InvalidInput(
                f"Row {number} has {counted(len(row), 'cell')}, but the header has {len(header)}."
            )
        if not plain_text(row[0]):
            raise InvalidInput(f"Row {number} has no name in its first cell.")
    matrix = Matrix([Taxon(plain_text(row[0])) for row in rows.values()], [])
    for place, (heading, *cells) in enumerate(zip(header, *rows.values(), strict=True)):
        if place and (heading or any(cells)):
            _add(matrix, Character(plain_text(heading) or f"column {place + 1}"), cells)
    return matrix


def _add(matrix: Matrix, character: Character, cells: Sequence[str]) -> None:
    is_choice = any(map(_STATES.fullmatch, cells))
    for taxon, cell in enumerate(cells):
        if cell.lower() == NOT_APPLICABLE:
            character.inapplicable.add(taxon)
        elif _STATES.fullmatch(cell):
            labels = {name_key(label): label for label in map(plain_text, _AND.split(cell[1:-1])) if label}
            character.shown[taxon] = dict.fromkeys(labels, PLAIN)
            for key, label in labels.items():
                character.states.setdefault(key, State(label))
        elif cell.lower() in _UNKNOWN:
            continue
        elif is_choice:
            where = f"{character.name!r} of {matrix.taxa[taxon].name!r}"
            raise InvalidInput(f"{where} is {cell[:80]!r}, but Xper3 writes each state in braces.")
        elif (found := _RANGE.fullmatch(cell)) and float(found[1]) <= float(found[2] or found[1]):
            character.ranges[taxon] = float(found[1]), float(found[2] or found[1])
        else:
            matrix.left_out.append(f"{character.name!r}, where {cell[:40]!r} is no state, number or range")
            return
    matrix.characters.append(character)
