"""Fits a table to the pools of the games it must play, which may be larger, smaller or spelt otherwise."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import some
from wilkins_shared.tables.names import Pool, name_key
from wilkins_shared.tables.table import Table

NAMES_SHOWN = 20


def fit_table(table: Table, items: Iterable[str], questions: Iterable[str]) -> Table:
    """What the pools allow of `table`, in its order and their spelling, then blank rows for new items."""
    item_pool, question_pool = distinct_pool(items, "item"), distinct_pool(questions, "question")
    known = table.select(_shared(table.item_pool, item_pool), _shared(table.question_pool, question_pool))
    new_items = [name for name in item_pool.names if name not in table.item_pool]
    if new_items:
        listed = some(new_items, NAMES_SHOWN)
        warnings.warn(
            f"The table has no answers for: {listed}. They can only be guessed blind.", stacklevel=2
        )
    return replace(
        known,
        items=list(map(item_pool.spelling, known.items)),
        questions=list(map(question_pool.spelling, known.questions)),
    ).with_items(new_items)


def distinct_pool(names: Iterable[str], kind: str) -> Pool:
    """The organisers' Interactor takes a list or a set, and does not mind repeats."""
    ordered = sorted(names) if isinstance(names, set | frozenset) else names
    return Pool({name_key(name): name for name in ordered if name.strip()}.values(), kind)


def _shared(ours: Pool, theirs: Pool) -> list[str]:
    shared = [name for name in ours.names if name in theirs]
    if not shared:
        raise InvalidInput(
            f"The table has none of the pool's {ours.kind}s: it has such as {ours.names[0]!r}, "
            f"and the pool such as {theirs.names[0]!r}."
        )
    return shared
