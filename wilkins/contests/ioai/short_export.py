"""Writes the source of the two short hand-ins, from the modules in `short/`."""

import base64
import json
import lzma

import numpy as np

from wilkins.contests.ioai.export import check_model
from wilkins.contests.ioai.short.player import Plan
from wilkins.export.bundle import bundle
from wilkins.export.notice import origin
from wilkins_shared.errors import InvalidInput
from wilkins_solver.answerers.yes_no import table_problem
from wilkins_solver.planning.policy import OFF_PLAN
from wilkins_solver.solver import Solver

TABLE_DOCSTRING = """MySolution for the IOAI 2026 animal game, from `wilkins export ioai --short --table`.

{origin}
1. Before the contest, we made a table of {items:,} animals and {questions:,} questions. Each cell holds
   the chance that the model says yes.
2. In a game we keep a belief, the probability of each animal, and update it after every reply.
3. The move that tells most now is not always the best over a whole game. So Wilkins searched ahead, and
   wrote down a plan: the best move that it found after each likely run of replies.
4. Where the plan has no entry, we choose a move from the belief.

It needs only NumPy. The table and the plan are on the last line.
"""
TABLE_MAIN = '''"""The hand-in itself."""

from collections.abc import Iterable

from wilkins.contests.ioai.short.from_table import table_player

NOISE = {noise!r}  # the share of the table that we expect the organisers' model to contradict


class MySolution:
    def __init__(self, animals_pool: Iterable[str], questions_pool: Iterable[str]) -> None:
        self.player = table_player(TABLE_AND_PLAN, NOISE, animals_pool, questions_pool)
        self.solve = self.player.solve


TABLE_AND_PLAN = "{packed}"
'''
MODEL_DOCSTRING = """MySolution for the IOAI 2026 animal game, from `wilkins export ioai --short --model`.

It holds no answers. Its constructor asks the model (Asker) about the cells that matter most (Race). That
gives a table and a tree of questions. A game (Player) follows the tree, and then its belief about the animal.
"""
MODEL_MAIN = '''"""The hand-in itself. `time_limit` is in seconds, and includes loading the model."""

from collections.abc import Iterable

from wilkins.contests.ioai.short.from_model import model_player
from wilkins.contests.ioai.short.player import tidy

MODEL, TIME_LIMIT = {model!a}, {time_limit!r}


class MySolution:
    def __init__(
        self, animals_pool: Iterable[str], questions_pool: Iterable[str], time_limit: float = TIME_LIMIT
    ) -> None:
        self.player = model_player(MODEL, tidy(animals_pool), tidy(questions_pool), time_limit)
        self.solve = self.player.solve
'''


def short_planned_source(solver: Solver) -> str:
    """A file that follows `solver`'s plan, and a simpler greedy rule than the Solver's off it."""
    table = solver.table
    if table.costs is not None and (table.costs != 1).any():
        raise InvalidInput("The short hand-in counts every question as one move, but this table has costs.")
    yes = table_problem(table, 0, solver.margin_noise, solver.rules).dense[..., 1]
    data = {
        "animals": list(map(_as_the_interactor_spells, table.items)),
        "questions": list(map(_as_the_interactor_spells, table.questions)),
        "prior": [1] * len(table.items) if table.priors is None else table.priors.tolist(),
        "yes": np.round(yes.astype(float), 3).tolist(),
        "plan": _plan_by_replies(solver),
    }
    packed = base64.b64encode(lzma.compress(json.dumps(data, separators=(",", ":")).encode())).decode()
    docstring = TABLE_DOCSTRING.format(
        origin=origin(table), items=len(table.items), questions=len(table.questions)
    )
    main = TABLE_MAIN.format(noise=solver.noise, packed=packed)
    return bundle(docstring=docstring, main=main, needs=["numpy"])


def short_building_source(model: str, time_limit: float) -> str:
    check_model(model, time_limit)
    main = MODEL_MAIN.format(model=model, time_limit=float(time_limit))
    return bundle(docstring=MODEL_DOCSTRING, main=main, needs=["numpy", "torch", "transformers"])


def _plan_by_replies(solver: Solver) -> Plan:
    policy = solver.policy
    if policy is None:
        raise InvalidInput("A hand-in needs a Solver with a plan: leave lookahead on.")
    plan: Plan = {}
    waiting = [("", 0)] if len(policy) else []
    while waiting:
        replies, node = waiting.pop()
        move = policy.move(node)
        plan[replies] = move.kind, _as_the_interactor_spells(solver.text(move))
        children = zip("ny", policy.children[node], strict=True)
        waiting += [(replies + reply, child) for reply, child in children if child != OFF_PLAN]
    return plan


def _as_the_interactor_spells(name: str) -> str:
    return name.strip().lower()
