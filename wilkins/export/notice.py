"""What every export says of a table that a model has answered."""

from wilkins_shared.tables.table import Table


def model_notice(table: Table) -> str | None:
    if table.model_labelled is not None and table.model_labelled.any():
        labelled = f"{table.model_labelled.sum():,} of {table.known_cells:,}"
        return f"Of the answers in its table, {labelled} are model-labelled, and may be wrong."
    if table.model_labelled is None and table.manifest.is_model_labelled:
        return "The answers in its table are model-labelled, and may be wrong."
    return None
