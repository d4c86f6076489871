"""`wilkins export key`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from wilkins.commands.common import JsonFlag, report
from wilkins.commands.tables import ANY_TABLE
from wilkins_shared.errors import InvalidInput

log = logging.getLogger(__name__)


def export_key(
    source: Annotated[Path, Option("--table", help=ANY_TABLE)],
    out: Annotated[Path, Option(help="A .md file, or a .html file to print.")],
    title: Annotated[str | None, Option(help="The key's heading. Default: from the table's name.")] = None,
    ignore_below: Annotated[
        float, Option(metavar="P", help="Leave an item out of answers that have less than this chance.")
    ] = 0.0,
    as_json: JsonFlag = False,
) -> None:
    """Write a numbered identification key, in Markdown or as a page to print."""
    from wilkins.export.key import MAX_STEPS, numbered_key
    from wilkins.export.key_formats import FORMATS, OPENING, introduction
    from wilkins.export.notice import origin
    from wilkins_shared.storage.files import atomic_write, is_same_file
    from wilkins_shared.tables.formats import read_bytes
    from wilkins_shared.tables.table import Table
    from wilkins_shared.tables.traits import Choice

    if (render := FORMATS.get(out.suffix.lower())) is None:
        raise InvalidInput(f"Cannot write a key as {out}: its name must end in .md or .html.")
    if not 0 <= ignore_below <= 0.5:
        raise InvalidInput(f"--ignore-below must be a chance from 0 to 0.5, not {ignore_below}.")
    if is_same_file(out, source):
        raise InvalidInput(f"{out} is the table itself. Choose another name, so that it is kept.")
    if out.suffix.lower() == ".md" and out.is_file() and OPENING.encode() not in read_bytes(out):
        raise InvalidInput(f"{out} exists and is no key, so it may be your list. Choose another name.")
    table = Table.load(source)
    key = numbered_key(table, ignore_below)
    with atomic_write(out) as file:
        file.write(render(key, title or f"Key to {source.name.partition('.')[0].replace('_', ' ')}").encode())
    if key.ignore_below > ignore_below:
        cause = f"With every graded answer, the key would be over the limit of {MAX_STEPS:,} steps."
        log.warning("%s It was made with --ignore-below %s.", cause, key.ignore_below)
    asked = {step.question for step in key.steps}
    for trait in table.traits:
        if isinstance(trait, Choice) and trait.is_coded and trait.text in asked:
            advice = "Name them in a `labels` row, or give the column the `type` ignore."
            log.warning("The answers to %r are bare codes. %s", trait.text, advice)
    facts = vars(key) | {"out": str(out), "items": len(table.items), "steps": len(key.steps)}
    facts["origin"] = origin(table)
    del facts["table"]
    greedy = f"A greedy key's mean path would be {key.greedy_mean_path:.2f}"
    greedy += "." if table.costs is None else f", at a cost of {key.greedy_mean_cost:.2f}."
    report(as_json, facts, "\n".join([f"Wrote {out}.", *introduction(key), greedy]))
