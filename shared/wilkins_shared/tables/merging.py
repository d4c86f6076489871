"""Makes one item of the rows that share a name, and keeps the rows as its cases."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.tables.traits import Measure


def merge_cases(
    rows: Table, names: Sequence[str], *, told: NDArray[np.bool_] | None = None, lists_signs: bool = False
) -> Table:
    """`rows` has a row for each case, and `names` the item of each. See `Cases` for the options.

    A cell is the mean of the cases that know it, a number the range that they span, and a prior their count,
    or the sum of their own priors.
    """
    numbers: dict[str, int] = {}
    item_of = np.array([numbers.setdefault(name_key(name), len(numbers)) for name in names], np.int64)
    order = np.argsort(item_of, kind="stable")
    starts = np.flatnonzero(np.diff(item_of[order], prepend=-1))

    def by_item(operation: np.ufunc, values: NDArray[Any]) -> NDArray[np.float64]:
        return operation.reduceat(values[order], starts, dtype=np.float64)

    cells = np.where(rows.answers == UNKNOWN, np.float32("nan"), rows.answers)
    if rows.probabilities is not None:
        cells = np.where(np.isnan(rows.probabilities), cells, rows.probabilities)
    known = by_item(np.add, ~np.isnan(cells))
    chances = np.where(known > 0, by_item(np.add, np.nan_to_num(cells)) / known.clip(1), np.nan)
    priors = by_item(np.add, np.ones(len(names)) if rows.priors is None else rows.priors)
    ranges = np.array([(each.low, each.high) for each in rows.measures]).reshape(-1, 2, len(names))
    told = np.zeros(rows.shape, np.bool_) if told is None else told
    return replace(
        rows,
        items=[names[row] for row in order[starts]],
        answers=np.where(np.isnan(chances), np.int8(UNKNOWN), chances > 0.5),
        probabilities=chances.astype(np.float32) if ((chances > 0) & (chances < 1)).any() else None,
        priors=priors if rows.priors is not None or np.ptp(priors) else None,
        margins=None,
        model_labelled=None,
        traits=tuple(
            replace(each, low=by_item(np.fmin, each.low), high=by_item(np.fmax, each.high))
            if isinstance(each, Measure)
            else each
            for each in rows.traits
        ),
        cases=Cases(item_of, rows.answers, ranges.transpose(2, 0, 1), told, lists_signs),
    )
