"""Runs the search from one file into another, going on from what an earlier run left."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import ChangedMeanwhile, InvalidInput
from wilkins_shared.tables.assembly import OnlyItems
from wilkins_shared.tables.formats import read_item_list
from wilkins_shared.tables.labelling import refuse_made_up_answers
from wilkins_shared.tables.table import Table
from wilkins_solver.building.saving import paced_saves
from wilkins_solver.building.suggesting.growing import GrowingTable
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
    backup: Path | None = None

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
    copy, limits = WorkingCopy(source, out), partial(_limits, cells, tries, min_margin)
    return replace(copy.run(partial(_search, copy, oracle, header, limits, on_progress)), backup=copy.backup)


def _limits(cells: int | None, tries: int, min_margin: float, items: int) -> Limits:
    return Limits(cells or max(CELLS_PER_ITEM * items, LEAST_CELLS), tries, min_margin)


def _search(
    copy: WorkingCopy,
    oracle: OracleClient,
    header: bool | None,
    limits_for: Callable[[int], Limits],
    on_progress: Callable[[int, int], None],
) -> Suggestion:
    source, out = copy.source, copy.out
    listed, start = _starting_point(source, copy, header)
    items, info = start.items if start else listed, oracle.info()
    if len(items) < 2:
        raise InvalidInput(f"{source} reads as a table of one item. A list needs one item on each line.")
    if start:
        refuse_made_up_answers(start, info.engine)
    journal_path = out.with_name(f"{out.name}.journal")
    journal = Journal(journal_path, info.oracle_id, items)
    if copy.is_afresh:  # what it lacks was not removed by hand
        journal.set_kept([])
    elif start:
        journal.add_kept(start.questions)

    def save(table: Table) -> None:
        origin = "model-labelled" if listed else "model-labelled, in part"
        manifest = replace(table.manifest, source=origin, engine=info.engine, model=info.model)
        copy.save(replace(table, manifest=manifest))
        journal.add_kept(table.questions)

    growing, earlier = GrowingTable(items, start, bool(listed), save), journal.cells
    limits, kept_before = limits_for(len(items)), journal.kept
    ending: Ending | None = None
    try:
        with paced_saves(growing.save) as checkpoint:
            try:
                ending = Search(growing, oracle, journal, limits, on_progress).run(checkpoint)
            except KeyboardInterrupt:
                ending = "interrupted"
        if growing.table and growing.table is start and copy.is_afresh:
            copy.save(growing.table)
        copy.check()  # the last save may have been long ago
    except ChangedMeanwhile:
        journal.set_kept(kept_before)  # the person may never have seen this run's questions
        if ending != "interrupted":
            raise
    assert ending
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
