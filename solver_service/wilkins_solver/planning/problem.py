"""The general search problem, and the moves that are made in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK_CELLS = 1_000_000  # large arrays are worked through in blocks, to keep temporaries small


class Move(NamedTuple):
    kind: Literal["ask", "guess"]
    index: int  # type: ignore[assignment]  # of the question or the item


class Step(NamedTuple):
    move: Move
    outcome: int  # 1 is yes, or a correct guess


@dataclass(frozen=True, eq=False)
class Problem:
    """One hypothesis is true. Guessing its item pays `max(0, 1 − move_cost × spent)`."""

    likelihood: NDArray[np.float32]  # [hypothesis, question, outcome]: sums to 1 over outcomes
    prior: NDArray[np.float64]  # [hypothesis]: relative weights, stored normalised
    question_costs: NDArray[np.float64]  # [question]
    guess_cost: float = 1.0
    budget: float = 15
    move_cost: float = 0.02
    owners: NDArray[np.int64] | None = None  # [hypothesis] -> item; by default each is its own item

    def __post_init__(self) -> None:
        prior = np.asarray(self.prior, np.float64)
        object.__setattr__(self, "likelihood", np.ascontiguousarray(self.likelihood, np.float32))
        object.__setattr__(self, "question_costs", np.ascontiguousarray(self.question_costs, np.float64))
        if self.owners is not None:
            object.__setattr__(self, "owners", np.ascontiguousarray(self.owners, np.int64))
        if self.likelihood.ndim != 3 or 0 in self.likelihood.shape or self.outcomes < 2:
            raise ValueError("The likelihood needs hypotheses, questions and at least two outcomes.")
        if prior.shape != (self.hypotheses,) or not (prior.min() >= 0 and 0 < prior.sum() < np.inf):
            raise ValueError("The prior needs a weight for each hypothesis, none negative and not all 0.")
        if self.question_costs.shape != (self.questions,):
            raise ValueError("Each question needs a cost.")
        if not (self.question_costs.min() > 0 and self.guess_cost > 0):
            raise ValueError("Every move must cost more than 0.")
        if self.item_of.shape != prior.shape or self.item_of.min() < 0:
            raise ValueError("Each hypothesis needs an owner, counted from 0.")
        object.__setattr__(self, "prior", prior / prior.sum())

    @property
    def hypotheses(self) -> int:
        return self.likelihood.shape[0]

    @property
    def questions(self) -> int:
        return self.likelihood.shape[1]

    @property
    def outcomes(self) -> int:
        return self.likelihood.shape[2]

    @cached_property
    def items(self) -> int:
        return int(self.item_of.max()) + 1

    @cached_property
    def item_of(self) -> NDArray[np.int64]:
        """`owners`, with the default filled in."""
        return np.arange(self.hypotheses, dtype=np.int64) if self.owners is None else self.owners

    @cached_property
    def question_needs(self) -> NDArray[np.float64]:
        """[question]: the budget below which it is pointless.

        A guess must follow. Two must, if its cost would buy a guess for each outcome but one.
        """
        dear = self.question_costs >= (self.outcomes - 1) * self.guess_cost
        return self.question_costs + np.where(dear, 2, 1) * self.guess_cost

    @cached_property
    def outcome_entropy(self) -> NDArray[np.float32]:
        """[hypothesis, question]: the bits of an answer that say nothing about the hypothesis."""
        bits = np.empty(self.likelihood.shape[:2], np.float32)
        for rows in row_blocks(self.hypotheses, self.questions):
            bits[rows] = entropy_bits(self.likelihood[rows])
        return bits

    def by_item(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sum weights of hypotheses into weights of items."""
        if self.owners is None:
            return weights
        return np.bincount(self.owners, weights, self.items).astype(np.float64, copy=False)

    def cost(self, move: Move) -> float:
        return float(self.guess_cost if move.kind == "guess" else self.question_costs[move.index])

    def spent(self, steps: Sequence[Step]) -> float:
        return sum(self.cost(step.move) for step in steps)

    def payoff(self, spent: float) -> float:
        return max(0.0, 1.0 - self.move_cost * spent)


def is_solved(steps: Sequence[Step]) -> bool:
    return any(move.kind == "guess" and outcome == 1 for move, outcome in steps)


def entropy_bits(chances: NDArray[np.floating]) -> NDArray[np.floating]:
    """The entropy of each distribution along the last axis."""
    terms = chances * np.log2(np.maximum(chances, 1e-30))
    return -np.einsum("...o->...", terms)


def row_blocks(rows: int, columns: int) -> list[slice]:
    height = max(1, BLOCK_CELLS // columns)
    return [slice(start, start + height) for start in range(0, rows, height)]
