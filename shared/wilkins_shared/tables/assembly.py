"""Puts what each column asks together into a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.asking import Asked
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import UNKNOWN, Table, check_size
from wilkins_shared.tables.traits import Choice, Measure, Notes


@dataclass(frozen=True)
class Key:
    """What a file in another program's format holds."""

    format: str  # its name, such as "SDD"
    table: Table
    left_out: Sequence[str] = ()  # each part of the file that is not in the table, in a few words


class OnlyItems(InvalidInput):
    """A sheet whose other columns, such as serial numbers and notes, ask nothing."""

    def __init__(self, path: Path, items: list[str], message: str = "") -> None:
        super().__init__(message or f"{path} has no column of answers, numbers or categories.")
        self.items = items


def assemble(path: Path, items: list[str], columns: Iterable[Asked]) -> Table:
    """The columns are taken one at a time, since a large table's chances would not fit in memory."""
    answers: list[NDArray[np.int8]] = []
    graded: dict[int, NDArray[np.float32]] = {}
    seen: list[Asked] = []
    for column in columns:
        check_size(len(items), len(answers) + len(column.questions))
        for chances in column.chances:
            if ((chances > 0) & (chances < 1)).any():
                graded[len(answers)] = chances.astype(np.float32)
            answers.append(np.where(np.isnan(chances), np.int8(UNKNOWN), chances > 0.5))
        seen.append(replace(column, chances=np.empty(0)))
    if not answers:
        raise OnlyItems(path, items)
    questions = [text for column in seen for text in column.questions]
    taken = set(map(name_key, questions))
    texts = [
        distinct_name(column.trait.text, taken) if column.trait else column.questions[0] for column in seen
    ]
    costs = [column.cost or 1 for column in seen for _ in column.questions]
    grid = np.ascontiguousarray(np.array(answers).T)
    return Table(
        items,
        questions,
        grid,
        probabilities=_probabilities(grid, graded),
        costs=np.array(costs, np.float64) if any(column.cost for column in seen) else None,
        traits=_traits(path, seen, texts),
        notes=Notes({text: column.help for text, column in zip(texts, seen, strict=True) if column.help}),
    )


def distinct_name(name: str, taken: set[str]) -> str:
    """`name`, with a number if its key is taken. The result is then taken too."""
    free, copy = name, 1
    while name_key(free) in taken:
        copy += 1
        free = f"{name} ({copy})"
    taken.add(name_key(free))
    return free


def _traits(path: Path, columns: Sequence[Asked], texts: Sequence[str]) -> tuple[Choice | Measure, ...]:
    """The traits under their final texts. A column's `after` may name a heading or a text."""
    named = {name_key(column.heading): text for column, text in zip(columns, texts, strict=True)}
    named |= {name_key(text): text for column in columns for text in column.questions}
    named |= {name_key(text): text for text in texts}
    traits = []
    for column, text in zip(columns, texts, strict=True):
        if trait := column.trait:
            if trait.after and name_key(trait.after) not in named:
                raise InvalidInput(
                    f"{path}: {column.heading!r} comes after {trait.after!r}, which is not asked."
                )
            traits.append(replace(trait, text=text, after=trait.after and named[name_key(trait.after)]))
    try:
        TopologicalSorter({trait.text: [trait.after] for trait in traits}).prepare()
    except CycleError as error:
        raise InvalidInput(f"{path}: {error.args[1][0]!r} would have to be asked after itself.") from error
    return tuple(traits)


def _probabilities(
    answers: NDArray[np.int8], graded: dict[int, NDArray[np.float32]]
) -> NDArray[np.float32] | None:
    if not graded:
        return None
    probabilities = np.where(answers == UNKNOWN, np.float32("nan"), answers)
    for question, chances in graded.items():
        probabilities[:, question] = chances
    return probabilities
