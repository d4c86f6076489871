"""Adds a model's answers to a table, and records which they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import BLANK_CELL, Table


def refuse_made_up_answers(table: Table, engine: str | None) -> None:
    """A table names one engine, so once another has added to it, the stub's answers would pass for its."""
    has_any = table.model_labelled is None or table.model_labelled.any()
    if table.manifest.engine == "stub" != engine and has_any:
        raise InvalidInput(
            "The table holds answers that the stub oracle made up. "
            "Start from one without them, and give --out a new name."
        )


def with_model_columns(
    table: Table, questions: Sequence[str], answers: ArrayLike, margins: ArrayLike | None = None
) -> Table:
    """`table` with more yes/no questions, each of cost 1. Both arrays are [item, new question]."""
    if not questions:
        return table
    new = Table(table.items, list(questions), np.asarray(answers), margins)  # type: ignore[arg-type]
    before, after = ((0, 0), (len(table.questions), 0)), ((0, 0), (0, len(questions)))
    arrays: dict[str, Any] = {
        name: np.pad(values, after, constant_values=BLANK_CELL[name])
        for name, values in table.arrays.items()
        if name in BLANK_CELL
    }
    costs = None if table.costs is None else np.pad(table.costs, after[1], constant_values=1)
    wider = replace(table, questions=[*table.questions, *questions], costs=costs, **arrays)
    return with_model_cells(
        wider,
        np.pad(new.chances(), before, constant_values=np.nan),
        None if new.margins is None else np.pad(new.margins, before, constant_values=np.nan),
    )


def with_model_cells(table: Table, chances: ArrayLike, margins: ArrayLike | None = None) -> Table:
    """`table` with its blanks taken from `chances[item, question]`, which is NaN where there is none."""
    chances = np.asarray(chances, np.float32)
    filled = table.blanks & ~np.isnan(chances)
    if table.model_labelled is not None:
        earlier = table.model_labelled
    else:  # a table that was built from a model says so only in its manifest
        earlier = np.full(table.shape, table.manifest.is_model_labelled)
    all_margins = np.where(
        filled,
        np.asarray(np.nan if margins is None else margins, np.float32),
        np.float32("nan") if table.margins is None else table.margins,
    )
    is_graded = table.probabilities is not None or (chances[filled] % 1).any()
    grades = table.chances() if table.probabilities is None else table.probabilities
    return replace(
        table,
        answers=np.where(filled, chances > 0.5, table.answers),
        margins=None if np.isnan(all_margins).all() else all_margins,
        probabilities=np.where(filled, chances, grades) if is_graded else None,
        model_labelled=earlier | filled,
        # No one oracle gave all of these answers, so the table must not pass for an exact one.
        manifest=replace(table.manifest, oracle_id=None, store_id=None),
    )
