"""Plays with a person: weighs their style of answering along with the item, and then asks the one planner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import COST_TOLERANCE
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.closing import closing_question
from wilkins_solver.answerers.person import STYLES, answer_chances, cell_levels
from wilkins_solver.planning.greedy import information
from wilkins_solver.planning.problem import Move, Problem, Step, is_solved

STRANGER_PRIOR = 0.05  # that the player's item is not in the table
STRANGER_DRIFT = 0.3  # a stranger resembles some item, but this share of its cells could be any item's
GIVE_UP_AT = 0.999  # lower, and it gives up on careless players who could still be helped
CLOSING_MOVES = 12
GUESS_AT = 0.4
USEFUL_BITS = 0.05  # a person's patience is worth more than this
SHORTLIST_CELLS = 30_000
SHORTEST_LIST = 128


class Opinion(NamedTuple):
    chances: NDArray[np.float64]  # [item], given that it is one of them; all 0 once each is ruled out
    styles: NDArray[np.float64]  # [style]
    stranger: float  # the chance that it is none of them

    @property
    def is_hopeless(self) -> bool:
        return self.stranger >= GIVE_UP_AT


class PeoplePlanner:
    """In its steps, the outcome of a question is a position in `ANSWERS`."""

    def __init__(self, table: Table, slip: float) -> None:
        items, questions = table.shape
        self.levels = cell_levels(table)
        self._prior = np.full(items, 1 / items) if table.priors is None else table.priors / table.priors.sum()
        self._costs = np.ones(questions) if table.costs is None else table.costs
        self._answers = answer_chances(slip)
        self._shares = np.array([style.share for style in STYLES])

    def opinion(self, steps: Sequence[Step]) -> Opinion:
        listed = np.outer(self._shares, self._prior)  # [style, item]
        strangers = listed * STRANGER_PRIOR / (1 - STRANGER_PRIOR)
        for move, outcome in steps:
            if move.kind == "ask":
                chances = self._answers[:, :, outcome].take(self.levels[:, move.index], 1)
                listed *= chances
                strangers *= chances + STRANGER_DRIFT * ((chances @ self._prior)[:, None] - chances)
            elif outcome:
                listed = np.outer(self._shares, np.arange(len(self._prior)) == move.index)
                strangers *= 0
            else:
                listed[:, move.index] = 0
            total = listed.sum() + strangers.sum()
            listed /= total
            strangers /= total
        known = max(listed.sum(), np.finfo(np.float64).tiny)
        stranger = float(strangers.sum() / (known + strangers.sum()))
        return Opinion(listed.sum(0) / known, listed.sum(1) / known, stranger)

    def next_move(self, steps: Sequence[Step], opinion: Opinion, left: float) -> Move | None:
        """The move after `steps`, with `left` of the budget unspent. None if the game is over."""
        if is_solved(steps) or left + COST_TOLERANCE < 1 or not opinion.chances.any():
            return None
        question = None if opinion.chances.max() >= GUESS_AT else self._question(steps, opinion, left)
        return Move("guess", int(opinion.chances.argmax())) if question is None else Move("ask", question)

    def _question(self, steps: Sequence[Step], opinion: Opinion, left: float) -> int | None:
        """None if a guess is better than any question."""
        items, weights = _shortlist(opinion.chances, max(SHORTEST_LIST, SHORTLIST_CELLS // len(self._costs)))
        answers = np.tensordot(opinion.styles, self._answers, 1).astype(np.float32)
        problem = Problem(answers.take(self.levels[items], 0), weights, self._costs)
        asked = [move.index for move, _ in steps if move.kind == "ask"]
        if left <= CLOSING_MOVES and (self._costs == 1).all():
            return closing_question(problem, asked, int(left))
        bits = information(problem, problem.prior)
        bits[asked] = 0
        bits[problem.question_needs > left + COST_TOLERANCE] = 0
        question = int(np.argmax(bits / self._costs))
        return question if bits[question] >= USEFUL_BITS else None


def _shortlist(chances: NDArray[np.float64], size: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The leading items, and an even sample of the others that carries their weight."""
    order = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)]
    if len(order) <= size:
        return order, chances[order]
    leaders, others = order[: size // 4], order[size // 4 :]
    draws = size - len(leaders)
    running = np.cumsum(chances[others])
    drawn = np.searchsorted(running, (np.arange(draws) + 0.5) / draws * running[-1])
    drawn, counts = np.unique(drawn, return_counts=True)
    weights = np.concatenate([chances[leaders], counts * running[-1] / draws])
    return np.concatenate([leaders, others[drawn]]), weights
