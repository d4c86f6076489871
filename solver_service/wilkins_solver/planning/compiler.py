"""Compiles a problem into a policy graph."""

import numpy as np

from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.policy import OFF_PLAN, Policy
from wilkins_solver.planning.problem import Problem


def compile_policy(problem: Problem, *, max_nodes: int | None = None) -> Policy:
    """So far the graph holds only the first move."""
    moves = [move] if (move := greedy_move(problem, [])) else []
    return Policy(
        np.array([move.kind == "guess" for move in moves], np.bool_),
        np.array([move.index for move in moves], np.int32),
        np.full((len(moves), problem.outcomes), OFF_PLAN, np.int32),
    )
