"""The reasons behind a game so far, as indices. `Solver` puts names to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wilkins_solver.planning.belief import belief_after, leading_items
from wilkins_solver.planning.greedy import information
from wilkins_solver.planning.problem import Move, Problem, Step, entropy_bits


class MoveEffect(NamedTuple):
    chances: list[float]  # [outcome]
    bits: float  # what the outcome is expected to tell
    leaders: list[list[tuple[int, float]]]  # [outcome]: the items that would then lead


def move_effect(problem: Problem, steps: Sequence[Step], move: Move, limit: int) -> MoveEffect:
    """How `move` would divide the candidates."""
    belief = belief_after(problem, steps)
    if move.kind == "ask":
        chances = belief @ problem.likelihood[:, move.index]
        bits = information(problem, belief)[move.index]
    else:
        correct = problem.by_item(belief)[move.index]
        chances = np.array([1 - correct, correct])
        bits = entropy_bits(chances)
    beliefs = [belief_after(problem, [*steps, Step(move, outcome)]) for outcome in range(len(chances))]
    leaders = [leading_items(problem, each, limit) for each in beliefs]
    return MoveEffect(np.clip(chances, 0, 1).tolist(), abs(float(bits)), leaders)


def evidence_against(problem: Problem, steps: Sequence[Step], item: int) -> list[tuple[int, float]]:
    """The steps that `item` would not have led one to expect, by position, with their chance under it."""
    own = problem.item_of == item
    weights = np.maximum(problem.prior[own], np.finfo(np.float64).tiny)
    against = []
    for position, (move, outcome) in enumerate(steps):
        if move.kind == "ask":
            chances = weights @ problem.likelihood[own, move.index] / weights.sum()
            if chances[outcome] < chances.max() - 1e-6:
                against.append((position, float(chances[outcome])))
        elif (move.index == item) != bool(outcome):
            against.append((position, 0.0))
    return sorted(against, key=lambda each: each[1])


def answer_doubts(problem: Problem, steps: Sequence[Step]) -> list[tuple[int, float]]:
    """For each answer, by position, the chance that the hidden item usually gives another. Worst first."""
    belief = belief_after(problem, steps)
    doubts = []
    for position, (move, outcome) in enumerate(steps):
        if move.kind == "ask":
            chances = problem.likelihood[:, move.index]
            doubts.append((position, min(1.0, float(belief @ (chances[:, outcome] < chances.max(1) - 1e-6)))))
    return sorted(doubts, key=lambda each: -each[1])
