"""A table in a form that is short to write in a test."""

import numpy as np

from wilkins_shared.tables.traits import Choice


def chances(table, question):
    column = table.question_pool.index(question)
    cells = table.answers if table.probabilities is None else table.probabilities
    return [None if cell < 0 or np.isnan(cell) else round(cell, 2) for cell in cells[:, column].tolist()]


def contents(table):
    """By the text of what is asked: each item's chance of yes, its states, or its number or range."""
    grouped = {text for trait in table.traits for text in trait.questions}
    found = {text: chances(table, text) for text in table.questions if text not in grouped}
    for trait in table.traits:
        if isinstance(trait, Choice):
            rows = zip(*(chances(table, text) for text in trait.questions), strict=True)
            shown = ([name for name, cell in zip(trait.options, row, strict=True) if cell] for row in rows)
            found[trait.text] = ["+".join(names) or None for names in shown]
        else:
            ends = zip(trait.low.tolist(), trait.high.tolist(), strict=True)
            found[trait.text] = [
                None if np.isnan(low) else low if low == high else (low, high) for low, high in ends
            ]
    return found


def assert_same(table, other):
    assert (table.items, table.questions, table.notes) == (other.items, other.questions, other.notes)
    np.testing.assert_equal(table.arrays, other.arrays)
    np.testing.assert_equal(*([vars(trait) for trait in each.traits] for each in (table, other)))
