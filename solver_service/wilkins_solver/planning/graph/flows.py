"""A problem laid out for work on thousands of beliefs at once.

A *flow* is a row of `hypotheses + questions` numbers: the chance of arriving with each hypothesis true,
then the chance of arriving with each question already asked. A *worth* is a row of the same length: the
payoff from here on under each hypothesis, then minus what a question's having been asked would cost, since
asking it again brings the same answer. So `flow @ worth` is what that flow earns by going to that node.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wilkins_solver.planning.problem import Problem, entropy_bits

Rows = NDArray[np.float32]
Indices = NDArray[np.intp]

NEGLIGIBLE = 1e-15  # flushed to zero, since processors are slow with subnormal numbers
NODE_COST = 0.7


class Game:
    """A problem with whole-number costs, laid out for work on many beliefs at once."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.costs = problem.question_costs.astype(np.intp)
        if (self.costs != problem.question_costs).any():
            raise ValueError("Merging needs whole-number question costs.")
        if problem.budget < problem.guess_cost:
            raise ValueError("The budget does not cover one guess.")
        self.depth = int(problem.budget - problem.guess_cost) + 1  # the number of layers
        self.hypotheses = problem.hypotheses
        self.columns = problem.hypotheses + problem.questions
        self.chances = np.ascontiguousarray(problem.dense.transpose(1, 2, 0))  # [question, outcome, ·]

    def start(self) -> Rows:
        return np.pad(self.problem.prior, (0, self.problem.questions)).astype(np.float32)[None]

    def masses(self, flows: Rows) -> Rows:
        return np.maximum(np.einsum("nh->n", flows[:, : self.hypotheses]), NEGLIGIBLE)

    def guess_payoffs(self, spent: int) -> Rows:
        """[turn]: the payoff of each guess that is still affordable."""
        problem = self.problem
        turns = min(int((problem.budget - spent) // problem.guess_cost), problem.items)
        return np.array(
            [problem.payoff(spent + problem.guess_cost * (1 + t)) for t in range(turns)], np.float32
        )

    def best_guesses(self, flows: Rows, spent: int) -> Indices:
        """[node, turn]: the likeliest items, for as long as the budget lasts."""
        chances = totals(flows[:, : self.hypotheses].T, self.problem.item_of, self.problem.items).T
        return largest(chances, len(self.guess_payoffs(spent)))

    def guess_worths(self, guesses: Indices, spent: int) -> Rows:
        payoffs = np.zeros((len(guesses), self.problem.items), np.float32)
        np.put_along_axis(payoffs, guesses, self.guess_payoffs(spent), axis=1)
        return np.pad(payoffs.take(self.problem.item_of, axis=1), ((0, 0), (0, self.problem.questions)))

    def follow(self, flows: Rows, questions: Indices) -> Rows:
        """[node, outcome, column]: how each flow divides when its question is asked."""
        edges = np.empty((len(flows), self.problem.outcomes, self.columns), np.float32)
        beliefs, asked = edges[..., : self.hypotheses], edges[..., self.hypotheses :]
        np.multiply(flows[:, None, : self.hypotheses], self.chances[questions], out=beliefs)
        masses = np.einsum("noh->no", beliefs)
        np.multiply(
            flows[:, None, self.hypotheses :], (masses / self.masses(flows)[:, None])[..., None], out=asked
        )
        asked[np.arange(len(flows)), :, questions] = masses
        return edges

    def fresh_bits(self, flows: Rows) -> Rows:
        """[node, question]: `information` for many beliefs, less the share that has asked already."""
        shares = flows / self.masses(flows)[:, None]
        beliefs, asked = shares[:, : self.hypotheses], shares[:, self.hypotheses :]
        bits = entropy_bits(np.tensordot(beliefs, self.problem.dense, 1))
        return (bits - self.problem.noise_bits(beliefs)) * (1 - asked) ** 2

    def question_rates(self, flows: Rows) -> Rows:
        """[node, question]: fresh bits for each unit of cost. A question also uses up a layer of nodes."""
        return np.divide(self.fresh_bits(flows), self.costs + NODE_COST, dtype=np.float32)


def totals(rows: Rows, groups: Indices, count: int) -> Rows:
    """[group, column]: the sum of each group's rows."""
    ones = np.ones(len(groups), np.float32)
    return csr_array((ones, (groups, np.arange(len(groups)))), shape=(count, len(groups))) @ rows


def largest(values: Rows, count: int) -> Indices:
    """[row, count]: the columns of each row's largest values, largest first."""
    remaining = np.array(values, order="C")
    columns = np.empty((len(values), min(count, values.shape[1])), np.intp)
    for column in columns.T:
        column[:] = remaining.argmax(axis=1)
        remaining[np.arange(len(values)), column] = -np.inf
    return columns


def flushed(rows: Rows) -> Rows:
    rows *= np.abs(rows) > NEGLIGIBLE
    return rows


def earnings(flows: Rows, worths: Rows) -> Rows:
    """[row]: each flow times its own worth."""
    return np.einsum("nc,nc->n", flows, worths)


def weighted_sample(weights: Rows, count: int, rng: Generator) -> Indices:
    """Up to `count` positions with a weight above 0, without replacement (Efraimidis and Spirakis 2006)."""
    chosen = np.argsort(-weights / rng.exponential(size=len(weights)), kind="stable")[:count]
    return chosen[weights[chosen] > 0]
