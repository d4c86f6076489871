"""Compiles a problem into a policy graph, likeliest positions first."""

import heapq
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.lookahead import Lookahead
from wilkins_solver.planning.policy import OFF_PLAN, Policy
from wilkins_solver.planning.problem import Move, Problem, Step

MAX_NODES = 40_000
MAX_WORK = 2e11  # about 15 s of one core
ROLLOUTS = 2000  # the work of so many rollouts of the whole game, if that is less
RARE = 3e-7  # a position less likely than this is left to greedy play
TUNING_SHARE = 0.1
INFO = {}


def compile_policy(problem: Problem, *, max_nodes: int | None = None, effort: float = 1.0) -> Policy:
    """A tree of at most `max_nodes`, with each move chosen by look-ahead. `effort` scales the work done."""
    search = Lookahead(problem, effort * MAX_WORK / 200)
    work = effort * min(MAX_WORK, ROLLOUTS * search.rollout_work)
    search.tune(TUNING_SHARE * work)
    INFO["s"] = search
    depth = max(1.0, min(problem.budget / search.terms.pace, np.log2(problem.items) + 2))
    return _grow(problem, search, work / depth, MAX_NODES if max_nodes is None else max_nodes)


def _grow(problem: Problem, search: Lookahead, work_per_move: float, max_nodes: int) -> Policy:
    """Each position gets work in proportion to the chance of reaching it."""
    factors = _step_factors(problem)
    moves: list[Move] = []
    children = []
    frontier: list[tuple[float, int, tuple[Step, ...]]] = [(-1.0, OFF_PLAN, ())]  # −chance, parent, path
    while frontier and len(moves) < max_nodes:
        unlikelihood, parent, steps = heapq.heappop(frontier)
        spent = problem.spent(steps)
        if spent + problem.guess_cost > search.terms.budget:
            continue
        weights = problem.prior.copy()
        for move, outcome in steps:
            weights *= factors(move)[outcome]
        asked = [move.index for move, _ in steps if move.kind == "ask"]
        move = search.choose(weights, asked, spent, -unlikelihood * work_per_move)
        if steps:
            children[parent][steps[-1].outcome] = len(moves)
        for outcome, chance in enumerate((factors(move) @ weights).tolist()):
            if chance > RARE:
                heapq.heappush(frontier, (-chance, len(moves), (*steps, Step(move, outcome))))
        moves.append(move)
        children.append([OFF_PLAN] * problem.outcomes)
    return Policy(
        np.array([move.kind == "guess" for move in moves], np.bool_),
        np.array([move.index for move in moves], np.int32),
        np.array(children, np.int32).reshape(len(moves), problem.outcomes),
    )


def _step_factors(problem: Problem) -> Callable[[Move], NDArray[np.float32]]:
    """For a move, [outcome, hypothesis]: the chance that the game goes on that way."""

    @cache
    def column(question: int) -> NDArray[np.float32]:
        return np.ascontiguousarray(problem.likelihood[:, question].T)

    def factors(move: Move) -> NDArray[np.float32]:
        if move.kind == "ask":
            return column(move.index)
        return (problem.item_of != move.index)[np.newaxis].astype(np.float32)

    return factors
