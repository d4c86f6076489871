"""The next question when no guess can be checked: the game ends in one conclusion, so the choice is to stop.

"None of these" is a conclusion like any other.
"""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import NO_ITEM, Problem

CONFIDENCE = 0.95
# The bits that a move must promise. People tire, so it rises with each move.
WORTH_AT_FIRST, WORTH_PER_MOVE = 0.001, 0.0025


def identifying_question(
    problem: Problem,
    belief: NDArray[np.float64],
    *,
    confidence: float,
    spent: float,
    left: float,
    barred: Collection[int],
    waiting: Mapping[int, int],  # questions that are barred only until another is asked
    answerable: NDArray[np.float64],  # [question]: how likely it is to get an answer
) -> int | None:
    """None once a conclusion has the `confidence`, or no question is worth asking."""
    chances = problem.by_item(belief)
    stranger = 1 - chances.sum()
    if max(chances.max(), stranger) >= confidence:
        return None
    # A stranger could answer as any item does, so what tells it from the leader tells those from it too.
    weights = (belief + max(stranger, 0) * problem.prior) * (problem.item_of != NO_ITEM)
    bits, costs = information(problem, weights / weights.sum()), problem.question_costs
    rates = np.where(costs <= left + COST_TOLERANCE, bits / costs, 0)
    for question in waiting:  # the way to a question is worth what that question tells
        first, cost = question, costs[question]
        while first in waiting:
            first = waiting[first]
            cost += costs[first]
        if cost <= left + COST_TOLERANCE:
            rates[first] = max(rates[first], bits[question] / cost)
    rates[list(barred)] = 0
    is_worth = rates >= WORTH_AT_FIRST + WORTH_PER_MOVE * spent
    return int(np.argmax(np.where(is_worth, np.round(rates * answerable, 5), -1))) if is_worth.any() else None
