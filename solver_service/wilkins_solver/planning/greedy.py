"""The next move from the belief alone, with no plan and nothing but NumPy."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.belief import belief_after
from wilkins_solver.planning.problem import COST_TOLERANCE, Move, Problem, Step, entropy_bits, is_solved

NEGLIGIBLE_SHARE = 1e-7  # of the leading hypothesis's probability
USEFUL_BITS = 1e-4


def greedy_move(problem: Problem, steps: Sequence[Step], budget: float | None = None) -> Move | None:
    """The move after `steps`, or None if the game is over. `budget` replaces the problem's."""
    if is_solved(steps):
        return None
    asked = [move.index for move, _ in steps if move.kind == "ask"]
    guessed = [move.index for move, _ in steps if move.kind == "guess"]
    return move_for_belief(
        problem, belief_after(problem, steps), asked, guessed, problem.spent(steps), budget
    )


def move_for_belief(
    problem: Problem,
    belief: NDArray[np.float64],  # [hypothesis]: weights, at any scale
    asked: Collection[int],
    guessed: Collection[int],
    spent: float,
    budget: float | None = None,
) -> Move | None:
    """A question not yet asked or an item not yet guessed; None if no guess is left or affordable."""
    left = (problem.budget if budget is None else budget) - spent + COST_TOLERANCE
    untried = ~np.isin(problem.item_of, list(guessed))
    if left < problem.guess_cost or not untried.any():
        return None
    belief = np.where(untried, np.maximum(belief, np.finfo(np.float64).tiny), 0.0)
    belief /= belief.sum()
    chances = problem.by_item(belief)
    leader = int(np.argmax(np.round(chances, 12)))

    bits = information(problem, belief)
    bits[list(asked)] = 0
    bits[problem.question_costs + 2 * problem.guess_cost > left] = 0
    rates = np.round(bits / problem.question_costs, 5)
    question = int(np.argmax(rates))
    guess_bits = entropy_bits(np.array([chances[leader], 1 - chances[leader]]))
    guess_rate = guess_bits / problem.guess_cost + chances[leader] * rates[question]
    if bits[question] < USEFUL_BITS or guess_rate >= rates[question]:
        return Move("guess", leader)
    return Move("ask", question)


def information(problem: Problem, belief: NDArray[np.float64]) -> NDArray[np.float64]:
    """[question]: the bits that its answer is expected to give about the hypothesis."""
    live = np.flatnonzero(belief > NEGLIGIBLE_SHARE * belief.max())
    rows = live if 4 * len(live) < len(belief) else slice(None)  # copying rows pays only when they are few
    weights = np.where(belief > NEGLIGIBLE_SHARE * belief.max(), belief, 0)[rows].astype(np.float32)
    outcomes = np.tensordot(weights, problem.likelihood[rows], 1).astype(np.float64)
    return np.maximum(entropy_bits(outcomes) - weights @ problem.outcome_entropy[rows], 0)
