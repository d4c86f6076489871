"""A column of states as a question, and how likely each state is for an item."""

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.tables.traits import Choice

POSSIBLE = 0.2  # of the item's likeliest state; a rarer one counts as a slip


class States:
    """Has the methods of `Ranges`."""

    def __init__(self, table: Table, choice: Choice) -> None:
        self._choice = choice
        columns = [table.question_pool.index(question) for question in choice.questions]
        cells = np.where(table.answers[:, columns] == UNKNOWN, np.nan, table.answers[:, columns])
        if table.probabilities is not None:
            graded = table.probabilities[:, columns]
            cells = np.where(np.isnan(graded), cells, graded)
        cells = np.nan_to_num(cells.astype(np.float32))
        totals = cells.sum(axis=1, keepdims=True)
        self._shares = cells / np.where(totals > 0, totals, np.float32("nan"))
        self._is_possible = ~(cells < POSSIBLE * cells.max(axis=1, keepdims=True))
        self._places = {
            reply_key(name): at for names in (choice.states, choice.options) for at, name in enumerate(names)
        }

    def options(self, chances: NDArray[np.float64]) -> tuple[str, ...]:
        return self._choice.options

    def spelling(self, reply: str) -> str:
        return self._choice.options[self.place(reply)]

    def likelihood(self, replies: tuple[str, ...]) -> NDArray[np.floating]:
        """[item, reply]: NaN where the item's state is unknown."""
        return (
            self._shares
            if replies is self._choice.options
            else self._shares[:, list(map(self.place, replies))]
        )

    def contradicts(self, reply: str) -> NDArray[np.bool_]:
        """[item]"""
        return ~self._is_possible[:, self.place(reply)]

    def expected(self, item: int) -> str:
        return " / ".join(self._choice.options[at] for at in np.flatnonzero(self._is_possible[item]))

    def true_option(self, item: int, options: tuple[str, ...]) -> str | None:
        shares = self._shares[item]
        return None if np.isnan(shares).any() else self._choice.options[int(shares.argmax())]

    def place(self, reply: str) -> int:
        if reply_key(reply) not in self._places:
            listed = ", ".join(map(repr, self._choice.options[:20]))
            raise InvalidInput(f"{self._choice.text!r} takes one of {listed}, not {reply[:80]!r}.")
        return self._places[reply_key(reply)]


def reply_key(reply: str) -> str:
    return name_key(reply).replace("_", " ")
