"""Asks an oracle about a table's blank cells, and no others."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wilkins_shared.client import OracleClient
from wilkins_shared.tables.labelling import refuse_made_up_answers
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.building.blanks import Blanks
from wilkins_solver.building.fleet import Answered, Fleet
from wilkins_solver.building.phrasing import as_question
from wilkins_solver.building.saving import paced_saves

ENGINES_THAT_CANNOT_READ = ("stub", "recorded")  # they know a question only by its exact text

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Filling:
    table: Table
    asked: int
    unparsed: int  # replies with neither yes nor no, whose cells stay blank
    reworded: dict[str, str]  # how each heading that is no question was asked


def fill_blanks(
    table: Table,
    oracle: OracleClient,
    *,
    save: Callable[[Table], None] = lambda table: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Filling:
    """`save` gets the table as it grows, and once more however the work ends."""
    wording = _wording(table, oracle)
    fleet = Fleet([oracle], any_subject=True)
    refuse_made_up_answers(table, fleet.manifest.engine)
    rows, columns = np.nonzero(table.blanks & [text in wording for text in table.questions])
    blanks, origin, filled = Blanks(table), fleet.manifest, table

    def save_replies() -> None:
        nonlocal filled
        if blanks.asked:
            filled, source = blanks.filled(), f"{origin.source}, in part"
            manifest = replace(filled.manifest, source=source, engine=origin.engine, model=origin.model)
            save(filled := replace(filled, manifest=manifest))

    def record(*answered: *Answered) -> None:
        blanks.record(*answered)
        on_progress(blanks.asked, len(rows))
        checkpoint()

    with paced_saves(save_replies) as checkpoint:
        on_progress(0, len(rows))
        names = table.items, [wording.get(text, text) for text in table.questions]
        fleet.fill(names, [(rows, columns)], record, should_stop)
    used = (table.questions[column] for column in np.unique(columns))
    reworded = {text: wording[text] for text in used if wording[text] != text}
    return Filling(filled, blanks.asked, blanks.unparsed, reworded)


def _wording(table: Table, oracle: OracleClient) -> dict[str, str]:
    """How to ask each question that has a blank. One that would mean nothing to a model is left out."""
    verbatim = oracle.pools().questions if oracle.info().engine in ENGINES_THAT_CANNOT_READ else ()
    traits = {text: trait for trait in table.traits for text in trait.questions}
    wording, coded = {}, dict[str, None]()
    for text in (table.questions[column] for column in np.flatnonzero(table.blanks.any(axis=0))):
        trait = traits.get(text)
        if text in verbatim:
            wording[text] = text
        elif isinstance(trait, Choice) and trait.is_coded:
            coded[trait.heading] = None
        else:
            wording[text] = as_question(text, trait)
    for heading in coded:
        log.warning("%r stays blank, since its states are bare codes. Name them in a `labels` row.", heading)
    return wording
