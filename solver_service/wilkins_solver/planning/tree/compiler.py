"""Compiles a problem into a policy graph, likeliest positions first."""

import heapq

import numpy as np

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.belief import move_chances
from wilkins_solver.planning.policy import OFF_PLAN, Policy
from wilkins_solver.planning.problem import Move, Problem, Step
from wilkins_solver.planning.tree.lookahead import Lookahead

MAX_NODES = 40_000
RARE = 1e-6  # a position less likely than this is left to greedy play

# The work that a plan may take grows with the problem, between these limits.
MIN_WORK, MAX_WORK = 2e9, 1.6e11
MAX_WORK_CELLS = 200_000
EXACT_ROLLOUT_WORK = 1.5e9  # a larger tree is sampled
TUNING_SHARE, TUNING_ROLLOUTS = 0.1, 100
# It also grows with what one level of look-ahead is seen to gain: a plan at its ceiling needs no search.
MIN_ROLLOUTS, ROLLOUTS_PER_GAIN = 150, 2e6
WIDE_ROLLOUTS, WIDE = 4000, 8  # with work for so many rollouts, nested ones try more moves


def compile_policy(problem: Problem, *, max_nodes: int = MAX_NODES, effort: float = 1.0) -> Policy:
    """A tree of at most `max_nodes`, with each move chosen by look-ahead. `effort` scales the work done.

    A path that ends in OFF_PLAN with budget to spare was too unlikely to be given a node.
    """
    if max_nodes < 0 or not 0 <= effort < np.inf:
        raise ValueError("The node limit and the effort must be numbers of at least 0.")
    if problem.budget + COST_TOLERANCE < problem.guess_cost:
        return _as_policy([], [], problem.outcomes)
    search = Lookahead(problem, EXACT_ROLLOUT_WORK)
    size = min(1.0, problem.hypotheses * problem.questions / MAX_WORK_CELLS)
    work = effort * max(MIN_WORK, MAX_WORK * size**1.5)
    before = search.work
    search.play_out(search.style)
    rollout = search.work - before + 1
    plain = search.tune(min(TUNING_SHARE * work, TUNING_ROLLOUTS * rollout))
    if nested := search.play_out(search.style, level=1, allowance=TUNING_SHARE * work / 4):
        rollouts = effort * (MIN_ROLLOUTS + ROLLOUTS_PER_GAIN * max(nested.value - plain, 0))
        work = min(work, max(rollouts * rollout, effort * MIN_WORK))
    if work > WIDE_ROLLOUTS * rollout:
        search.width = WIDE
    moves = max(1.0, min(problem.budget / search.terms.pace, np.log2(problem.items) + 2))
    return _grow(problem, search, work / moves, max_nodes)


def _grow(problem: Problem, search: Lookahead, work_per_move: float, max_nodes: int) -> Policy:
    """Each position gets work in proportion to the chance of reaching it."""
    moves: list[Move] = []
    children: list[list[int]] = []
    frontier: list[tuple[float, int, tuple[Step, ...]]] = [(-1.0, OFF_PLAN, ())]  # −chance, parent, path
    while frontier and len(moves) < max_nodes:
        unlikelihood, parent, steps = heapq.heappop(frontier)
        spent = problem.spent(steps)
        if spent + problem.guess_cost > search.terms.budget:
            continue
        weights = problem.prior.copy()
        for move, outcome in steps:
            weights *= move_chances(problem, move)[outcome]
        asked = [move.index for move, _ in steps if move.kind == "ask"]
        move = search.choose(weights, asked, spent, -unlikelihood * work_per_move)
        if steps:
            children[parent][steps[-1].outcome] = len(moves)
        going_on = move_chances(problem, move)[: 1 if move.kind == "guess" else None]
        for outcome, chance in enumerate((going_on @ weights).tolist()):
            if chance > RARE:
                heapq.heappush(frontier, (-chance, len(moves), (*steps, Step(move, outcome))))
        moves.append(move)
        children.append([OFF_PLAN] * problem.outcomes)
    return _as_policy(moves, children, problem.outcomes)


def _as_policy(moves: list[Move], children: list[list[int]], outcomes: int) -> Policy:
    return Policy(
        np.array([move.kind == "guess" for move in moves], np.bool_),
        np.array([move.index for move in moves], np.int32),
        np.array(children, np.int32).reshape(len(moves), outcomes),
    )
