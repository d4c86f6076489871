"""What every export says of where its table came from."""

import re

from wilkins_shared.tables.table import Table


def model_notice(table: Table) -> str | None:
    """A sentence of our own, with no text from the table, if an oracle gave any of its answers."""
    manifest, labelled = table.manifest, table.model_labelled
    if manifest.engine == "stub":
        verdict = "came from the stub oracle, which makes them up for tests"
    elif manifest.engine == "recorded":
        verdict = "were copied from a recorded table"
    elif labelled is not None or manifest.is_model_labelled:
        verdict = "are model-labelled, and may be wrong"
    else:
        return None
    if labelled is None:
        return f"The answers in its table {verdict}."
    if labelled.any():
        return f"Of the answers in its table, {labelled.sum():,} of {table.known_cells:,} {verdict}."
    return None


def origin(table: Table) -> str:
    """One line that is safe in a docstring, whatever the table's manifest holds."""
    manifest = table.manifest
    notice = model_notice(table) or "Its table does not say who gave the answers."
    if manifest.model and manifest.engine not in ("stub", "recorded"):
        name = re.sub(r"[^\w ./:@+-]", "?", str(manifest.model)[-100:])
        return f"{notice} The model was {name}."
    return notice


def with_notice(html: str, table: Table) -> str:
    """For whoever opens the page's source: the notice as a comment, under the doctype."""
    notice = model_notice(table)
    return html.replace("\n", f"\n<!-- {notice} -->\n", 1) if notice else html
