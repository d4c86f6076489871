"""`wilkins table test`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wilkins.commands.common import JsonFlag, report
from wilkins.progress import progress_bar
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import MAX_BUDGET


def play_cases(
    table: Annotated[
        Path, Argument(metavar="TABLE", help="A key, or a table that was made from other cases.")
    ],
    cases: Annotated[Path, Argument(metavar="CASES", help="A log, with a row for each case.")],
    names: Annotated[str | None, Option(metavar="COLUMN", help="The column of what each case was.")] = None,
    budget: Annotated[int, Option(min=1, max=MAX_BUDGET, help="The most questions for a case.")] = 20,
    confidence: Annotated[float | None, Option(help="The chance at which to stop. Default: 0.95.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Identify cases whose item is known, and report how often the table is right, and how sure it was."""
    from wilkins_shared.tables.table import Table
    from wilkins_solver.evaluation.known_cases import describe_cases, report_on_cases
    from wilkins_solver.games.wire import NewSession

    if confidence is not None and not 0 < confidence <= 1:
        raise InvalidInput(f"The confidence must be above 0 and at most 1, not {confidence}.")
    request = NewSession(identify=True, choices=True, budget=budget, confidence=confidence)
    played = Table.load(table)
    log = (
        Table.load(cases)
        if cases.suffix.lower() == ".npz"
        else Table.load(cases, names=names, merge_rows=True)
    )
    with progress_bar("Identifying") as draw:
        findings = report_on_cases(played, log, request, draw)
    report(as_json, asdict(findings), describe_cases(findings))
