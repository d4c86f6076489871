"""Runs the search from one file into another, going on from what an earlier run left."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.assembly import OnlyItems
from wilkins_shared.tables.table import Table
from wilkins_solver.building.suggesting.growing import GrowingTable
from wilkins_solver.building.suggesting.item_list import read_item_list
from wilkins_solver.building.suggesting.journal import Group, Journal
from wilkins_solver.building.suggesting.search import Ending, Limits, Search
from wilkins_solver.building.working_copy import WorkingCopy

CELLS_PER_ITEM, LEAST_CELLS = 60, 500  # of the default budget

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suggestion:
    table: Table | None  # None if a list got no question
    items: int
    groups: list[Group]  # that are still alike
    ending: Ending
    added: list[str]  # the model's questions in the table
    questions_tried: int
    prompts: int
    cells: int  # asked by this run and the earlier ones
    new_cells: int
    budget: int
    journal: Path
    backup: Path | None

    @property
    def told_apart(self) -> int:
        return self.items - len({item for group in self.groups for item in group})


def suggest_questions(
    source: Path,
    out: Path,
    oracle: OracleClient,
    *,
    cells: int | None,
    tries: int,
    min_margin: float,
    header: bool | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Suggestion:
    """A KeyboardInterrupt ends the search like a spent budget. However it ends, `out` is saved."""
    copy = WorkingCopy(source, out)
    listed, start = _starting_point(source, copy, header)
    items, info = start.items if start else listed, oracle.info()
    if len(items) < 2:
        raise InvalidInput(f"{source} reads as a table of one item. A list needs one item on each line.")
    journal_path = out.with_name(f"{out.name}.journal")
    journal = Journal(journal_path, info.oracle_id, items)
    if not out.exists():  # what it lacks was not removed by hand
        journal.set_kept([])

    def save(table: Table) -> None:
        origin = "model-labelled" if listed else "model-labelled, in part"
        manifest = replace(table.manifest, source=origin, engine=info.engine, model=info.model)
        copy.save(replace(table, manifest=manifest))
        ours = [text for text in table.questions if text in journal.verdicts]
        journal.set_kept(list(dict.fromkeys(journal.kept + ours)))

    growing, earlier = GrowingTable(items, start, bool(listed), save), journal.cells
    limits = Limits(cells or max(CELLS_PER_ITEM * len(items), LEAST_CELLS), tries, min_margin)
    try:
        ending = Search(growing, oracle, journal, limits, on_progress).run()
    except KeyboardInterrupt:
        ending = "interrupted"
    finally:
        growing.save()
    if growing.table and not out.exists():
        copy.save(growing.table)
    return Suggestion(
        table=growing.table,
        items=len(items),
        groups=growing.groups,
        ending=ending,
        added=[text for text in growing.questions if text in journal.kept],
        questions_tried=len({*journal.verdicts, *journal.kept}),
        prompts=len(journal.replies),
        cells=journal.cells,
        new_cells=journal.cells - earlier,
        budget=limits.cells,
        journal=journal_path,
        backup=copy.backup,
    )


def _starting_point(source: Path, copy: WorkingCopy, header: bool | None) -> tuple[list[str], Table | None]:
    """The items, if `source` only lists them, and the table to go on from, if there is one."""
    if (listed := read_item_list(source, header)) is None:
        try:
            return [], copy.from_table(header)
        except OnlyItems as sheet:
            listed = sheet.items
            log.warning("%s has no questions, so only its names are used, such as %r.", source, listed[0])
    return listed, copy.from_list(listed)
