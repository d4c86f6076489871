"""`wilkins export page`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wilkins.commands.common import BudgetOption, IdentifyFlag, JsonFlag, NoiseOption, TableOption, report
from wilkins_shared.errors import InvalidInput


def export_page(
    out: Annotated[Path, Option(help="The .html file to write.")],
    table: TableOption = None,
    title: Annotated[str, Option(help="The page's heading.")] = "Wilkins",
    budget: BudgetOption = 20,
    noise: NoiseOption = None,
    identify: IdentifyFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML file that plays the table from disk or any static host."""
    from wilkins.bundled import bundled_table
    from wilkins.export.notice import model_notice, origin, with_notice
    from wilkins.export.page.document import static_page
    from wilkins_shared.storage.files import atomic_write
    from wilkins_shared.tables.table import Table

    if out.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"The page is an HTML file, so its name must end in .html, unlike {out}.")
    played = Table.load(table) if table else bundled_table()
    page = static_page(played, budget, noise, title, identify)
    with atomic_write(out) as file:
        size = file.write(with_notice(page.html, played).encode(errors="replace"))
    pictures = f" and {len(page.pictures):,} of the table's pictures" if page.pictures else ""
    lines = [f"Wrote {out} ({size / 1e6:.2f} MB), with {len(played.items):,} items{pictures}."]
    lines += filter(None, [model_notice(played)])
    if left_out := page.pictures_left_out:
        lines.append(f"It leaves out {len(left_out):,} of the table's pictures, as the warnings above say.")
    if identify and played.cases:
        lines.append("It may hold the answers of single past cases, each with its item and nothing else.")
    facts = {
        "out": str(out),
        "origin": origin(played),
        "bytes": size,
        "items": len(played.items),
        "pictures": len(page.pictures),
    }
    report(as_json, facts | {"pictures_left_out": left_out}, "\n".join(lines))
