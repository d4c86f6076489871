"""A sheet's record of its model-labelled cells, both written and read.

It is a last column, whose cell for an item reads `can it fly? = yes (+3.25); feathers = no`. So it moves with
its row when the sheet is sorted, and leaves the answers as plain as a person's. Each entry repeats what the
model said, which is how a cell that has been changed since is known to be a person's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.spellings import escape_name, plain_spelling, unescape_name
from wilkins_shared.tables.table import Table

RECORD_HEADING = "model-labelled"
_HEADING = re.compile(r"model[-_ ]?labell?ed([ ._]?\d+)?")  # as other programs respell it
_LONGEST_CELL = 30_000  # a spreadsheet holds 32,767 characters, so a longer record goes on in more columns
_WORDS = {1.0: "yes", 0.0: "no"}
_CHANCES = {word: chance for chance, word in _WORDS.items()}
_NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"
_ENTRY = re.compile(
    rf'\s*("(?:[^"]|"")*"|[^";=]+)\s*= *(yes|no|{_NUMBER})(?: \(([-+](?:{_NUMBER}|inf))\))?\s*(?:;|\Z)'
)


def record_columns(table: Table) -> list[list[str]]:
    """[column, item] of texts: none for a table with no record, and otherwise as few as hold it."""
    if table.model_labelled is None:
        return []
    rows = []
    for row, labelled in enumerate(table.model_labelled):
        cells = [""]
        for entry in _entries(table, row, np.flatnonzero(labelled).tolist()):
            if len(cells[-1]) + len(entry) > _LONGEST_CELL:
                cells.append("")
            cells[-1] += f"; {entry}" if cells[-1] else escape_name(entry)
        rows.append(cells)
    return [
        [cells[part] if part < len(cells) else "" for cells in rows] for part in range(max(map(len, rows)))
    ]


def _entries(table: Table, row: int, questions: list[int]) -> Iterator[str]:
    for question, chance in zip(questions, table.chances((row, questions)), strict=True):
        text = table.questions[question]
        name = '"' + text.replace('"', '""') + '"' if re.search('[";=]', text) else text
        margin = np.nan if table.margins is None else table.margins[row, question]
        strength = "" if np.isnan(margin) else f" ({'-' if margin < 0 else '+'}{abs(margin)!s})"
        yield f"{name} = {_WORDS.get(float(chance), str(chance))}{strength}"


def is_record(column: Column) -> bool:
    """A person's own column of the same name holds no entries."""
    if not _HEADING.fullmatch(plain_spelling(column.heading)):
        return False
    is_unused = not column.variety and column.says("type") == "ignore"
    return is_unused or any(map(_ENTRY.match, column.texts.values()))


def with_record(table: Table, record: Sequence[Column], item_of_row: Sequence[int]) -> Table:
    """Mark the cells that still say what the model said."""
    said, margins = np.full((2, *table.shape), np.nan, np.float32)
    strays: dict[str, None] = {}
    for column in record:
        for row, code in zip(item_of_row, column.codes.tolist(), strict=True):
            for name, chance, margin in _read_entries(column, code):
                if (question := table.question_pool.find(name)) is None:
                    strays[name] = None
                else:
                    said[row, question], margins[row, question] = chance, margin
    sheet = record[0].sheet
    if strays:
        sheet.layout.account.warnings.append(
            f"{sheet.layout.path}: the column {RECORD_HEADING!r} names {len(strays):,} question(s) that the "
            f"sheet no longer asks, such as {next(iter(strays))[:80]!r}. If one was reworded, reword it "
            "there too, or its cells will count as a person's. If it was deleted, all is well."
        )
    labelled = np.isclose(said, table.chances(), rtol=0, atol=1e-6)
    changed = ~labelled & ~np.isnan(said)
    spelt_out = {name_key(sheet.says("part of", index)) for index in range(len(sheet.layout.headings))}
    for trait in table.traits:
        if name_key(trait.text) not in spelt_out:  # its questions share one cell, which has one author
            questions = list(map(table.question_pool.index, trait.questions))
            labelled[:, questions] &= ~changed[:, questions].any(axis=1, keepdims=True)
    margins[~labelled] = np.nan
    return replace(table, model_labelled=labelled, margins=None if np.isnan(margins).all() else margins)


def _read_entries(column: Column, code: float) -> Iterator[tuple[str, float, float]]:
    text, position = unescape_name(column.sheet.codes.text(code)), 0
    while position < len(text):
        if not (entry := _ENTRY.match(text, position)):
            form = "can it fly? = yes (+3.25); feathers = no"
            raise column.fault(code, f"is not a list of a model's answers, such as: {form}")
        name, answer, margin = entry.groups("nan")
        name = name[1:-1].replace('""', '"') if name.startswith('"') else name.strip()
        yield name, _CHANCES[answer] if answer in _CHANCES else float(answer), float(margin)
        position = entry.end()
