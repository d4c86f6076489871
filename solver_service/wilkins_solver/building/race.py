"""The race at one node of the decision tree: which question splits its items, for the fewest cells?

Each question is a box in Weitzman's Pandora problem ("Optimal search for the best alternative", 1979).
Opening it costs cells, and inside is the number of moves that its split would waste.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.building.splits import (
    GUESSED_GROUP,
    LEAST_SPLIT_BITS,
    BuildReals,
    cost_of_a_move,
    likely_split_bits,
    split_waste,
)
from wilkins_solver.planning.margin_model import MarginModel

BuildIndices = NDArray[np.intp]

GUESSED_SHARE = 0.23  # an item with more of the weight than this is guessed before anything is asked
HOPEFULS, FAVOURITES = 48, 12  # the questions that are weighed in full: best at best, and best at worst
FIRST_SAMPLE = 4  # cells of a question; each later sample doubles what is known
MODEL_CELLS = 12.0  # margins are not quite normal, so the model counts as at most this many cells
NARROW_MARGIN = 0.06  # a cell's chance of flipping falls by a factor of e with each such step of its margin
PARENT_CELLS = 4  # a question's rate of flips in the parent counts as this many cells of the child
MOVES_LOST_TO_A_FLIP = 1.5
LOST_ON_REBUILD = 0.2  # the share of a subtree's cells that another split could not use
SAMPLED_SHARE = 0.5  # a race's first round has about this many cells an item


class BuildState(NamedTuple):
    answers: NDArray[np.int8]  # [item, question]
    margins: NDArray[np.float32]  # [item, question]
    weights: BuildReals  # [item]: priors, with a mean of 1
    asked: NDArray[np.bool_]  # [item, question]: known, or asked in vain
    model: MarginModel


class QuestionRace:
    def __init__(self, state: BuildState, rows: BuildIndices, parent: "QuestionRace | None" = None) -> None:
        self.rows = rows
        self.leader: int | None = None  # the best question so far; None if none is worth its cells
        self.children: dict[int, QuestionRace] = {}  # by answer, once the race is won
        self._state = state
        self._depth: int = parent._depth + 1 if parent else 0
        self._split_bits: float = parent._split_bits if parent else 1  # expected of each question below
        self._parents_flips = parent._flip_rates() if parent else 0.0
        self._inherited = np.count_nonzero(~state.asked[rows], axis=0) == 0  # complete: maybe built upon
        old = state.answers[rows][:, self._inherited]
        self._has_old_split = bool((old != old[0]).any())
        self._width = SAMPLED_SHARE * len(rows)  # cells a round
        self._leader_lacks = len(rows)
        self._waste = split_waste(len(rows)) * state.weights[rows].mean()

    @property
    def cells_needed(self) -> float:
        """To finish the subtree, if the first question tried at each node were a good one."""
        return self._leader_lacks + self._cells_below

    @property
    def cells_promised(self) -> float:
        """Zero where an earlier walk left a split, unless this race sets out to beat it."""
        return 0.0 if self._has_old_split else self.cells_needed

    @property
    def _questions_below(self) -> float:
        return max(0.0, math.log2(len(self.rows) / GUESSED_GROUP)) / self._split_bits

    @property
    def _cells_below(self) -> float:
        return len(self.rows) * self._questions_below

    def next_samples(self, price: float) -> list[BuildIndices]:
        """Cells of the leading questions, as flat indices, or none once the race is over.

        `price` is what a cell is worth, in moves summed over the games for all items.
        """
        ranking = self._rank(price)
        self._has_old_split = False
        self.leader = ranking[0] if ranking else None
        samples: list[BuildIndices] = []
        room = self._width
        self._width += 1  # so that a long race does not take many small rounds
        for question in ranking:
            unasked = self.rows[~self._state.asked[self.rows, question]]
            if question == self.leader:
                self._leader_lacks = len(unasked)
            if not len(unasked) or room <= 0:
                break
            seen = len(self.rows) - len(unasked)
            sample = np.roll(unasked, -7919 * question)[: max(FIRST_SAMPLE, seen)]  # spread over the items
            samples.append(sample * self._state.asked.shape[1] + question)
            room -= len(sample) + 2 * seen  # the further the leaders are, the fewer others run
        return samples

    def branch(self) -> list["QuestionRace"]:
        """Start the races below the winner."""
        if self.leader is None:
            return []
        said_yes = self._state.answers[self.rows, self.leader] == 1
        for answer, rows in enumerate((self.rows[~said_yes], self.rows[said_yes])):
            if len(rows) < len(self.rows) and len(rest := left_to_ask_about(rows, self._state.weights)):
                self.children[answer] = QuestionRace(self._state, rest, self)
        return list(self.children.values())

    def _evidence(self) -> tuple[BuildReals, BuildReals, BuildReals, BuildReals]:
        """[question]: its likely share of yes, and the deviation of that.

        Then the two parameters of a beta distribution over the rate of yes in its unasked cells.
        """
        block = self._state.answers[self.rows]
        yeses, cells, asked = (
            mask.sum(axis=0, dtype=np.int32)
            for mask in (block == 1, block >= 0, self._state.asked[self.rows])
        )
        rate, sureness = self._state.model.group_rates(self.rows)
        rate = (MODEL_CELLS * rate + yeses) / (MODEL_CELLS + cells)
        sureness = np.minimum(sureness, MODEL_CELLS + cells)
        lacking = 1 - asked / len(self.rows)
        spread = np.sqrt(lacking * rate * (1 - rate) / (sureness + 1))
        return yeses / len(self.rows) + lacking * rate, spread, rate * sureness, (1 - rate) * sureness

    def _flip_rates(self) -> BuildReals:
        """[question]: the share of its answers that another copy of the model would give otherwise."""
        margins = self._state.margins[self.rows]
        cells = np.flatnonzero(~np.isnan(margins))
        columns, questions = cells % margins.shape[1], margins.shape[1]
        flips = np.bincount(columns, np.exp(-np.abs(margins.take(cells)) / NARROW_MARGIN) / 2, questions)
        seen = np.bincount(columns, minlength=questions)
        rest = (len(margins) - seen) * (flips + PARENT_CELLS * self._parents_flips) / (seen + PARENT_CELLS)
        return (flips + rest) / len(margins)

    def _rank(self, price: float) -> list[int]:
        """The questions that beat guessing, best first."""
        share, spread, yes, no = self._evidence()
        self._split_bits = likely_split_bits(share)
        # A wasted move also costs the cells of one more question, which puts a ceiling on their price.
        price /= cost_of_a_move(self._depth, self._questions_below) + price / LEAST_SPLIT_BITS
        flip_waste = MOVES_LOST_TO_A_FLIP * self._flip_rates()
        field = _field(share, spread, flip_waste)
        unasked = ~self._state.asked[np.ix_(self.rows, field)]
        lacking = unasked.sum(axis=0)
        look = np.minimum(lacking, np.maximum(FIRST_SAMPLE, len(self.rows) - lacking))  # the next sample
        chances = _beta_binomial(lacking, yes[field], no[field])
        loss = _reservation_values(chances, self._outcomes(field, unasked, flip_waste[field]), price * look)
        loss += price * (lacking - look)
        worthwhile = loss < self._waste[0] - 1e-6
        loss -= self._inherited[field] * price * LOST_ON_REBUILD * self._cells_below
        order = np.argsort(np.round(loss, 6), kind="stable")
        return field[order[worthwhile[order]]].tolist()

    def _outcomes(
        self, field: BuildIndices, unasked: NDArray[np.bool_], flip_waste: BuildReals
    ) -> BuildReals:
        """[question, yeses among its unasked cells]: the moves that its split would waste."""
        cells = np.ix_(self.rows, field)
        block, weights = self._state.answers[cells], self._state.weights[self.rows]
        lacking = unasked.sum(axis=0)
        more = np.outer(weights @ unasked / np.maximum(lacking, 1), np.arange(lacking.max() + 1))
        share = ((weights @ (block == 1))[:, None] + more) / weights.sum()
        waste = np.interp(share, np.linspace(0, 1, len(self._waste)), self._waste)
        gaps = weights @ ((block < 0) & ~unasked)  # the oracle has no answer, so the move tells nothing
        return waste + (weights.sum() * flip_waste + gaps)[:, None]


def left_to_ask_about(rows: BuildIndices, weights: BuildReals) -> BuildIndices:
    """`rows` without those so likely that a solver would guess them before it asks anything."""
    while len(rows) and weights[rows].max() > GUESSED_SHARE * weights[rows].sum():
        rows = np.delete(rows, weights[rows].argmax())
    return rows


def _field(share: BuildReals, spread: BuildReals, flip_waste: BuildReals) -> BuildIndices:
    """A quick cut of the questions, by how much each may turn out to waste."""
    distance = np.sqrt((share - 0.5) ** 2 + flip_waste / 3)  # a split loses about 3 × distance² bits
    at_best = np.argsort(distance - 1.5 * spread, kind="stable")
    at_worst = np.argsort(distance + 1.5 * spread, kind="stable")
    return np.union1d(at_best[:HOPEFULS], at_worst[:FAVOURITES])


def _beta_binomial(trials: BuildIndices, alpha: BuildReals, beta: BuildReals) -> BuildReals:
    """[question, successes], from the ratio of each term to the one before."""
    successes = np.arange(trials.max())
    rest = np.maximum(trials[:, None] - successes, 0)
    ratios = rest * (successes + alpha[:, None]) / (successes + 1) / (np.maximum(rest - 1, 0) + beta[:, None])
    logs = np.zeros((len(trials), len(successes) + 1))
    np.cumsum(np.log(ratios + 1e-300), axis=1, out=logs[:, 1:])
    chances = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -600))
    return chances / chances.sum(axis=1, keepdims=True)


def _reservation_values(chances: BuildReals, waste: BuildReals, cost: BuildReals) -> BuildReals:
    """[question]: the waste of a known split at which paying `cost` to try this one just breaks even."""
    order = np.arange(len(waste))[:, None], np.argsort(waste, axis=1, kind="stable")
    spent = cost[:, None] + np.cumsum((chances * waste)[order], axis=1) + 1e-12
    return np.min(spent / np.cumsum(chances[order], axis=1), axis=1)
