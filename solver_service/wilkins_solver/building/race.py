"""The race at one node of the decision tree: which question splits its items, for the fewest cells?

Each question is a box in Weitzman's Pandora problem ("Optimal search for the best alternative", 1979).
Opening it costs cells, and inside is the number of moves that its split would waste.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.problem import entropy_bits

BuildIndices = NDArray[np.intp]
BuildReals = NDArray[np.float64]

GUESSED_GROUP = 4  # so few items are found as quickly by guessing as by asking
GUESSED_SHARE = 0.23  # and so is one item with more of the weight than this
HOPEFULS, FAVOURITES = 48, 12  # the questions that are weighed in full: best at best, and best at worst
FIRST_SAMPLE = 4  # cells of a question; each later sample doubles what is known
PARENT_CELLS = 4.0  # a question's rate of yes in the parent counts as this many cells of the child
NARROW_MARGIN = 0.06  # a cell's chance of flipping falls by a factor of e with each such step of its margin
MOVES_LOST_TO_A_FLIP = 3.0
LOST_ON_REBUILD = 0.2  # the share of a subtree's cells that another split could not use
SAMPLED_SHARE = 0.3  # a race's first round has about this many cells an item
IDEAL_SPLIT_WEIGHT = 0.3  # in a split's waste, against that of its lost bits


class BuildState(NamedTuple):
    answers: NDArray[np.int8]  # [item, question]
    margins: NDArray[np.float32]  # [item, question]
    weights: BuildReals  # [item]: priors, with a mean of 1
    asked: NDArray[np.bool_]  # [item, question]: known, or asked in vain


class QuestionRace:
    """`leaning[question]` is the rate of yes that is expected of `rows` before any cell is seen."""

    def __init__(self, state: BuildState, rows: BuildIndices, leaning: BuildReals) -> None:
        self.rows = rows
        self.leader: int | None = None  # the best question so far; None if none is worth its cells
        self.children: dict[int, QuestionRace] = {}  # by answer, once the race is won
        self._state = state
        self._leaning = np.clip(leaning, 0.01, 0.99)
        self._inherited = np.count_nonzero(~state.asked[rows], axis=0) == 0  # complete: maybe built upon
        old = state.answers[rows][:, self._inherited]
        self._has_old_split = bool((old != old[0]).any())
        self._width = SAMPLED_SHARE * len(rows)  # cells a round
        self._leader_lacks = len(rows)
        self._cells_below = len(rows) * max(0.0, math.log2(len(rows) / GUESSED_GROUP))
        self._waste = _split_waste(len(rows)) * state.weights[rows].mean()

    @property
    def cells_needed(self) -> float:
        """To finish the subtree, if the first question tried at each node were a good one."""
        return self._leader_lacks + self._cells_below

    @property
    def cells_promised(self) -> float:
        """Zero where an earlier walk left a split, unless this race sets out to beat it."""
        return 0.0 if self._has_old_split else self.cells_needed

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
            samples.append(sample * len(self._leaning) + question)
            room -= len(sample) + 2 * seen  # the further the leaders are, the fewer others run
        return samples

    def branch(self) -> list["QuestionRace"]:
        """Start the races below the winner."""
        if self.leader is None:
            return []
        yes, no = self._evidence()
        said_yes = self._state.answers[self.rows, self.leader] == 1
        for answer, rows in enumerate((self.rows[~said_yes], self.rows[said_yes])):
            if len(rows) < len(self.rows) and len(rest := left_to_ask_about(rows, self._state.weights)):
                self.children[answer] = QuestionRace(self._state, rest, yes / (yes + no))
        return list(self.children.values())

    def _evidence(self) -> tuple[BuildReals, BuildReals]:
        """[question]: the two parameters of a beta distribution over its rate of yes."""
        block = self._state.answers[self.rows]
        yes, no = (np.sum(block == answer, axis=0, dtype=np.int32) for answer in (1, 0))
        return yes + PARENT_CELLS * self._leaning, no + PARENT_CELLS * (1 - self._leaning)

    def _rank(self, price: float) -> list[int]:
        """The questions that beat guessing, best first."""
        yes, no = self._evidence()
        field = self._field(yes, no)
        unasked = ~self._state.asked[np.ix_(self.rows, field)]
        lacking = unasked.sum(axis=0)
        look = np.minimum(lacking, np.maximum(FIRST_SAMPLE, len(self.rows) - lacking))  # the next sample
        chances = _beta_binomial(lacking, yes[field], no[field])
        loss = _reservation_values(chances, self._outcomes(field, unasked), price * look)
        loss += price * (lacking - look)
        worthwhile = loss < self._waste[0] - 1e-6
        loss -= self._inherited[field] * price * LOST_ON_REBUILD * self._cells_below
        order = np.argsort(np.round(loss, 6), kind="stable")
        return field[order[worthwhile[order]]].tolist()

    def _field(self, yes: BuildReals, no: BuildReals) -> BuildIndices:
        """A quick cut, by how far from even each split may turn out."""
        lacking = 1 - np.sum(self._state.asked[self.rows], axis=0, dtype=np.int32) / len(self.rows)
        rate = yes / (yes + no)
        share = (yes - PARENT_CELLS * self._leaning) / len(self.rows) + lacking * rate
        spread = np.sqrt(lacking * rate * (1 - rate) / (yes + no + 1))
        at_best = np.argsort(np.abs(share - 0.5) - 1.5 * spread, kind="stable")
        at_worst = np.argsort(np.abs(share - 0.5) + 1.5 * spread, kind="stable")
        return np.union1d(at_best[:HOPEFULS], at_worst[:FAVOURITES])

    def _outcomes(self, field: BuildIndices, unasked: NDArray[np.bool_]) -> BuildReals:
        """[question, yeses among its unasked cells]: the moves that its split would waste."""
        cells = np.ix_(self.rows, field)
        block, weights = self._state.answers[cells], self._state.weights[self.rows]
        lacking = unasked.sum(axis=0)
        more = np.outer(weights @ unasked / np.maximum(lacking, 1), np.arange(lacking.max() + 1))
        share = ((weights @ (block == 1))[:, None] + more) / weights.sum()
        waste = np.interp(share, np.linspace(0, 1, len(self._waste)), self._waste)
        flips = np.nansum(np.exp(-np.abs(self._state.margins[cells]) / NARROW_MARGIN), axis=0) / 2
        flip_rate = flips / np.minimum(len(self.rows), len(self.rows) - lacking + PARENT_CELLS)
        gaps = weights @ ((block < 0) & ~unasked)  # the oracle has no answer, so the move tells nothing
        return waste + (MOVES_LOST_TO_A_FLIP * weights.sum() * flip_rate + gaps)[:, None]


def left_to_ask_about(rows: BuildIndices, weights: BuildReals) -> BuildIndices:
    """`rows` without those so likely that a solver would guess them before it asks anything."""
    while len(rows) and weights[rows].max() > GUESSED_SHARE * weights[rows].sum():
        rows = np.delete(rows, weights[rows].argmax())
    return rows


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


@cache
def _least_moves(items: int) -> int:
    """Summed over the games for `items` items, with ideal questions."""
    if items <= GUESSED_GROUP:
        return items * (items + 1) // 2
    return items + _least_moves(items // 2) + _least_moves(items - items // 2)


def _split_waste(items: int) -> BuildReals:
    """[yeses]: the moves that a split wastes. Entropy is blended in, since later splits are not ideal."""
    least = np.array([_least_moves(count) for count in range(items + 1)], np.float64)
    share = np.linspace(0, 1, items + 1)
    lost_bits = items * (1 - entropy_bits(np.stack([share, 1 - share], axis=-1)))
    lost_moves = items + least + least[::-1] - least[-1]
    waste = IDEAL_SPLIT_WEIGHT * lost_moves + (1 - IDEAL_SPLIT_WEIGHT) * lost_bits
    waste[[0, -1]] = items * (items + 1) / 2 - least[-1]  # no split at all: the items are guessed in turn
    return waste
