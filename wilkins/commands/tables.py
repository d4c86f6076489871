"""`wilkins table convert`, `check` and `diff`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wilkins.commands.common import BudgetOption, JsonFlag, MoveCostOption, NoiseOption, TokenOption, report
from wilkins.commands.labelling import warn_of_pictures_left_behind
from wilkins.progress import progress_bar
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules

ANY_TABLE = "A table: .npz, CSV, TSV, a workbook, JSON, or another program's key."
SheetOption = Annotated[
    str | None, Option(metavar="NAME", help="The worksheet to read. Default: the first that holds a table.")
]
ColumnOption = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=ROLE",
        help="What a column is: name, second-name, description, picture, link, prior, yes/no, choice, "
        "number, months, signs, wording or ignore. May be repeated.",
    ),
]

log = logging.getLogger(__name__)


def convert(
    source: Annotated[Path, Argument(metavar="IN", help=ANY_TABLE)],
    target: Annotated[Path, Argument(metavar="OUT", help="Its ending chooses the format.")],
    sheet: SheetOption = None,
    column: ColumnOption = None,
    layout: Annotated[
        str | None,
        Option(
            metavar="rows|columns|long|lists",
            help="What a row is: an item, a question, one cell, or an item and then its signs.",
        ),
    ] = None,
    names: Annotated[str | None, Option(metavar="COLUMN", help="The column of the items' names.")] = None,
    questions: Annotated[
        str | None, Option(metavar="COLUMN", help="For long or columns: the column of questions.")
    ] = None,
    values: Annotated[
        str | None, Option(metavar="COLUMN", help="For long: the column of answers. Without it, each is yes.")
    ] = None,
    merge_rows: Annotated[
        bool, Option("--merge-rows", help="Make one item of the rows with one name.")
    ] = False,
    scale: Annotated[
        float | None, Option(metavar="MAX", help="Numbers count who said yes, out of MAX.")
    ] = None,
    numbers: Annotated[
        bool, Option("--numbers", help="Numbers above 1 are amounts, not counts of yes.")
    ] = False,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row holds headings.")
    ] = None,
    blank: Annotated[
        list[str] | None, Option(metavar="NAME=TEXT", help="What a blank says in a column. May be repeated.")
    ] = None,
    unknown: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A text that means unknown. May be repeated.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar=".|,", help="The decimal mark. Default: detect it.")
    ] = None,
    skip: Annotated[
        str | None, Option(metavar="2,3,B", help="Rows, by number, and columns, by letter, to leave out.")
    ] = None,
    ragged: Annotated[
        bool, Option("--ragged", help="Short rows end in blanks. Cells beyond the header are left out.")
    ] = False,
    hidden: Annotated[bool, Option("--hidden", help="Read a workbook's hidden rows and columns.")] = False,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as windows-1250. Default: detect it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a table in another format, or say how to read a file that could mean two things."""
    from wilkins_shared.storage.files import is_same_file
    from wilkins_shared.tables.formats import Ambiguous
    from wilkins_shared.tables.table import Table

    if is_same_file(target, source):
        raise InvalidInput(
            f"{target} is the file that is being read. Choose another name, so that it is kept."
        )
    try:
        table = Table.load(
            source,
            sheet=sheet,
            column=column,
            layout=layout,
            header=header,
            names=names,
            questions=questions,
            values=values,
            merge_rows=merge_rows,
            scale=scale,
            numbers=numbers,
            blank=blank,
            unknown=unknown,
            decimal=decimal,
            skip=skip,
            ragged=ragged,
            hidden=hidden,
            encoding=encoding,
        )
    except Ambiguous as refusal:
        raise refusal.writing_to(target) from None
    table.save(target)
    warn_of_pictures_left_behind(table, source, target)
    if table.margins is not None and target.suffix.lower() != ".npz":
        if table.model_labelled is None:
            log.warning("%s holds no margins and no manifest: only .npz does.", target)
        else:
            log.warning("%s holds no manifest, and the margins of model-labelled cells only.", target)
    if table.cases is not None and target.suffix.lower() != ".npz":
        log.warning("%s holds the share of each item's cases, but not the cases: only .npz does.", target)
    rows, columns = table.shape
    facts = {"out": str(target), "items": rows, "questions": columns, "known_cells": table.known_cells}
    report(as_json, facts, f"{target}: {rows:,} items × {columns:,} questions.")


def check(
    table: Annotated[Path, Argument(metavar="TABLE", help=ANY_TABLE)],
    sheet: SheetOption = None,
    column: ColumnOption = None,
    noise: NoiseOption = None,
    budget: BudgetOption = Rules.budget,
    move_cost: MoveCostOption = Rules.move_cost,
    as_json: JsonFlag = False,
) -> None:
    """Show how each column is read, what holds the table back, and the best score that it allows."""
    from wilkins_shared.tables.formats import ReadOptions, read_table
    from wilkins_solver.evaluation.check import check_table
    from wilkins_solver.evaluation.summaries import describe_check

    loaded, account = read_table(table, ReadOptions.of(sheet=sheet, column=column))
    findings = check_table(loaded, Rules(budget, move_cost), noise or 0.0)
    reading = [each._asdict() for each in account.columns(loaded)]
    facts = {"reading": reading, "left_out": account.left_out, "cases": len(loaded.cases or ())}
    report(as_json, asdict(findings) | facts, f"{account.describe(loaded)}\n\n{describe_check(findings)}")


def diff(
    first: Annotated[Path, Argument(metavar="A", help=ANY_TABLE)],
    second: Annotated[str, Argument(metavar="B", help="Another table, or an oracle's URL.")],
    sample: Annotated[int, Option(min=1, help="How many of A's cells to ask an oracle.")] = 2000,
    seed: Annotated[int, Option(min=0, help="Chooses the sample.")] = 0,
    save: Annotated[Path | None, Option(help="Write a copy of A (.npz) that holds the fitted noise.")] = None,
    token: TokenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how far B differs from A, and fit the noise that a solver playing from A should assume."""
    from wilkins_shared.client import OracleClient
    from wilkins_shared.tables.table import Table
    from wilkins_solver.evaluation.diff import diff_tables, sample_oracle, with_fitted_noise
    from wilkins_solver.evaluation.summaries import describe_diff

    if save is not None and save.suffix.lower() != ".npz":
        raise InvalidInput(f"Only .npz holds the fitted noise, so --save cannot write {save.name}.")
    table = Table.load(first)
    if "://" in second:
        with OracleClient(second, token) as oracle, progress_bar("Asking") as draw:
            other = sample_oracle(table, oracle, sample, seed, draw)
    else:
        other = Table.load(second)
    found = diff_tables(table, other)
    summary = describe_diff(found)
    if save is not None:
        with_fitted_noise(table, found).save(save)
        summary += f"\nSaved in {save}."
    report(as_json, asdict(found), summary)
