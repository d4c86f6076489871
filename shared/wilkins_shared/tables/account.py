"""What was done with a file, and what its sheet held besides the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wilkins_shared.phrases import counted, some
from wilkins_shared.tables.asking import amount
from wilkins_shared.tables.files.grid import Grid
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice, Measure


class Aside(NamedTuple):
    """A column that asks nothing, as it was written."""

    heading: str
    cells: dict[str, str]  # by item
    says: dict[str, str]  # its cells in the rows that describe columns, its `type` among them
    is_hidden: bool = False


class ColumnLine(NamedTuple):
    column: str
    role: str
    holds: str = ""  # its states, or its range
    unknown: int = 0  # cells


@dataclass
class Extras:
    """What a sheet must be given back, to hold all that it held before it was read."""

    columns: list[Aside] = field(default_factory=list)
    cells: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # with states left out, by heading and item
    rows: list[str] = field(default_factory=list)  # titles, footnotes and the like
    hidden_rows: list[list[str]] = field(default_factory=list)
    sheets: list[tuple[str, Grid, bool]] = field(
        default_factory=list
    )  # the others, and whether each is hidden


@dataclass
class Account:
    path: Path
    names: str = ""  # where they came from
    unasked: list[ColumnLine] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # each part of the file that is not used, and why
    warnings: dict[str, None] = field(default_factory=dict)  # each once
    extras: Extras = field(default_factory=Extras)

    def warn(self, text: str) -> None:
        self.warnings[f"{self.path}: {text}"] = None

    def summary(self, table: Table) -> str:
        choices = sum(isinstance(trait, Choice) for trait in table.traits)
        counts = {
            "yes/no question": len(table.questions) - sum(len(trait.questions) for trait in table.traits),
            "choice": choices,
            "number": len(table.traits) - choices,
            "second name": len(table.notes.second_names),
            "description": len(table.notes.descriptions),
            "picture": len(table.notes.pictures),
            "link": len(table.notes.links),
            "case": len(table.cases or ()),
        }
        held = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        if table.model_labelled is not None:
            held += f"; {counted(int(table.model_labelled.sum()), 'model-labelled cell')}"
        items = f"{counted(len(table.items), 'item')} such as {table.items[0][:40]!r}"
        return f"{items}, named by {self.names}; {held}; left out {some(list(self.left_out)) or 'nothing'}."

    def columns(self, table: Table) -> Iterator[ColumnLine]:
        yield ColumnLine(self.names.strip("'") or "item", "name", some(table.items, 3))
        owners = {text: trait for trait in table.traits for text in trait.questions}
        for number, (text, unknown) in enumerate(
            zip(table.questions, table.blanks.sum(axis=0).tolist(), strict=True)
        ):
            if (trait := owners.get(text)) is None:
                chances = table.chances((slice(None), number))
                counts = {"yes": chances == 1, "no": chances == 0, "graded": (chances > 0) & (chances < 1)}
                holds = ", ".join(f"{cells.sum():,} {word}" for word, cells in counts.items() if cells.any())
                yield ColumnLine(text, "yes/no", holds, unknown)
            elif text == trait.questions[0] and isinstance(trait, Choice):
                yield ColumnLine(trait.heading, "choice", some(trait.options), unknown)
            elif text == trait.questions[0] and isinstance(trait, Measure):
                yield ColumnLine(trait.heading, "number", _span(trait), unknown)
        yield from self.unasked

    def describe(self, table: Table) -> str:
        """A line for each column, and for each part of the file that is left out."""
        lines = [line._replace(column=" ".join(line.column.split())) for line in self.columns(table)]
        width = min(max(len(line.column) for line in lines), 40)
        texts = []
        for column, role, holds, unknown in lines:
            facts = "; ".join(filter(None, [holds, f"{unknown:,} unknown" if unknown else ""]))
            texts.append(f"{column:<{width}}  {role:<11}  {facts}")
        named = {repr(line.column[:40]) for line in self.unasked}
        texts += [
            f"Left out: {what}{': ' * bool(why)}{why}"
            for what, why in self.left_out.items()
            if what not in named
        ]
        texts += [f"It was merged from {counted(len(table.cases), 'case')}."] if table.cases else []
        return "\n".join(map(str.rstrip, texts))


def _span(measure: Measure) -> str:
    low, high = np.nanmin(measure.low), np.nanmax(measure.high)
    if np.isinf(low) or np.isinf(high):
        ends = np.concatenate([measure.low, measure.high])
        ends = ends[np.isfinite(ends)]
        return f"{amount(ends.min())} to {amount(ends.max(), measure.unit)}, with open ranges"
    return f"{amount(low)} to {amount(high, measure.unit)}"
