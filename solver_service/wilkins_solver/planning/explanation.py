"""The reasons behind a game so far, as indices. `Solver` and the sessions put names to them.

A question's outcomes run from no to yes, so each has a grade between 0 and 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.belief import belief_after, item_chances, leading, move_chances
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import TINY, Move, Problem, Step, entropy_bits

CLASH = 0.5 + 1e-6  # between two grades: "no" clashes with "probably", and "don't know" with nothing


class MoveEffect(NamedTuple):
    chance_of_yes: float  # for a guess, that it is correct
    if_yes: list[tuple[int, float]]  # the items that would then lead, of those that allow the reply
    if_no: list[tuple[int, float]]


@dataclass(frozen=True, eq=False)
class Reasons:
    problem: Problem
    steps: Sequence[Step]
    belief: NDArray[np.float64]  # after them
    allows: Callable[[int, bool], NDArray[np.bool_]]  # for a question and a yes or no, the items that fit

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        """[item]"""
        return item_chances(self.problem, self.belief)

    def effect(self, move: Move, limit: int) -> MoveEffect:
        """How `move` would divide the candidates."""
        outcomes = self._replies(move) @ self.chances

        def side(yes: bool) -> list[tuple[int, float]]:
            belief = belief_after(self.problem, [*self.steps, Step(move, yes * (len(outcomes) - 1))])
            fits = self.allows(move.index, yes) if move.kind == "ask" else True
            return leading(item_chances(self.problem, belief) * fits, limit)

        return MoveEffect(
            min(1.0, float(np.linspace(0, 1, len(outcomes)) @ outcomes)), side(True), side(False)
        )

    def bits(self, move: Move) -> float:
        """What the outcome of `move` is expected to tell."""
        if move.kind == "ask":
            return float(information(self.problem, self.belief)[move.index])
        return abs(float(entropy_bits(self._replies(move) @ self.chances)))

    def rank(self, item: int) -> int:
        """From 1."""
        return 1 + int((self.chances > self.chances[item] * (1 + 1e-9)).sum())

    def against(self, item: int) -> list[tuple[int, float]]:
        """The steps that clash with `item`, by position, each with its chance if that were the item."""
        return [
            (at, float(chances[item]))
            for at, (chances, clashes) in enumerate(self._comparisons)
            if clashes[item]
        ]

    def doubts(self, above: float) -> list[tuple[int, float]]:
        """The answers, by position, that clash with the hidden item with a chance over `above`."""
        chances = [min(1.0, float(self.chances @ clashes)) for _, clashes in self._comparisons]
        return [
            each for each in enumerate(chances) if each[1] > above and self.steps[each[0]].move.kind == "ask"
        ]

    @cached_property
    def _comparisons(self) -> list[tuple[NDArray[np.float64], NDArray[np.bool_]]]:
        """[step][item]: the chance of its outcome, and whether it clashes with what was expected."""
        comparisons = []
        for move, outcome in self.steps:
            replies = self._replies(move)
            grades = np.linspace(0, 1, len(replies))
            clashes = abs(grades @ replies - grades[outcome]) > CLASH
            if move.kind == "ask":
                clashes &= ~self.allows(move.index, bool(grades[outcome] > 0.5))
            comparisons.append((replies[outcome], clashes))
        return comparisons

    def _replies(self, move: Move) -> NDArray[np.float64]:
        """[outcome, item]"""
        problem, prior = self.problem, np.maximum(self.problem.prior, TINY)
        return np.array(
            [problem.by_item(prior * each) for each in move_chances(problem, move)]
        ) / problem.by_item(prior)
