"""The hand-in with no precomputed answers: it asks the model, against the clock."""

import gc
import math
import sys
import threading
import time
import warnings
from collections.abc import Hashable, Iterable
from typing import ClassVar

from wilkins.contests.ioai.filling import TimedFill
from wilkins.contests.ioai.noise import SAME_MODEL
from wilkins.contests.ioai.short.loaded import loaded_model
from wilkins_oracle.engines.base import ModelOptions, answering_plainly
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Interactor
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation.fitting import distinct_pool
from wilkins_solver.solver import Solver

PLANNING_SHARE = 0.2  # of the time left once the model is loaded
PLANNING_SECONDS = 90  # at most; numba's compiling takes part of it
OVERTIME_SHARE = 0.2  # of the time limit, if loading took all of it: an empty table scores nothing
CLOSING_SHARE = 0.01
BAR_WIDTH = 30


class BuildingSolution:
    """The task's notebook constructs its solution twice, so the same pools and limit share one build."""

    _builds: ClassVar[dict[Hashable, "TimedBuild"]] = {}

    def __init__(
        self, model: str, animals_pool: Iterable[str], questions_pool: Iterable[str], time_limit: float
    ) -> None:
        if not 0 < time_limit < math.inf:
            raise InvalidInput(f"The time limit must be a number of seconds above 0, not {time_limit}.")
        items = distinct_pool(animals_pool, "item").names
        questions = distinct_pool(questions_pool, "question").names
        key = model, time_limit, frozenset(map(name_key, items)), frozenset(map(name_key, questions))
        if key not in self._builds:
            self._builds[key] = TimedBuild(model, items, questions, time_limit)
        self._build = self._builds[key]
        self.table = self._build.table

    @property
    def solver(self) -> Solver:
        return self._build.solver

    def solve(self, interactor: Interactor) -> None:
        self.solver.solve(interactor)


class TimedBuild:
    """`solver` is greedy until the plan is ready, so the constructor never waits past `time_limit`."""

    def __init__(self, model: str, items: list[str], questions: list[str], time_limit: float) -> None:
        self._started, self._time_limit = time.monotonic(), time_limit
        self.table = self._build_table(model, items, questions)
        self.solver = Solver(self.table, *SAME_MODEL, lookahead=False)
        self._wait_for_plan()

    def _build_table(self, model: str, items: list[str], questions: list[str]) -> Table:
        self._show("loading the model")
        engine = answering_plainly(TransformersEngine(ModelOptions(model), loaded_model(model)))
        try:
            fill = TimedFill(engine, items, questions, lambda known: self._show(f"{known:,} cells"))
            return fill.table(self._seconds_for_asking())
        finally:
            engine.close()  # the organisers' copy of the model may need the room
            gc.collect()

    def _seconds_for_asking(self) -> float:
        if (left := self._seconds_left()) > 0:
            return left - min(PLANNING_SHARE * left, PLANNING_SECONDS)
        overtime = OVERTIME_SHARE * self._time_limit
        warnings.warn(
            f"Loading the model used up the time limit, so it is asked for {overtime:g} s more.", stacklevel=2
        )
        return overtime

    def _wait_for_plan(self) -> None:
        planner = threading.Thread(target=self._plan, daemon=True)
        planner.start()
        while planner.is_alive() and (seconds := self._seconds_left()) > 0:
            self._show("planning")
            planner.join(min(1, seconds))
        plan = "greedy until the plan is ready" if self.solver.policy is None else "planned"
        self._show(f"{self.table.known_cells:,} of {self.table.answers.size:,} cells, {plan}", end="\n")

    def _plan(self) -> None:
        self.solver = self.solver.with_policy(Solver(self.table, *SAME_MODEL).policy)

    def _seconds_left(self) -> float:
        return self._started + (1 - CLOSING_SHARE) * self._time_limit - time.monotonic()

    def _show(self, news: str, end: str = "") -> None:
        used = time.monotonic() - self._started
        bar = "#" * min(BAR_WIDTH, round(BAR_WIDTH * used / self._time_limit))
        line = f"\r[{bar:.<{BAR_WIDTH}}] {used:.0f} of {self._time_limit:g} s: {news:<20}"
        print(line, end=end, file=sys.stderr, flush=True)
