"""The service's tables and plans. A game gets the best plan so far, and can ask for it again by name."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path

from wilkins_shared.errors import Conflict
from wilkins_shared.rules import Rules
from wilkins_shared.table import Table
from wilkins_solver.background import BackgroundPlanner
from wilkins_solver.plans import PlanCache, plan_key
from wilkins_solver.settings import SolverSettings
from wilkins_solver.solver import Solver
from wilkins_solver.trust import HasOrigin, assumed_noise

GREEDY = "greedy"
MAX_PLANNED_CELLS = 20_000_000  # a larger table is played greedily
MAX_LOADED = 8


@dataclass(frozen=True)
class Strategy:
    """Names a way to play. A stored game keeps its own, whatever the service has loaded since."""

    table: str  # its digest
    noise: float
    margin_noise: float
    budget: int
    move_cost: float
    plan: str = GREEDY  # or the key of a compiled plan


class Library:
    def __init__(self, table: Table, settings: SolverSettings) -> None:
        self.table = table
        self._settings = settings
        self._plans = PlanCache(settings.data_dir / "plans")
        self._planner = BackgroundPlanner(self._plans)
        self._loaded: dict[Strategy, Solver] = {}
        self._planned: dict[Strategy, Strategy] = {}
        self._lock = threading.RLock()
        table.save(self._path(table.digest))  # for the planner's process, and for games that outlive it

    def best(self, origin: HasOrigin | None = None) -> Strategy:
        """For a new game against `origin`: greedy at once, and the compiled plan as soon as it is ready."""
        settings = self._settings
        rates = assumed_noise(self.table, origin, settings.noise, settings.margin_noise)
        greedy = Strategy(self.table.digest, *rates, settings.rules.budget, settings.rules.move_cost)
        if greedy in self._planned:
            return self._planned[greedy]
        solver = self.solver(greedy)
        if not settings.lookahead or self.table.answers.size > MAX_PLANNED_CELLS:
            return greedy
        if self._plans.load(plan_key(solver)) is None:
            self._planner.request(solver, self._path(greedy.table))
            return greedy
        return self._planned.setdefault(greedy, replace(greedy, plan=plan_key(solver)))

    def solver(self, strategy: Strategy) -> Solver:
        if solver := self._loaded.get(strategy):
            return solver
        with self._lock:
            if strategy not in self._loaded:
                if len(self._loaded) >= MAX_LOADED:
                    self._loaded.clear()
                solver = self._load(strategy)
                if strategy.plan != GREEDY and solver.policy is None:
                    return solver  # this replica lacks the plan so far, and goes on greedily
                self._loaded[strategy] = solver
            return self._loaded[strategy]

    def table_named(self, digest: str) -> Table:
        """The table in service, or one that was, for the games that began on it."""
        if digest == self.table.digest:
            return self.table
        if not self._path(digest).exists():
            raise Conflict(
                f"This game began on table {digest}, and this solver has only {self.table.digest}."
            )
        return Table.load(self._path(digest))

    def close(self) -> None:
        self._planner.close()

    def _load(self, strategy: Strategy) -> Solver:
        if strategy.plan != GREEDY:
            return self.solver(replace(strategy, plan=GREEDY)).with_policy(self._plans.load(strategy.plan))
        rules = Rules(strategy.budget, strategy.move_cost)
        table = self.table_named(strategy.table)
        return Solver(table, strategy.noise, strategy.margin_noise, rules=rules, lookahead=False)

    def _path(self, digest: str) -> Path:
        return self._settings.data_dir / "tables" / f"{digest}.npz"
