"""NEXUS matrices of standard characters, as Mesquite, MorphoBank, Xper and DELTA write them.

commonnexus parses them. It passes over a row that is too long or too short, and characters that share a
name, so rows are counted here, and labels are matched to columns by number.
"""

import re
import string
import warnings
from typing import Any

from commonnexus import Nexus
from commonnexus.blocks.characters import GAP, Datatype
from commonnexus.tokenizer import Word

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.matrix import PLAIN, Character, Matrix, State, Taxon, plain_text
from wilkins_shared.tables.names import name_key

_MATRICES = ("DATA", "CHARACTERS")
_SYMBOLS = re.compile(r'SYMBOLS\s*=\s*"([^"]*)"', re.IGNORECASE)
_USUAL_SYMBOLS = string.digits + string.ascii_uppercase
_LIBRARY_FAULTS = (AssertionError, AttributeError, LookupError, NotImplementedError, TypeError, ValueError)


def read_nexus(text: str) -> Matrix:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _matrix(Nexus(text), len(text))
    except InvalidInput:
        raise
    except _LIBRARY_FAULTS as error:
        raise InvalidInput(
            f"Its NEXUS cannot be read ({str(error)[:200] or 'a command is malformed'}). Check that each row "
            "has NCHAR cells of the listed SYMBOLS, or save the file again from Mesquite."
        ) from error


def _matrix(nexus: Nexus, length: int) -> Matrix:
    matrix, numbers, blocks = Matrix([], []), dict[str, int](), list(nexus.iter_blocks())
    if len(blocks) < sum(command.is_beginblock for command in nexus):
        raise InvalidInput("One of its blocks has no END, so the file may have been cut short.")
    for block in blocks:
        if block.name not in _MATRICES:
            matrix.left_out += [f"the {block.name} block"] * (block.name != "TAXA")
        elif block.matrix_format.datatype not in (None, Datatype.STANDARD):
            matrix.left_out.append(f"the {block.matrix_format.datatype.name} matrix")
        elif block.DIMENSIONS.nchar > length:
            raise InvalidInput(f"It is too short to hold {block.DIMENSIONS.nchar:,} characters.")
        else:
            symbols = _symbols(block)
            characters = _characters(block, symbols, len(matrix.characters))
            for name, row in _rows(block, symbols):
                taxon = numbers.setdefault(name_key(name), len(numbers))
                matrix.taxa += [Taxon(name)] * (taxon == len(matrix.taxa))
                for character, cell in zip(characters, row, strict=True):
                    _score(character, taxon, cell)
            matrix.characters += characters
    if not matrix.characters:
        held = ", ".join(matrix.left_out) or "no block"
        raise InvalidInput(f"Wilkins reads NEXUS matrices whose DATATYPE is STANDARD, and this has {held}.")
    return matrix


def _symbols(block: Any) -> list[str]:
    """In the order of the states' labels."""
    stated = _SYMBOLS.search(str(block.matrix_format))
    if stated is None:
        return list(block.matrix_format.symbols if block.matrix_format.explicit_symbols else _USUAL_SYMBOLS)

    def spelt_out(run: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(run[1]), ord(run[2]) + 1)))

    return list(re.sub(r"(.)~(.)", spelt_out, "".join(stated[1].split())))


def _characters(block: Any, symbols: list[str], before: int) -> list[Character]:
    characters = [Character(f"character {before + place + 1}") for place in range(block.DIMENSIONS.nchar)]
    commands = filter(None, (block.CHARLABELS, block.STATELABELS, block.CHARSTATELABELS))
    for labelled in (each for command in commands for each in command.characters):
        if not 0 < labelled.number <= len(characters):
            raise InvalidInput(f"It labels character {labelled.number}, but NCHAR is {len(characters)}.")
        if not all(isinstance(label, str) for label in (labelled.name or "", *labelled.states)):
            raise InvalidInput(
                f"A label of character {labelled.number} has punctuation, but is not in quotes."
            )
        character = characters[labelled.number - 1]
        character.name = _words(labelled.name or "") or character.name
        labels = zip(symbols, map(_words, labelled.states), strict=False)
        character.states |= {symbol: State(label) for symbol, label in labels if label}
    return characters


def _rows(block: Any, symbols: list[str]) -> list[tuple[str, list[Any]]]:
    form, (count, names) = block.matrix_format, block.get_taxlabels()
    count = block.DIMENSIONS.ntax or count
    if form.labels is not False and not form.transpose:  # each row names itself, and needs no label
        needed = ("BEGIN", "DIMENSIONS", "FORMAT", "MATRIX", "END", "ENDBLOCK")
        block = type(block)(Nexus(), [command for command in block if command.name in needed])
        form = block.matrix_format
    form.symbols, form.explicit_symbols = [*symbols, *string.digits], True
    form.gap = form.gap or (None if "-" in symbols else "-")
    rows = [
        (_words(names.get(int(name), name) if str(name).isdecimal() else name), list(cells.values()))
        for name, cells in block.get_matrix().items()
    ]
    whole = {name_key(name) for name, cells in rows if len(cells) == block.DIMENSIONS.nchar}
    if len(whole) != len(rows) or len(rows) != (count or len(rows)) or not rows:
        last = f", the last being {rows[-1][0]!r}" if rows else ""
        raise InvalidInput(
            f"Its matrix should have {count or 'some'} rows of {block.DIMENSIONS.nchar} cells, each with a "
            f"name of its own, but {len(whole)} could be read{last}."
        )
    return rows


def _score(character: Character, taxon: int, cell: Any) -> None:
    """Whether the taxon varies, as `(01)` says, or is one of `{01}`, a specimen can show either."""
    symbols: set[Any] = {cell} if cell is None or isinstance(cell, str) else set(cell)
    if None in symbols:
        return
    if GAP in symbols:
        character.inapplicable.add(taxon)
    character.shown[taxon] = dict.fromkeys(sorted(symbols - {GAP}), PLAIN)
    for symbol in character.shown[taxon]:
        character.states.setdefault(symbol, State(symbol))


def _words(label: str | int) -> str:
    """Outside quotes, an underscore is a space."""
    return plain_text(label.replace("_", " ") if isinstance(label, Word) else str(label))
