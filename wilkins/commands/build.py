"""`wilkins table build`."""

import threading
import time
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

from wilkins.commands.common import JsonFlag, PoolsOption, TokenOption, report
from wilkins.commands.labelling import stoppable
from wilkins.progress import progress_bar
from wilkins_shared.errors import InvalidInput

OraclesOption = Annotated[
    list[str] | None, Option("--oracle", help="The oracle's URL. Repeat it to spread a build over several.")
]
CellsPerItemOption = Annotated[float | None, Option(help="Ask only this many cells an item, on average.")]
TimeLimitOption = Annotated[float | None, Option(help="Stop building after this many seconds.")]


def build(
    context: Context,
    out: Annotated[Path, Option(help="The .npz file. If it exists, the build goes on from it.")],
    oracle: OraclesOption = None,
    model: Annotated[str | None, Option(help="Ask this model in this process, with no server.")] = None,
    dtype: Annotated[str, Option(help="With --model: auto, float32, bfloat16 or float16.")] = "auto",
    device: Annotated[str, Option(help="With --model: auto, cpu or cuda.")] = "auto",
    pools: PoolsOption = None,
    cells_per_item: CellsPerItemOption = None,
    time_limit: TimeLimitOption = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fill a table from an oracle or a model. Stop it at any time; the same command resumes."""
    from wilkins_shared.client import OracleClient, OracleLike
    from wilkins_shared.tables.pools import Pools
    from wilkins_solver.building.builder import build_table

    interrupted = threading.Event()
    counts: list[int] = []
    wanted = Pools.load(pools) if pools else None
    with ExitStack() as cleanup:
        oracles: list[OracleLike]
        if _asks_model(context) and model:
            from wilkins.local import LocalOracle

            oracles = [cleanup.enter_context(LocalOracle(model, pools=wanted, dtype=dtype, device=device))]
        else:
            oracles = [cleanup.enter_context(OracleClient(url, token)) for url in oracle or ()]
        started = time.monotonic()
        draw = stoppable(cleanup.enter_context(progress_bar("Building")), interrupted)

        def on_progress(done: int, total: int) -> None:
            counts.append(done)
            draw(done, total)

        table = build_table(
            oracles,
            wanted,
            out=out,
            cells_per_item=cells_per_item,
            time_limit=time_limit,
            on_progress=on_progress,
            should_stop=interrupted.is_set,
        )
    seconds, asked = time.monotonic() - started, counts[-1] - counts[0]
    items, questions = table.shape
    facts = {
        "out": str(out),
        "items": items,
        "questions": questions,
        "known_cells": table.known_cells,
        "cells_asked": asked,
        "seconds": round(seconds, 2),
        "cells_per_second": round(asked / seconds, 1),
        **asdict(table.manifest),
    }
    summary = (
        f"{out}: {items:,} items × {questions:,} questions, {table.known_cells:,} cells known. "
        f"Asked {asked:,} in {seconds:.1f} s, {asked / seconds:,.1f} a second."
    )
    if table.manifest.unparsed:
        summary += f" {table.manifest.unparsed:,} replies held neither yes nor no."
        summary += " Under the contest's prompt they count as no. Otherwise their cells stay unknown."
    report(as_json, facts, summary)
    if interrupted.is_set():
        raise Exit(130)


def _asks_model(context: Context) -> bool:
    """WILKINS_MODEL and WILKINS_ORACLE are often set for other commands, so an option that is typed wins."""
    given = [name for name in ("oracle", "model") if context.params[name]]
    typed = [
        name for name in given if getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    ]
    if not given or len(typed) > 1:
        raise InvalidInput(
            "Give either --oracle, to ask a service, or --model, to ask a model in this process."
        )
    return (typed or given)[0] == "model"
