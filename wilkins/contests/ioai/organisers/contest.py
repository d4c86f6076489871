"""What stands behind our two modules, in place of the organisers' model and folder."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import numpy as np

from wilkins_shared.failures import Failure
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN, YES, Table


class Contest:
    """Answers from `table` if there is one. Otherwise it asks `oracle`, once for each cell."""

    current: ClassVar["Contest"]

    def __init__(
        self,
        pools: Pools,
        table: Table | None,
        oracle: Callable[[str, str], bool],
        splits: dict[str, list[str]],
        folder: Path,
        run_game: Callable[[Callable[[], object]], Failure | None],
    ) -> None:
        self.pools = pools
        self.splits = splits  # those that the command plays
        self.folder = folder  # the solution's
        self.run_game = run_game  # under the time limit
        shape = len(pools.items), len(pools.questions)
        self._oracle = oracle
        self._answers = np.full(shape, UNKNOWN, np.int8) if table is None else table.answers
        self._asked = np.zeros(shape, bool)

    @property
    def cells_asked(self) -> int:
        return int(self._asked.sum())

    def pool_lists(self) -> tuple[list[str], list[str]]:
        """In lowercase, as the organisers give them."""
        return list(map(name_key, self.pools.items.names)), list(map(name_key, self.pools.questions.names))

    def says_yes(self, animal: str, question: str, *, counted: bool) -> bool:
        cell = self.pools.items.index(animal), self.pools.questions.index(question)
        if self._answers[cell] == UNKNOWN:
            self._answers[cell] = self._oracle(animal, question)
        if counted:
            self._asked[cell] = True
        return bool(self._answers[cell] == YES)
