"""`wilkins table suggest`."""

import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from wilkins.commands.common import HeadingOption, JsonFlag, TokenOption, report
from wilkins.commands.labelling import review_lines, warn_of_pictures_left_behind
from wilkins.progress import progress_bar

DOUBTS_SHOWN = 10
ADVICE = {
    "budget": "The budget of {budget:,} cells does not cover another step. Raise --cells to go on.",
    "no new questions": "The model has no question that clearly splits them. "
    "Raise --tries, lower --min-margin, use a larger model, or add a question of your own.",
    "interrupted": "Stopped early. The same command goes on from here.",
}


def suggest(
    source: Annotated[Path, Argument(metavar="LIST_OR_TABLE", help="One item on each line, or any table.")],
    oracle: Annotated[str, Option(help="The URL of an oracle that runs a model.")],
    out: Annotated[
        Path, Option(help="A .xlsx, .csv, .tsv or .npz file. If it exists, the work goes on from it.")
    ],
    cells: Annotated[
        int | None,
        Option(min=1, help="The most to ask, with those of earlier runs. Default: 60 an item, or 500."),
    ] = None,
    tries: Annotated[int, Option(min=1, help="How often to ask for new questions about one group.")] = 4,
    min_margin: Annotated[float, Option(min=0, help="An answer with a smaller margin is unclear.")] = 0.5,
    header: HeadingOption = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Have a model write and answer questions that tell items apart. Stop it at any time; it resumes."""
    from wilkins_shared.client import OracleClient
    from wilkins_solver.building.blanks import least_certain
    from wilkins_solver.building.suggesting.suggestion import suggest_questions

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # the journal has all that was paid for
    with OracleClient(oracle, token) as client, progress_bar("Cells of the budget") as draw:
        found = suggest_questions(
            source,
            out,
            client,
            cells=cells,
            tries=tries,
            min_margin=min_margin,
            header=header,
            on_progress=draw,
        )
    table = found.table
    if table:
        warn_of_pictures_left_behind(table, source, out)
    facts = {
        "out": table and str(out),
        "items": found.items,
        "told_apart": found.told_apart,
        "groups": found.groups,
        "questions_added": found.added,
        "questions_tried": found.questions_tried,
        "prompts": found.prompts,
        "cells_asked": found.cells,
        "cells_asked_now": found.new_cells,
        "budget": found.budget,
        "cells_blank": int(table.blanks.sum()) if table else 0,
        "ending": found.ending,
        "least_certain": [cell._asdict() for cell in least_certain(table, DOUBTS_SHOWN)] if table else [],
        "journal": str(found.journal),
        "backup": found.backup and str(found.backup),
    }
    report(as_json, facts, "\n".join(_summary(facts)))
    if found.ending == "interrupted" or table is None:
        raise Exit(130 if found.ending == "interrupted" else 1)


def _summary(facts: dict[str, Any]) -> Iterator[str]:
    from wilkins_solver.evaluation.summaries import listing

    if facts["out"]:
        yield "{out}: {told_apart:,} of {items:,} items are told apart.".format(**facts)
    else:
        yield "No question was kept, so no table was written."
    yield (
        f"Kept {len(facts['questions_added']):,} of the {facts['questions_tried']:,} questions tried. "
        f"Asked {facts['cells_asked']:,} cells, {facts['cells_asked_now']:,} of them in this run."
    )
    if facts["groups"]:
        yield from listing("Groups that remain", facts["groups"])
    if facts["ending"] in ADVICE:
        yield ADVICE[facts["ending"]].format(**facts)
    if facts["cells_blank"]:
        yield "{cells_blank:,} cells are blank, as a key allows. `wilkins table fill` asks them.".format(
            **facts
        )
    if facts["questions_added"]:
        yield "The answers to these questions are model-labelled, so check them before you publish."
    yield from review_lines(facts)
