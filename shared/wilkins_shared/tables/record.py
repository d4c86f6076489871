"""A sheet's record of its model-labelled cells, both written and read.

It is a last column, whose cell for an item reads `can it fly? = yes (+3.25); feathers = no`. So it moves with
its row when the sheet is sorted, and leaves the answers as plain as a person's. Each entry repeats what the
model said, which is how a cell that has been changed since is known to be a person's. If the oracle
ran no model, the cell ends by naming its engine: `feathers = no; oracle = stub`.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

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
_NO_MODEL = ("stub", "recorded")
_ENGINE = re.compile(rf";\s*oracle *= *({'|'.join(_NO_MODEL)})\s*\Z")

Entry = tuple[str, float, float]  # a question, the model's chance of yes, and its margin


def record_columns(table: Table) -> list[list[str]]:
    """[column, item] of texts: none for a table with no record, and otherwise as few as hold it."""
    if table.model_labelled is None:
        return []
    engine, rows = table.manifest.engine, []
    ending = f"; oracle = {engine}" * (engine in _NO_MODEL)
    for row, labelled in enumerate(table.model_labelled):
        cells = [""]
        for entry in _entries(table, row, np.flatnonzero(labelled).tolist()):
            if len(cells[-1]) + len(entry) > _LONGEST_CELL:
                cells.append("")
            cells[-1] += f"; {entry}" if cells[-1] else entry
        rows.append([cell and cell + ending for cell in cells])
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


def is_record(heading: str, texts: Iterable[str], is_ignored: bool) -> bool:
    """A person's own column of the same name holds no entries."""
    if not _HEADING.fullmatch(heading):
        return False
    texts = list(texts)
    return any(map(_ENTRY.match, texts)) or (is_ignored and not texts)


def named_engine(texts: Iterable[str]) -> str | None:
    """The stub, if any cell of a record names it, and otherwise the engine that one names."""
    named = {found[1] for found in map(_ENGINE.search, texts) if found}
    return next((engine for engine in _NO_MODEL if engine in named), None)


def read_entries(text: str) -> list[Entry] | None:
    text, entries, position = _ENGINE.sub("", text), [], 0
    while position < len(text):
        if not (entry := _ENTRY.match(text, position)):
            return None
        name, answer, margin = entry.groups("nan")
        name = name[1:-1].replace('""', '"') if name.startswith('"') else name.strip()
        entries.append((name, _CHANCES[answer] if answer in _CHANCES else float(answer), float(margin)))
        position = entry.end()
    return entries


def with_record(
    table: Table, entries: Iterable[tuple[int, Entry]], spelt_out: Collection[str]
) -> tuple[Table, list[str]]:
    """Mark the cells that still say what the model said. Also gives the questions no longer asked."""
    said, margins = np.full((2, *table.shape), np.nan, np.float32)
    strays: dict[str, None] = {}
    for item, (name, chance, margin) in entries:
        if (question := table.question_pool.find(name)) is None:
            strays[name] = None
        else:
            said[item, question], margins[item, question] = chance, margin
    labelled = np.isclose(said, table.chances(), rtol=0, atol=1e-6)
    changed = ~labelled & ~np.isnan(said)
    for trait in table.traits:
        if trait.text not in spelt_out:  # its questions share one cell, which has one author
            questions = list(map(table.question_pool.index, trait.questions))
            labelled[:, questions] &= ~changed[:, questions].any(axis=1, keepdims=True)
    margins[~labelled] = np.nan
    table = replace(table, model_labelled=labelled, margins=None if np.isnan(margins).all() else margins)
    return table, list(strays)
