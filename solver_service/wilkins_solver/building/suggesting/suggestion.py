"""Runs the search from one file into another, going on from what an earlier run left."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.formats import ReadOptions, check_ending, read_with_remarks
from wilkins_shared.tables.table import Table
from wilkins_solver.building.suggesting.growing import GrowingTable
from wilkins_solver.building.suggesting.item_list import read_item_list
from wilkins_solver.building.suggesting.journal import Group, Journal
from wilkins_solver.building.suggesting.search import Ending, Limits, Search
from wilkins_solver.building.working_copy import WorkingCopy, _extends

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
    copy, info = _Copy(source, out, header), oracle.info()
    journal_path = out.with_name(f"{out.name}.journal")
    journal = Journal(journal_path, info.oracle_id, copy.items)
    if not out.exists():  # what it lacks was not removed by hand
        journal.set_kept([])

    def save(table: Table) -> None:
        source = "model-labelled" + ", in part" * (not copy.is_from_list)
        copy.save(
            replace(
                table, manifest=replace(table.manifest, source=source, engine=info.engine, model=info.model)
            )
        )
        journal.set_kept(
            list(dict.fromkeys(journal.kept + [text for text in table.questions if text in journal.verdicts]))
        )

    growing, earlier = GrowingTable(copy.items, copy.start, copy.is_from_list, save), journal.cells
    limits = Limits(cells or max(CELLS_PER_ITEM * len(copy.items), LEAST_CELLS), tries, min_margin)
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
        items=len(copy.items),
        groups=growing.groups,
        ending=ending,
        added=[text for text in growing.questions if text in journal.kept],
        questions_tried=len(journal.verdicts),
        prompts=len(journal.replies),
        cells=journal.cells,
        new_cells=journal.cells - earlier,
        budget=limits.cells,
        journal=journal_path,
        backup=copy.backup,
    )


class _Copy(WorkingCopy):
    """A working copy whose source may be a list, and which may have gained questions."""

    def __init__(self, source: Path, out: Path, header: bool | None) -> None:
        check_ending(out)
        self.backup, self._out, self._remarks = None, out, []
        self._stamp = self._last_change()
        self.start: Table | None = None
        listed = read_item_list(source, header)
        self.is_from_list = listed is not None
        if listed is None:
            self.start, self._remarks = read_with_remarks(source, ReadOptions(header=header))
            listed = self.start.items
        self.items = listed
        self._is_original = out.exists() and out.samefile(source)
        if out.exists() and (self.is_from_list or not self._is_original):
            self._resume(source)

    def _resume(self, source: Path) -> None:
        refusal = f"{self._out} exists, and is not {source} with questions added. Give --out another name."
        try:
            later, self._remarks = read_with_remarks(self._out, ReadOptions())
        except InvalidInput as error:
            raise InvalidInput(f"{refusal} Reading it gave: {error}") from error
        if self.start is None:
            is_sequel = later.model_labelled is not None and set(later.items) == set(self.items)
        else:
            is_sequel = all(text in later.question_pool for text in self.start.questions) and _extends(
                later.select(questions=self.start.questions), self.start
            )
        if not is_sequel:
            raise InvalidInput(refusal)
        log.warning("Going on from %s.", self._out)
        self.start, self.items = later, later.items
