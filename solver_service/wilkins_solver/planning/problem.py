"""The general search problem, and the moves that are made in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

BLOCK_CELLS = 1_000_000  # large arrays are worked through in blocks, to keep temporaries small
CACHED_CHANCES = 8_000_000
NO_ITEM = -1  # owns a hypothesis that no guess can name
TINY = float(np.finfo(np.float64).tiny)

Chances = NDArray[np.float32]


class Move(NamedTuple):
    kind: Literal["ask", "guess"]
    index: int  # type: ignore[assignment]  # of the question or the item


class Step(NamedTuple):
    move: Move
    outcome: int  # 1 is yes, or a correct guess


class Tactics(NamedTuple):
    """How greedy play should meet a problem's kind of noise. The defaults suit an oracle's rare flips."""

    guess_at: float = 0.58  # where answers are noisy but telling, a guess waits for about this probability
    closing_moves: float = 0  # over the last so many moves, that probability falls to 0
    volume_power: float = 0.5  # items are weighed by their probability to this power
    most_misses: float = np.inf  # wrong guesses in a row, while a question could do more


class OnDemand(Protocol):
    """A likelihood that is too large to hold. Greedy play needs no more of it than this."""

    @property
    def shape(self) -> tuple[int, int, int]: ...

    def column(self, question: int) -> Chances:
        """[outcome, hypothesis]"""

    def item_rows(self, items: NDArray[np.intp], belief: NDArray[np.float64]) -> Chances:
        """See `Problem.item_rows`."""


@dataclass(frozen=True, eq=False)
class Problem:
    """One hypothesis is true. Guessing its item pays `max(0, 1 − move_cost × spent)`."""

    likelihood: Chances | OnDemand  # [hypothesis, question, outcome]: sums to 1 over outcomes
    prior: NDArray[np.float64]  # [hypothesis]: relative weights, stored normalised
    question_costs: NDArray[np.float64]  # [question]
    guess_cost: float = 1.0
    budget: float = 15
    move_cost: float = 0.02
    owners: NDArray[np.int64] | None = None  # [hypothesis] -> item; by default each is its own item
    outcome_counts: NDArray[np.int64] | None = None  # [question]; later outcomes have no chance
    tactics: Tactics = Tactics()  # noqa: RUF009  # it is a tuple

    def __post_init__(self) -> None:
        prior = np.asarray(self.prior, np.float64)
        kinds = {"likelihood": np.float32, "question_costs": float, "owners": int, "outcome_counts": int}
        for name, kind in kinds.items():
            if isinstance(values := getattr(self, name), np.ndarray | Sequence):
                object.__setattr__(self, name, np.ascontiguousarray(values, kind))
        if len(self.likelihood.shape) != 3 or 0 in self.likelihood.shape:
            raise ValueError("The likelihood needs hypotheses, questions and outcomes.")
        if prior.shape != (self.hypotheses,) or not (prior.min() >= 0 and 0 < prior.sum() < np.inf):
            raise ValueError("The prior needs a weight for each hypothesis, none negative and not all 0.")
        if not self.question_costs.shape == self.outcomes_of.shape == (self.questions,):
            raise ValueError("Each question needs a cost and a number of outcomes.")
        if not 2 <= self.outcomes_of.min() <= self.outcomes_of.max() <= self.outcomes:
            raise ValueError("Each question needs at least two outcomes, all within the likelihood.")
        if not (self.question_costs.min() > 0 and self.guess_cost > 0):
            raise ValueError("Every move must cost more than 0.")
        if self.item_of.shape != prior.shape or self.item_of.min() < (0 if self.is_dense else NO_ITEM):
            raise ValueError("Each hypothesis needs an owner, counted from 0.")
        object.__setattr__(self, "prior", prior / prior.sum())

    @property
    def is_dense(self) -> bool:
        return isinstance(self.likelihood, np.ndarray)

    @property
    def dense(self) -> Chances:
        """The likelihood as one array, which the searches and the ceilings need."""
        if not isinstance(self.likelihood, np.ndarray):
            raise ValueError("A likelihood that is computed on demand can only be played greedily.")
        return self.likelihood

    @property
    def hypotheses(self) -> int:
        return self.likelihood.shape[0]

    @property
    def questions(self) -> int:
        return self.likelihood.shape[1]

    @property
    def outcomes(self) -> int:
        """Of the widest question."""
        return self.likelihood.shape[2]

    @cached_property
    def outcomes_of(self) -> NDArray[np.int64]:
        """`outcome_counts`, with the default filled in."""
        return np.full(self.questions, self.outcomes) if self.outcome_counts is None else self.outcome_counts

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
        dear = self.question_costs >= (self.outcomes_of - 1) * self.guess_cost
        return self.question_costs + np.where(dear, 2, 1) * self.guess_cost

    @cached_property
    def outcome_entropy(self) -> Chances:
        """[hypothesis, question]: the bits of an answer that say nothing about the hypothesis.

        Where they are the same for all hypotheses, as under flat noise, it has one row.
        """
        bits = np.empty((self.hypotheses, self.questions), np.float32)
        for rows in row_blocks(self.hypotheses, self.questions):
            bits[rows] = entropy_bits(self.dense[rows])
        return bits[:1].copy() if (bits == bits[0]).all() else bits

    def noise_bits(self, weights: Chances, rows: NDArray[np.intp] | slice = slice(None)) -> Chances:
        """[question]: the mean of `outcome_entropy` over `rows`, whose `weights` sum to 1."""
        bits = self.outcome_entropy
        return bits[0] if len(bits) == 1 else weights @ bits[rows]

    @cached_property
    def later_outcomes(self) -> Chances:
        """[hypothesis, question × outcome]: less to read, since outcome 0 follows from the others."""
        return np.ascontiguousarray(self.dense[..., 1:]).reshape(self.hypotheses, -1)

    @cached_property
    def column(self) -> Callable[[int], Chances]:
        """For a question, [outcome, hypothesis]. Every move of a game reads its earlier questions again."""
        source = self.likelihood
        fetch = (lambda q: source[:, q].T.copy()) if isinstance(source, np.ndarray) else source.column
        return lru_cache(CACHED_CHANCES // (self.outcomes * self.hypotheses))(fetch)

    def item_rows(self, items: NDArray[np.intp], belief: NDArray[np.float64]) -> Chances:
        """[item, question, outcome]: the likelihood of `items`, each the mean of its hypotheses."""
        if not isinstance(self.likelihood, np.ndarray):
            return self.likelihood.item_rows(items, belief)
        rows = np.flatnonzero(np.isin(self.item_of, items))
        shares = np.maximum(belief[rows], TINY) * (self.item_of[rows] == items[:, np.newaxis])
        return np.tensordot(shares / shares.sum(axis=1, keepdims=True), self.likelihood[rows], 1)

    def by_item(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sum weights of hypotheses into weights of items."""
        if self.owners is None:
            return weights
        return np.bincount(self.owners + 1, weights, self.items + 1)[1:].astype(np.float64, copy=False)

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
