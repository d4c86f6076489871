"""What the steps of a game say about the hidden item."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.problem import TINY, Chances, Move, Problem, Step

# No answer rules a hypothesis out for good: once all are contradicted, the least contradicted lead.
CONTRADICTION = 1e-12


def move_chances(problem: Problem, move: Move) -> Chances:
    """[outcome, hypothesis]: the chance of each reply to `move`. Every belief is updated by this."""
    if move.kind == "ask":
        return problem.column(move.index)[: problem.outcomes_of[move.index]]
    is_named = problem.item_of == move.index
    return np.array([~is_named, is_named], np.float32)


def belief_after(problem: Problem, steps: Sequence[Step]) -> NDArray[np.float64]:
    """[hypothesis]: its probability. Only guesses make one 0, and all are 0 once every item is ruled out."""
    evidence = np.log(np.maximum(problem.prior, TINY))
    with np.errstate(divide="ignore"):
        for move, outcome in steps:
            least = CONTRADICTION if move.kind == "ask" else 0
            evidence += np.log(np.maximum(move_chances(problem, move)[outcome], least, dtype=np.float64))
    if evidence.max() == -np.inf:
        return np.zeros(problem.hypotheses)
    weights = np.exp(evidence - evidence.max())
    return weights / weights.sum()


def item_chances(problem: Problem, belief: NDArray[np.float64]) -> NDArray[np.float64]:
    """[item]: its probability, given that the hidden thing is one of the items."""
    chances = problem.by_item(belief)
    return chances / max(chances.sum(), TINY)


def leading_items(problem: Problem, belief: NDArray[np.float64], limit: int) -> list[tuple[int, float]]:
    """The likeliest items that are not ruled out, with their probabilities."""
    return leading(item_chances(problem, belief), limit)


def leading(chances: NDArray[np.float64], limit: int) -> list[tuple[int, float]]:
    order = np.argsort(-chances, kind="stable")[:limit]
    return [(int(item), float(chances[item])) for item in order if chances[item] > 0]
