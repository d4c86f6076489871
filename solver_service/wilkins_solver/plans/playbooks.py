"""The service's tables and plans. A game gets the best plan so far, and can ask for it again by name."""

import threading
from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import Conflict
from wilkins_shared.game import Rules
from wilkins_shared.storage.files import adopt
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.assumed_noise import HasOrigin, assumed_noise
from wilkins_solver.plans.background import BackgroundPlanner
from wilkins_solver.plans.cache import PlanCache
from wilkins_solver.plans.strategy import GREEDY, Playbook, Strategy
from wilkins_solver.settings import SolverSettings

MAX_PLANNED_CELLS = 20_000_000  # a larger table is played greedily
MAX_LOADED = 8


class Playbooks:
    def __init__(self, table: Table, settings: SolverSettings) -> None:
        self.table = table
        self._settings = settings
        self._plans = PlanCache(settings.data_dir / "plans")
        self._planner = BackgroundPlanner(self._plans)
        self._loaded: dict[Strategy, Playbook] = {}
        self._planned: dict[Strategy, Strategy] = {}
        self._parts: dict[tuple[tuple[str, ...], tuple[str, ...]], Playbooks] = {}
        self._lock = threading.RLock()
        for name in {table.digest, table.edition}:
            adopt(self._path(name))
            table.save(self._path(name))  # for the planner's process, and for games that outlive it

    def best(self, origin: HasOrigin | None = None, rules: Rules | None = None) -> Strategy:
        """For a new game against `origin`: greedy at once, and the compiled plan as soon as it is ready."""
        settings, rules = self._settings, rules or self._settings.rules
        rates = assumed_noise(self.table, origin, settings.noise, settings.margin_noise)
        greedy = Strategy(self.table.digest, *rates, rules.budget, rules.move_cost)
        if greedy in self._planned:
            return self._planned[greedy]
        problem = self.open(greedy).problem
        if not settings.lookahead or self.table.answers.size > MAX_PLANNED_CELLS:
            return greedy
        if self._plans.load(greedy.plan_key, problem) is None:
            self._planner.request(greedy, self._path(greedy.table))
            return greedy
        return self._planned.setdefault(greedy, replace(greedy, plan=greedy.plan_key))

    def open(self, strategy: Strategy) -> Playbook:
        if playbook := self._loaded.get(strategy):
            return playbook
        with self._lock:
            if strategy not in self._loaded:
                if len(self._loaded) >= MAX_LOADED:
                    self._loaded.clear()
                playbook = self._load(strategy)
                if strategy.plan != GREEDY and playbook.policy is None:
                    return playbook  # this replica lacks the plan so far, and goes on greedily
                self._loaded[strategy] = playbook
            return self._loaded[strategy]

    def table_named(self, digest: str) -> Table:
        """The table in service, or one that was, for the games that began on it."""
        if digest in (self.table.digest, self.table.edition):
            return self.table
        if not self._path(digest).exists():
            raise Conflict(
                f"This game began on table {digest}, and this solver has only {self.table.digest}."
            )
        return Table.load(self._path(digest))

    def narrowed(self, items: list[str], questions: list[str]) -> "Playbooks":
        """The playbooks of the part of the table that has these names."""
        if (len(items), len(questions)) == self.table.shape:
            return self
        names = tuple(items), tuple(questions)
        with self._lock:
            if names not in self._parts:
                self._parts[names] = Playbooks(self.table.select(items, questions), self._settings)
            return self._parts[names]

    def close(self) -> None:
        """Stop compiling. Games in play can still use what there is."""
        self._planner.close()
        for part in list(self._parts.values()):
            part.close()

    def _load(self, strategy: Strategy) -> Playbook:
        if strategy.plan != GREEDY:
            greedy = self.open(replace(strategy, plan=GREEDY))
            return replace(greedy, policy=self._plans.load(strategy.plan, greedy.problem))
        table = self.table_named(strategy.table)
        return Playbook(table, strategy.problem(table))

    def _path(self, digest: str) -> Path:
        return self._settings.data_dir / "tables" / f"{digest}.npz"
