"""How far a table is from another table, or from a live oracle."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.client import OracleLike
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN, YES, Table
from wilkins_solver.evaluation.measured_noise import fit_noise

BAND_EDGES = (0.0, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, np.inf)
EXAMPLES = 10
CELLS_PER_CALL = 250
POOL_BOUND_ENGINES = ("recorded", "stub")  # a model takes any text


@dataclass(frozen=True)
class MarginBand:
    low: float
    high: float | None  # None for the last band
    cells: int
    differing: int
    share: float


@dataclass(frozen=True)
class TableDiff:
    shared_items: int
    shared_questions: int
    cells: int  # compared: known to both
    differing: int
    share: float
    by_margin: list[MarginBand]  # by the size of the first table's margin
    margin_difference: float | None  # root mean square, where both have margins
    noise: float
    margin_noise: float
    examples: list[dict[str, str]]  # cells that differ, widest margin first


def diff_tables(first: Table, second: Table) -> TableDiff:
    """Compare the cells that both know, matching items and questions by name."""
    first = _shared_part(first, Pools.from_table(second))
    second = second.select(first.items, first.questions)
    both = (first.answers != UNKNOWN) & (second.answers != UNKNOWN)
    if not both.any():
        raise InvalidInput("No cell is known on both sides, so there is nothing to compare.")
    differs = (first.answers != second.answers)[both]
    margins = _margins(first, both)
    # As in the solver, a margin that contradicts its answer counts as 0.
    support = np.maximum(np.where(first.answers[both] == YES, margins, -margins), 0)
    shifts = margins - _margins(second, both)
    shifts = shifts[np.isfinite(shifts)]
    spread = float(np.sqrt(np.mean(shifts**2, dtype=np.float64))) if len(shifts) else None
    return TableDiff(
        *first.shape,
        len(differs),
        int(differs.sum()),
        float(differs.mean()),
        _bands(support, differs),
        spread,
        *fit_noise(support, differs, spread),
        _examples(first, np.flatnonzero(both)[differs], support[differs]),
    )


def sample_oracle(
    table: Table, oracle: OracleLike, count: int, seed: int, on_progress: Callable[[int, int], None]
) -> Table:
    """What `oracle` says about a random `count` of the table's known cells, as a table."""
    if oracle.info().engine in POOL_BOUND_ENGINES:
        table = _shared_part(table, oracle.pools())
    known = np.flatnonzero(table.answers != UNKNOWN)
    chosen = np.sort(np.random.default_rng(seed).choice(known, min(count, len(known)), replace=False))
    answers, margins = np.full(table.shape, UNKNOWN, np.int8), np.full(table.shape, np.nan, np.float32)
    for start in range(0, len(chosen), CELLS_PER_CALL):
        rows, columns = np.divmod(chosen[start : start + CELLS_PER_CALL], len(table.questions))
        cells = [
            (table.items[row], table.questions[column]) for row, column in zip(rows, columns, strict=True)
        ]
        verdicts = oracle.answer(cells)
        answers[rows, columns] = [verdict.yes for verdict in verdicts]
        margins[rows, columns] = np.array([verdict.margin for verdict in verdicts], np.float32)
        on_progress(start + len(rows), len(chosen))
    return Table(table.items, table.questions, answers, margins)


def with_fitted_noise(table: Table, diff: TableDiff) -> Table:
    """A sample cannot show that the other cells never differ, so it counts for half a flip at least."""
    least = 0.5 / (diff.cells + 1) if diff.cells < table.known_cells else 0.0
    manifest = replace(table.manifest, noise=max(diff.noise, least), margin_noise=diff.margin_noise)
    return replace(table, manifest=manifest)


def _shared_part(table: Table, pools: Pools) -> Table:
    names = []
    for ours, theirs in ((table.item_pool, pools.items), (table.question_pool, pools.questions)):
        names.append([name for name in ours.names if name in theirs])
        if not names[-1]:
            examples = f"one has such as {ours.names[0]!r}, and the other such as {theirs.names[0]!r}"
            raise InvalidInput(f"The two have no {ours.kind} in common: {examples}.")
    return table.select(*names)


def _margins(table: Table, cells: NDArray[np.bool_]) -> NDArray[np.float32]:
    if table.margins is None:
        return np.full(np.count_nonzero(cells), np.nan, np.float32)
    return table.margins[cells]


def _bands(support: NDArray[np.float32], differs: NDArray[np.bool_]) -> list[MarginBand]:
    bands = []
    for low, high in pairwise(BAND_EDGES):
        top = high if high < np.inf else None
        inside = differs[(support >= low) & (top is None or support < top)]
        if len(inside):
            bands.append(MarginBand(low, top, len(inside), int(inside.sum()), float(inside.mean())))
    return bands


def _examples(table: Table, cells: NDArray[np.intp], support: NDArray[np.float32]) -> list[dict[str, str]]:
    widest = cells[np.argsort(-support, kind="stable")[:EXAMPLES]]
    return [
        {
            "item": table.items[row],
            "question": table.questions[column],
            "first": "yes" if table.answers[row, column] == YES else "no",
        }
        for row, column in zip(*np.divmod(widest, len(table.questions)), strict=True)
    ]
