"""`wilkins evaluate`."""

import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    "FILE.py:Class, or one of wilkins, greedy-bayes, greedy-split, fixed-questions, random, "
    "cheat-top and cheat-floor."
)


def evaluate(
    splits: Annotated[
        list[Path] | None, Argument(help="CSV files with an animal column. Default: every item.")
    ] = None,
    table: TableOption = None,
    oracle: OracleOption = None,
    model: Annotated[str | None, Option(help="Play against this model, loaded in this process.")] = None,
    pools: PoolsOption = None,
    solution: Annotated[str, Option(help=SOLUTION_HELP)] = "wilkins",
    noise: NoiseOption = None,
    margin_noise: MarginNoiseOption = None,
    seed: Annotated[int, Option(min=0, help="Chooses the cells that --noise flips.")] = 0,
    budget: Annotated[int | None, Option(help="Moves in a game. Default: the oracle's, or 15.")] = None,
    move_cost: Annotated[
        float | None, Option(help="Score lost a move. Default: the oracle's, or 0.02.")
    ] = None,
    data_dir: Annotated[Path | None, Option(help="Keep plans and the model's answers here.")] = None,
    page: Annotated[Path | None, Option("--report", help="Write an HTML report with plots.")] = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a solution against a table, an oracle service or a local model."""
    from wilkins.trial import Trial
    from wilkins_solver.evaluation.results import check_report_name

    if page:
        check_report_name(page)
        import_module("wilkins_solver.evaluation.plots")  # a missing extra is reported before any game
    trial = Trial(table, oracle, model, pools, noise, margin_noise, seed, budget, move_cost, data_dir, token)
    with redirect_stdout(sys.stderr):  # a user's solution may print
        result = trial.run(solution, splits or None)
    report(as_json, {"solution": solution, **result.to_dict()}, str(result))
    if page:
        with redirect_stdout(sys.stderr), progress_bar("Plotting") as progress:
            result.save_report(page, progress)
