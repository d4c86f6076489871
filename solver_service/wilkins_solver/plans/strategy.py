"""A way to play: its name, which a stored game keeps, and what is loaded for it."""

import hashlib
import json
from dataclasses import dataclass

from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.yes_no import table_problem
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Problem

GREEDY = "greedy"
PLANNER_VERSION = 3  # goes up whenever the same problem would compile to another plan


@dataclass(frozen=True)
class Strategy:
    table: str  # its digest
    noise: float
    margin_noise: float
    budget: int
    move_cost: float
    plan: str = GREEDY  # or the key of a compiled plan

    @property
    def plan_key(self) -> str:
        """Names the plan that this table, noise and rules compile to."""
        settings = [float(each) for each in (self.noise, self.margin_noise, self.budget, self.move_cost)]
        return hashlib.sha256(json.dumps([self.table, settings, PLANNER_VERSION]).encode()).hexdigest()[:16]

    def problem(self, table: Table) -> Problem:
        return table_problem(table, self.noise, self.margin_noise, Rules(self.budget, self.move_cost))


@dataclass(frozen=True)
class Playbook:
    table: Table
    problem: Problem
    policy: Policy | None = None
