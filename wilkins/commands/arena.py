"""`wilkins arena`."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wilkins.commands.common import HeadingOption, JsonFlag, TokenOption, report
from wilkins.progress import progress_bar

SERVER = "MODEL@URL"


def arena(
    source: Annotated[Path, Argument(metavar="LIST", help="One thing on each line, or any table.")],
    oracle: Annotated[str, Option(help="The URL of the oracle that judges.")],
    player: Annotated[
        list[str] | None,
        Option(
            metavar=SERVER, help="A chat model that plays alone. Add #NAME if $NAME holds the server's key."
        ),
    ] = None,
    wilkins: Annotated[
        list[str] | None, Option(metavar=SERVER, help="Wilkins plays, with this model's questions.")
    ] = None,
    out: Annotated[Path, Option(help="A folder. If it holds games, the run goes on from them.")] = Path(
        "arena"
    ),
    games: Annotated[int | None, Option(min=1, help="Play for a sample. Default: every thing.")] = None,
    seed: Annotated[int, Option(help="Chooses the sample.")] = 0,
    show_list: Annotated[
        bool, Option("--show-list/--hide-list", help="To the models that play alone.")
    ] = True,
    cells: Annotated[
        int | None,
        Option(min=1, help="The most that Wilkins has its model predict. Default: 60 a thing, or 500."),
    ] = None,
    weigh: Annotated[bool, Option(help="Work out each move's bits, which asks the judge much more.")] = True,
    workers: Annotated[int, Option(min=1, max=64, help="Games at a time.")] = 4,
    header: HeadingOption = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank chat models by how well they play Twenty Questions. Stop it at any time; it resumes."""
    from wilkins.arena.entrants import entrants_named
    from wilkins.arena.running import REPORT, TRANSCRIPTS, Arena
    from wilkins_shared.client import OracleClient
    from wilkins_shared.tables.formats import read_item_list
    from wilkins_shared.tables.names import one_line
    from wilkins_shared.tables.table import Table
    from wilkins_solver.evaluation.layout import as_text

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # the journals have all that was paid for
    entrants = entrants_named(player or [], wilkins or [])
    things = list(dict.fromkeys(map(one_line, read_item_list(source, header) or Table.load(source).items)))
    try:
        with OracleClient(oracle, token) as judge:
            contest = Arena(things, judge, out, games, seed, show_list, cells, weigh, workers, progress_bar)
            standings = contest.run(entrants)
    except KeyboardInterrupt:
        print("Stopped early. The same command goes on from here.", file=sys.stderr, flush=True)
        os._exit(130)  # a plain exit would wait for every request that a model has yet to answer
    written = f"Wrote {out / REPORT} and {out / TRANSCRIPTS}."
    report(as_json, standings.to_dict(), f"{as_text(*standings.contents())}\n{written}")
