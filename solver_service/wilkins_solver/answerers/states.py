"""A column of states as a question, and how likely each state is for an item."""

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.tables.traits import Choice

POSSIBLE = 0.2  # of the item's likeliest state; a rarer one counts as a slip
OR = " | "  # between the states of one reply, whose own names may hold an "or"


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
        return OR.join(self._choice.options[at] for at in self.places(reply))

    def likelihood(self, replies: tuple[str, ...]) -> NDArray[np.floating]:
        """[item, reply]: NaN where the item's state is unknown."""
        if replies is self._choice.options:
            return self._shares
        return np.stack([self._shares[:, self.places(reply)].sum(axis=1) for reply in replies], axis=1)

    def contradicts(self, reply: str) -> NDArray[np.bool_]:
        """[item]"""
        return ~self._is_possible[:, self.places(reply)].any(axis=1)

    def expected(self, item: int) -> str:
        return " / ".join(self._choice.options[at] for at in np.flatnonzero(self._is_possible[item]))

    def true_option(self, item: int, options: tuple[str, ...]) -> str | None:
        shares = self._shares[item]
        return None if np.isnan(shares).any() else self._choice.options[int(shares.argmax())]

    def places(self, reply: str) -> list[int]:
        """Of the states that a reply names: one, or several that it could be."""
        for names in ([reply], reply.split(OR.strip()), reply.split(" or ")):
            if all(reply_key(name) in self._places for name in names):
                return sorted({self._places[reply_key(name)] for name in names})
        listed = ", ".join(map(repr, self._choice.options[:20]))
        raise InvalidInput(f"{self._choice.text!r} takes one of {listed}, or several, not {reply[:80]!r}.")


def reply_key(reply: str) -> str:
    return name_key(reply).replace("_", " ")
