"""`wilkins table fill`."""

import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from wilkins.commands.common import JsonFlag, TokenOption, report
from wilkins.commands.labelling import review_lines, stoppable, warn_of_pictures_left_behind
from wilkins.commands.tables import ANY_TABLE
from wilkins.progress import progress_bar

REWORDINGS_SHOWN = 5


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
    from wilkins_shared.tables.table import Table
    from wilkins_solver.building.blanks import least_certain
    from wilkins_solver.building.filling import Filling, fill_blanks
    from wilkins_solver.building.working_copy import WorkingCopy

    copy, interrupted = WorkingCopy(source, out), threading.Event()

    def work() -> tuple[Table, Filling]:
        start = copy.from_table()
        with OracleClient(oracle, token) as client, progress_bar("Filling") as draw:
            on_progress = stoppable(draw, interrupted)
            filling = fill_blanks(
                start, client, save=copy.save, on_progress=on_progress, should_stop=interrupted.is_set
            )
        if copy.is_afresh and not filling.asked:
            copy.save(filling.table)
        return start, filling

    start, filling = copy.run(work)
    table = filling.table
    warn_of_pictures_left_behind(table, source, out)
    facts = {
        "out": str(out),
        "cells_asked": filling.asked,
        "cells_filled": table.known_cells - start.known_cells,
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
    yield from review_lines(facts)
