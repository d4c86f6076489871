"""`wilkins evaluate`."""

import os
import sys
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from wilkins.commands.common import (
    JsonFlag,
    MarginNoiseOption,
    NoiseOption,
    OracleOption,
    PoolsOption,
    TableOption,
    TokenOption,
    report,
)
from wilkins.progress import progress_bar

SOLUTION_HELP = (
    "FILE.py:Class, FILE.ipynb, a folder of them, or one of wilkins, greedy-bayes, greedy-split, "
    "fixed-questions, random, cheat-top and cheat-floor. Repeat it to rank several. Default: wilkins."
)
INTERRUPTED = 130  # a shell's status after Ctrl-C


def evaluate(
    splits: Annotated[
        list[Path] | None, Argument(help="CSV files with an animal column. Default: every item.")
    ] = None,
    table: TableOption = None,
    oracle: OracleOption = None,
    model: Annotated[str | None, Option(help="Play against this model, loaded in this process.")] = None,
    pools: PoolsOption = None,
    solution: Annotated[list[str] | None, Option(help=SOLUTION_HELP)] = None,
    noise: NoiseOption = None,
    margin_noise: MarginNoiseOption = None,
    seed: Annotated[int, Option(min=0, help="Chooses the cells that --noise flips.")] = 0,
    budget: Annotated[int | None, Option(help="Moves in a game. Default: the oracle's, or 15.")] = None,
    move_cost: Annotated[
        float | None, Option(help="Score lost a move. Default: the oracle's, or 0.02.")
    ] = None,
    time_limit: Annotated[float, Option(help="Seconds that a file's solution may take over a game.")] = 60,
    setup_limit: Annotated[float, Option(help="Seconds that its import and constructor may take.")] = 1200,
    data_dir: Annotated[Path | None, Option(help="Keep plans and the model's answers here.")] = None,
    page: Annotated[Path | None, Option("--report", help="Write an HTML report with plots.")] = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a solution, or rank several, against a table, an oracle service or a local model."""
    from wilkins.solution_files.entries import entries_in
    from wilkins.trial import BUILT_IN, Trial
    from wilkins_solver.evaluation.results import check_report_name
    from wilkins_solver.evaluation.supervisor import TimeLimits

    if page:
        check_report_name(page)
        import_module("wilkins_solver.evaluation.plots")  # a missing extra is reported before any game
    # A shell turns `--solution *.ipynb` into one option and some arguments.
    notebooks = [path for path in splits or () if path.suffix.lower() == ".ipynb"]
    splits = [path for path in splits or () if path not in notebooks]
    given = _solution_names(solution) + list(map(str, notebooks)) or ["wilkins"]
    folders = {name: entries_in(Path(name)) for name in given if name not in BUILT_IN and Path(name).is_dir()}
    names = list(dict.fromkeys(entry for name in given for entry in folders.get(name, [name])))
    limits = TimeLimits(time_limit, setup_limit)
    trial = Trial(
        table, oracle, model, pools, noise, margin_noise, seed, budget, move_cost, data_dir, token, limits
    )
    with ExitStack() as cleanup:
        with redirect_stdout(sys.stderr):  # a model's libraries may print
            ranking = cleanup.enter_context(trial.run(names, splits or None))
        if len(names) > 1 or folders:
            report(as_json, ranking.to_dict() if as_json else {}, str(ranking))
            if page:
                ranking.save_report(page)
        else:
            result = ranking.results[names[0]]
            report(as_json, {"solution": names[0], **result.to_dict()}, str(result))
            if page:
                with progress_bar("Plotting") as progress:
                    result.save_report(page, progress)
    if ranking.interrupted:
        raise Exit(INTERRUPTED)


def _solution_names(given: list[str] | None) -> list[str]:
    """WILKINS_SOLUTION names one solution, though Typer splits a list's variable at spaces."""
    variable = os.environ.get("WILKINS_SOLUTION", "")
    if given and given == variable.split():
        return [variable]
    return given or []
