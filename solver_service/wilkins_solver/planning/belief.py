"""What the steps of a game say about the hidden item."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.problem import Problem, Step

# No answer rules a hypothesis out for good: once all are contradicted, the least contradicted lead.
CONTRADICTION = 1e-12


def belief_after(problem: Problem, steps: Sequence[Step]) -> NDArray[np.float64]:
    """[hypothesis]: its probability. Only guesses make one 0, and all are 0 once every item is ruled out."""
    evidence = log_evidence(problem, steps)
    if evidence.max() == -np.inf:
        return np.zeros(problem.hypotheses)
    weights = np.exp(evidence - evidence.max())
    return weights / weights.sum()


def log_evidence(problem: Problem, steps: Sequence[Step]) -> NDArray[np.float64]:
    """[hypothesis]: the log of its prior times the chance of these outcomes."""
    evidence = np.log(np.maximum(problem.prior, np.finfo(np.float64).tiny))
    for move, outcome in steps:
        if move.kind == "ask":
            evidence += log_chance(problem, move.index, outcome)
        else:
            evidence[(problem.item_of == move.index) != bool(outcome)] = -np.inf
    return evidence


def log_chance(problem: Problem, question: int, outcome: int) -> NDArray[np.float64]:
    """[hypothesis]: the log of the chance of one outcome."""
    return np.log(np.maximum(problem.likelihood[:, question, outcome], CONTRADICTION, dtype=np.float64))


def leading_items(problem: Problem, belief: NDArray[np.float64], limit: int) -> list[tuple[int, float]]:
    """The likeliest items that are not ruled out, with their probabilities."""
    chances = problem.by_item(belief)
    order = np.argsort(-chances, kind="stable")[:limit]
    return [(int(item), float(chances[item])) for item in order if chances[item] > 0]
