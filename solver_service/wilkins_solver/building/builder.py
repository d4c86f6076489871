"""Builds a table from one oracle or several."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from wilkins_shared.client import OracleClient, OracleLike
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.building.budgeted import budgeted_rounds
from wilkins_solver.building.draft import Draft
from wilkins_solver.building.fleet import Answered, Fleet, Round
from wilkins_solver.building.pace import Pace
from wilkins_solver.building.saving import paced_saves

CELLS_PER_ROUND = 1_000_000


def build_table(
    oracle: str | OracleLike | Sequence[str | OracleLike],
    pools: Pools | None = None,
    *,
    out: str | Path | None = None,
    cells_per_item: float | None = None,
    time_limit: float | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Table:
    """Ask `oracle` (a URL, an oracle, or a list of them) about `pools`, by default its own.

    With `cells_per_item`, or a `time_limit` in seconds, the cells that matter most are asked first and the
    rest stay unknown. `out` is saved as the table grows, and a later call asks only for what it lacks.
    """
    check_limits(cells_per_item, time_limit)
    path = None if out is None else Path(out)
    with ExitStack() as cleanup:
        given = oracle if isinstance(oracle, Sequence) and not isinstance(oracle, str) else [oracle]
        oracles = [cleanup.enter_context(OracleClient(one)) if isinstance(one, str) else one for one in given]
        fleet = Fleet(oracles)
        draft = Draft(*fleet.pools_and_manifest(pools), path)
        if path is not None and path.exists():
            draft.resume(Table.load(path))
        fill_draft(draft, fleet, cells_wanted(draft, cells_per_item), time_limit, on_progress, should_stop)
        return draft.table()


def check_limits(cells_per_item: float | None, time_limit: float | None) -> None:
    for name, value in (("cells per item", cells_per_item), ("time limit", time_limit)):
        if value is not None and not 0 < value < math.inf:
            raise InvalidInput(f"The {name} must be a number above 0, not {value}.")


def cells_wanted(draft: Draft, cells_per_item: float | None) -> int:
    return int(min(draft.answers.size, (cells_per_item or math.inf) * len(draft.answers)))


def fill_draft(
    draft: Draft,
    fleet: Fleet,
    total: int,
    time_limit: float | None,
    on_progress: Callable[[int, int], None],
    should_stop: Callable[[], bool],
) -> None:
    """Ask until `total` cells are known. However that ends, the draft is saved."""
    pace = None if time_limit is None else Pace(time_limit)

    def is_over() -> bool:
        return should_stop() or (pace is not None and not pace.seconds_left())

    def record(*answered: *Answered) -> None:
        draft.fill(*answered)
        checkpoint()
        if pace is not None:
            pace.record(len(answered[0]))
        on_progress(draft.known, total)

    with paced_saves(draft.save) as checkpoint:
        on_progress(min(draft.known, total), total)
        fleet.fill(draft.names, _rounds(draft, total, pace), record, is_over)


def _rounds(draft: Draft, total: int, pace: Pace | None) -> Iterator[Round]:
    if total < draft.answers.size or pace is not None:
        yield from budgeted_rounds(draft.answers, draft.margins, total, pace=pace, overlap=True)
        return
    height = max(1, CELLS_PER_ROUND // draft.answers.shape[1])
    for top in range(0, len(draft.answers), height):
        rows, columns = np.nonzero(draft.answers[top : top + height] == UNKNOWN)
        yield rows + top, columns
