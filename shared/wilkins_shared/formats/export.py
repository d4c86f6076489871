"""A table as the rows of a sheet that reads back the same."""

from collections.abc import Iterator

import numpy as np

from wilkins_shared.formats.spellings import escape_name
from wilkins_shared.table import NO, UNKNOWN, YES, Table


def sheet_rows(table: Table) -> Iterator[tuple[list[str], list[str]]]:
    """Each row as its names and then its numbers."""
    prior_heading = [] if table.priors is None else ["prior"]
    yield ["item", *map(escape_name, table.questions), *prior_heading], []
    if table.costs is not None:
        yield ["cost"], [*map(repr, table.costs.tolist()), *[""] * len(prior_heading)]
    # In a sheet that never says no, a blank would read as no.
    unknown = "" if (table.answers == NO).any() else "?"
    spellings = np.array(["0", "1", unknown], dtype=object)  # UNKNOWN, being -1, picks the last
    for row, item in enumerate(table.items):
        answers = table.answers[row]
        cells = spellings[answers]
        if table.probabilities is not None:
            chances = table.probabilities[row]
            agrees = (answers != UNKNOWN) & ((chances > 0.5) == (answers == YES))
            graded = agrees & (chances > 0) & (chances < 1)
            cells[graded] = chances[graded].astype(str)
        prior = [] if table.priors is None else [repr(float(table.priors[row]))]
        yield [escape_name(item)], [*cells.tolist(), *prior]
