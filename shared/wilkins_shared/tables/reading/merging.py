"""Makes one item of the rows that share a name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wilkins_shared.tables.asking import Asked, Floats
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.traits import Measure


class Cases:
    """Which rows are cases of which item. Unless they are `merged`, each row is an item."""

    def __init__(self, names: Sequence[str], merged: bool) -> None:
        numbers: dict[object, int] = {}
        keys = map(name_key, names) if merged else range(len(names))
        self.item_of_row = [numbers.setdefault(key, len(numbers)) for key in keys]
        self._order = np.argsort(self.item_of_row, kind="stable")
        self._starts = np.flatnonzero(np.diff(np.sort(self.item_of_row), prepend=-1))
        self.first_rows: list[int] = self._order[self._starts].tolist()

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        return operation.reduceat(values[..., self._order], self._starts, axis=-1)

    def merge(self, asked: Asked) -> Asked:
        """Each cell becomes the mean of the rows that know it, and each number the range that they span."""
        if len(self.first_rows) == len(self.item_of_row):
            return asked
        known = self.reduce(np.add, 1.0 - np.isnan(asked.chances))
        yeses = self.reduce(np.add, np.nan_to_num(asked.chances))
        chances = np.where(known > 0, yeses / known.clip(1), np.nan)
        trait = asked.trait
        if isinstance(trait, Measure):
            trait = replace(trait, low=self.reduce(np.fmin, trait.low), high=self.reduce(np.fmax, trait.high))
        return replace(asked, chances=chances, trait=trait)
