"""The last moves of a game, when finding the item at all matters more than what an answer tells."""

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.greedy import information
from wilkins_solver.planning.problem import Problem

LEADERS = 48  # the items that can still be found
FIRST_QUESTIONS = 10
SECOND_QUESTIONS = 24
WORTH_ASKING = 0.002  # a smaller gain in the chance of success is not worth a move


def closing_question(problem: Problem, asked: list[int], moves: int) -> int | None:
    """Maximises the chance of success in `moves` moves: up to two questions, and guesses for the rest.

    None means a guess. Every move must cost 1. A guess loses nothing by waiting, so guesses come last.
    """
    leaders = np.argsort(-problem.prior, kind="stable")[:LEADERS]
    weights = problem.prior[leaders].astype(np.float32)
    belief = np.zeros(problem.hypotheses)
    belief[leaders] = weights / weights.sum()
    bits = information(problem, belief)
    bits[asked] = 0
    questions = np.argsort(-bits, kind="stable")[: min(SECOND_QUESTIONS, np.count_nonzero(bits))]
    if moves < 2 or not len(questions):
        return None
    chances = problem.likelihood[leaders][:, questions].transpose(1, 2, 0)  # [question, outcome, item]
    after_one = weights * (chances if moves == 2 else chances[:FIRST_QUESTIONS])
    found = _guessed(after_one, moves - 1)  # [question, outcome]
    if moves > 2:
        after_two = _guessed(after_one[:, :, None, None] * chances, moves - 2).sum(3)
        firsts = np.arange(len(after_one))
        after_two[firsts, :, firsts] = 0  # nobody is asked twice
        found = np.maximum(found, after_two.max(2))
    best = int(found.sum(1).argmax())
    if found[best].sum() < _guessed(weights, moves) + WORTH_ASKING:
        return None
    return int(questions[best])


def _guessed(weights: NDArray[np.float32], guesses: int) -> NDArray[np.float32]:
    """The weight that the best guesses cover, along the last axis."""
    return np.sort(weights)[..., -guesses:].sum(-1)
