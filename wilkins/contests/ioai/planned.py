"""The hand-in with precomputed answers: it follows a compiled plan, and plays greedily off it."""

import io
import json
from collections.abc import Iterable

import numpy as np

from wilkins_shared.game import Interactor, Rules
from wilkins_shared.tables.names import Pool
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.yes_no import table_problem
from wilkins_solver.evaluation.fitting import fit_table
from wilkins_solver.games.loop import play_game
from wilkins_solver.planning.policy import OFF_PLAN, Policy

# A plan for many items that are not in play wastes its questions on them.
LEAST_SHARE_FOR_PLAN = 0.95


class PlannedSolution:
    """`packed` is a `.npz` of the table's arrays, the plan's, and a JSON header of names and settings."""

    def __init__(self, packed: bytes, animals_pool: Iterable[str], questions_pool: Iterable[str]) -> None:
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        header = json.loads(arrays.pop("header").tobytes())
        plan = Policy(arrays.pop("guesses"), arrays.pop("indices"), arrays.pop("children"))
        stored = Table(header["items"], header["questions"], **arrays)
        self.table = table = fit_table(stored, animals_pool, questions_pool)
        self.policy = fit_plan(plan, stored, table)
        self.problem = table_problem(table, header["noise"], header["margin_noise"], Rules(*header["rules"]))

    def solve(self, interactor: Interactor) -> None:
        play_game(self.table, self.problem, self.policy, interactor)


def fit_plan(plan: Policy, stored: Table, fitted: Table) -> Policy | None:
    """The plan in `fitted`'s indices. It ends wherever it would make a move that the pools lack."""

    def positions(names: list[str], pool: Pool) -> list[int]:
        return [pool.index(name) if name in pool else OFF_PLAN for name in names]

    rows = np.array(positions(stored.items, fitted.item_pool), np.int32)
    columns = np.array(positions(stored.questions, fitted.question_pool), np.int32)
    indices = np.concatenate([columns, rows])[plan.indices + plan.guesses * len(columns)]
    if not len(plan) or indices[0] == OFF_PLAN or np.mean(rows != OFF_PLAN) < LEAST_SHARE_FOR_PLAN:
        return None
    children = np.where(indices[plan.children] == OFF_PLAN, OFF_PLAN, plan.children)
    return Policy(plan.guesses, indices, children)
