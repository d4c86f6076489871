"""`wilkins export ioai` and `wilkins pools fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wilkins.commands.common import JsonFlag, MarginNoiseOption, NoiseOption, TableOption, report
from wilkins_shared.errors import InvalidInput

CONSTRUCTOR_SECONDS = 600  # half of the reported 20 minutes: the organisers' oracle needs the rest to play


class Contest(StrEnum):
    ioai = "ioai"


def export_ioai(
    out: Annotated[Path, Option(help="The .py file to write.")] = Path("my_solution.py"),
    table: TableOption = None,
    noise: NoiseOption = None,
    margin_noise: MarginNoiseOption = None,
    model: Annotated[str | None, Option(help="Precompute nothing: the constructor asks this model.")] = None,
    time_limit: Annotated[float, Option(help="With --model: seconds for that.")] = CONSTRUCTOR_SECONDS,
    short: Annotated[bool, Option("--short", help="Write a short file, to read and explain.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write one file with MySolution, which runs without Wilkins."""
    from wilkins.contests.ioai.export import building_source
    from wilkins.contests.ioai.short_export import short_building_source
    from wilkins_shared.storage.files import atomic_write

    if out.suffix != ".py":
        raise InvalidInput(f"The hand-in is a Python file, so its name must end in .py, unlike {out}.")
    if table is not None and model is None:
        source, facts, summary = _from_table(table, noise, margin_noise, short)
    elif model is not None and table is None:
        if noise is not None or margin_noise is not None:
            raise InvalidInput("--noise and --margin-noise describe a --table, not a --model.")
        source = (short_building_source if short else building_source)(model, time_limit)
        facts = {"model": model, "time_limit": time_limit}
        summary = f"Its constructor asks {model} for up to {time_limit:g} s."
    else:
        raise InvalidInput(
            "Give either --table, to precompute the answers, or --model, to precompute nothing."
        )
    with atomic_write(out) as file:
        size = file.write(source.encode())
    lines = source.count("\n")
    facts = {"out": str(out), "bytes": size, "lines": lines, **facts}
    length = f"{lines} lines, " if short else ""
    report(as_json, facts, f"Wrote {out} ({length}{size / 1e6:.2f} MB). {summary}")


def _from_table(
    path: Path, noise: float | None, margin_noise: float | None, short: bool
) -> tuple[str, dict[str, Any], str]:
    from wilkins.contests.ioai.export import planned_source
    from wilkins.contests.ioai.noise import contest_noise
    from wilkins.contests.ioai.short_export import short_planned_source
    from wilkins.export.notice import origin
    from wilkins_shared.tables.table import Table
    from wilkins_solver.solver import Solver

    table = Table.load(path)
    told = contest_noise(table, noise, margin_noise)
    items, questions = table.shape
    summary = (
        f"It plans for {items:,} items × {questions:,} questions, "
        f"with noise {told.noise:g} and margin noise {told.margin_noise:g}.\n{origin(table)}"
    )
    facts = {"items": items, "questions": questions, "origin": origin(table), **told._asdict()}
    return (short_planned_source if short else planned_source)(Solver(table, *told)), facts, summary


def fetch_pools(
    contest: Annotated[Contest, Argument(help="Whose pools.")],
    out: Annotated[Path, Option(help="The folder to fill. Files that are there already are kept.")],
    as_json: JsonFlag = False,
) -> None:
    """Download the official pools and splits, with the organisers' own Interactor and evaluator."""
    from wilkins.contests.ioai.fetch import fetch_ioai
    from wilkins_shared.tables.pools import Pools

    fetched = fetch_ioai(out)
    pools = Pools.load(out)
    items, questions = len(pools.items), len(pools.questions)
    news = f"Fetched {', '.join(fetched)}." if fetched else "Nothing needed fetching."
    facts = {"contest": contest, "out": str(out), "fetched": fetched, "items": items, "questions": questions}
    report(as_json, facts, f"{out} holds {items:,} animals and {questions:,} questions. {news}")
