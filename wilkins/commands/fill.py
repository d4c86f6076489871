"""`wilkins table fill`."""

import logging
import signal
import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from wilkins.commands.common import JsonFlag, TokenOption, report
from wilkins.commands.tables import ANY_TABLE
from wilkins.progress import progress_bar

REWORDINGS_SHOWN = 5

log = logging.getLogger(__name__)


def fill(
    source: Annotated[Path, Argument(metavar="TABLE", help=ANY_TABLE)],
    oracle: Annotated[str, Option(help="The oracle's URL.")],
    out: Annotated[Path, Option(help="A .xlsx, .csv, .tsv or .npz file. It may be TABLE itself.")],
    review: Annotated[int, Option(min=0, help="How many of the least certain cells to list.")] = 20,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Have a model fill in a table's blank cells. Stop it at any time; the same command resumes."""
    from wilkins_shared.client import OracleClient
    from wilkins_solver.building.blanks import least_certain
    from wilkins_solver.building.filling import fill_blanks
    from wilkins_solver.building.working_copy import WorkingCopy

    copy, interrupted = WorkingCopy(source, out), threading.Event()
    with OracleClient(oracle, token) as client, progress_bar("Filling") as draw:

        def on_progress(done: int, total: int) -> None:
            if not done:  # from here on there may be something to save
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda *_: interrupted.set())
            draw(done, total)

        filling = fill_blanks(
            copy.table, client, save=copy.save, on_progress=on_progress, should_stop=interrupted.is_set
        )
    table = filling.table
    if not out.exists():
        copy.save(table)
    if table.notes.pictures and out.resolve().parent != source.resolve().parent:
        log.warning("Pictures are looked for beside the table, so copy them to %s.", out.resolve().parent)
    facts = {
        "out": str(out),
        "cells_asked": filling.asked,
        "cells_filled": table.known_cells - copy.table.known_cells,
        "cells_blank": int(table.blanks.sum()),
        "unparsed": filling.unparsed,
        "model_labelled": 0 if table.model_labelled is None else int(table.model_labelled.sum()),
        "has_margins": bool(least_certain(table, 1)),
        "least_certain": [cell._asdict() for cell in least_certain(table, review)],
        "reworded": filling.reworded,
        "backup": copy.backup and str(copy.backup),
        "interrupted": interrupted.is_set(),
    }
    report(as_json, facts, "\n".join(_summary(out, facts)))
    if interrupted.is_set():
        raise Exit(130)


def _summary(out: Path, facts: dict[str, Any]) -> Iterator[str]:
    yield f"{out}: filled in {facts['cells_filled']:,} yes/no cells, and {facts['cells_blank']:,} are blank."
    if facts["interrupted"]:
        yield "Stopped early. The same command goes on from here."
    elif not facts["cells_blank"] and not facts["model_labelled"]:
        yield "A blank means no in a sheet that never says no. Write ? in the cells to be filled in."
    elif facts["cells_asked"] > facts["cells_filled"]:
        yield (
            f"{facts['unparsed']:,} replies held neither yes nor no. A cell stays blank after such a reply, "
            "and so does a choice or a number whose replies point to no value."
        )
    if facts["backup"]:
        yield f"The sheet was written anew, and the original is kept as {facts['backup']}."
    if reworded := facts["reworded"]:
        yield f"Headings put as questions ({len(reworded):,}). A `question` row gives your own words:"
        yield from (f"  {text} → {asked}" for text, asked in islice(reworded.items(), REWORDINGS_SHOWN))
    if facts["model_labelled"] and out.suffix.lower() != ".npz":
        shaded = "shaded, and " * (out.suffix.lower() == ".xlsx")
        yield (
            f"The model's cells are {shaded}listed in the last column, 'model-labelled'. "
            "Without that column they would pass for yours."
        )
    if facts["model_labelled"] and not facts["has_margins"]:
        yield "This oracle gives no margins, so its cells cannot be ranked by certainty. Review them all."
    if facts["least_certain"]:
        yield "Least certain, with the margin of yes over no:"
        for cell in facts["least_certain"]:
            is_overruled = cell["margin"] and (cell["margin"] > 0) != (cell["answer"] == "yes")
            note = ", to agree with its other replies" if is_overruled else ""
            yield "  {margin:+6.2f}  {item}: {question} → {answer}".format(**cell) + note
