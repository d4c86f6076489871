"""A time limit for a solution that was built in this process: it plays in a copy of the process."""

import math
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from numbers import Real
from typing import Any

from wilkins_shared.errors import InvalidInput
from wilkins_shared.worker import Solve, Worker
from wilkins_solver.evaluation.baselines import Cheat
from wilkins_solver.evaluation.games import AnySolution
from wilkins_solver.evaluation.opponents import Opponent
from wilkins_solver.evaluation.supervisor import Supervisor, TimeLimits


def check_time_limit(seconds: object) -> None:
    if not (isinstance(seconds, Real) and float(seconds) > 0):
        raise InvalidInput(f"A time limit must be a number of seconds above 0, not {seconds!r}.")


@contextmanager
def limited(solution: AnySolution, opponent: Opponent, seconds: float | None) -> Iterator[AnySolution]:
    if seconds is None or isinstance(solution, Cheat | Supervisor):
        yield solution
        return
    worker = _Copy(solution, opponent)
    with closing(Supervisor(worker, "The solution", TimeLimits(seconds, math.inf), fork=True)) as supervisor:
        yield supervisor


class _Copy(Worker):
    def __init__(self, solution: Any, opponent: Opponent) -> None:
        super().__init__(opponent.pools, opponent.table)
        self._solution = solution

    def build(self) -> Solve:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # a fork has none of its threads, and would wait for them
        return getattr(self._solution, "solve", self._solution)
