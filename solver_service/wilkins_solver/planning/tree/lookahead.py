"""Chooses one move within an allowance of work: many candidates valued roughly, then the best more finely.

Work is counted in multiplications, roughly, and never in seconds, so that a plan can be reproduced.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.problem import Move, Problem
from wilkins_solver.planning.tree.arena import lay_out
from wilkins_solver.planning.tree.heuristic import Style
from wilkins_solver.planning.tree.rollouts import ABANDONED, move_value, open_root

CANDIDATES = (48, 24, 8, 4, 3)  # the most that are valued at each level of nesting
FEW_CANDIDATES = 6  # beyond these, the first level takes only FIRST_SHARE of the allowance
FIRST_SHARE = 0.2
FINEST_GRAIN, COARSEST_GRAIN = 2.0**-20, 2.0**-6
SAMPLE_SPREAD = 0.3  # about the standard deviation of one sampled branch's score

STYLES = (
    Style(0.7, 0.05, -7.5, -0.5, -1.2, 0.0),  # for answers that can be trusted
    Style(0.25, 0.0, -7.5, -0.4, -0.2, 0.25),  # for light noise
    Style(0.5, 0.1, -6.8, -0.6, 0.1, 0.25),
    Style(0.7, 0.14, -6.5, -0.75, 0.4, 0.25),  # for heavy noise
    Style(0.6, 0.0, -7.5, -0.3, -0.4, 0.0),  # for noise and a long budget
)
STYLE_STEPS = Style(0.2, 0.04, 1.0, 0.15, 0.4, 0.1, 0.3)


class Estimate(NamedTuple):
    value: float
    doubt: float  # its standard error, if light branches were sampled


class Lookahead:
    def __init__(self, problem: Problem, rollout_limit: float) -> None:
        """If a rollout of the whole game would take more work than `rollout_limit`, it is sampled."""
        self.terms, self._arena, self._order = lay_out(problem)
        self._prior = problem.prior
        self.style = STYLES[1]
        self.width = 4  # moves that each node tries inside a nested rollout
        self._grain = FINEST_GRAIN
        if self.play_out(self.style, allowance=rollout_limit) is None:
            self._grain = COARSEST_GRAIN
            while self.play_out(self.style, allowance=rollout_limit / 2) and self._grain > FINEST_GRAIN:
                self._grain /= 2

    @property
    def work(self) -> float:
        return float(self._arena.meter["work"][0])

    def play_out(self, style: Style, level: int = 0, allowance: float = math.inf) -> Estimate | None:
        """The expected score of the whole game, or None if it takes more work than `allowance`."""
        self._arena.meter["era"] += 1
        (move,) = self._open(style, self._prior, [], 0.0, 1)
        estimate = self._estimate(style, move, level, self._grain, self.work + allowance)
        self._arena.meter["era"] += 1
        return estimate

    def tune(self, allowance: float) -> float:
        """Fit the heuristic to this problem by coordinate search, and return its expected score."""
        limit = self.work + allowance
        best, self.style = max((self.play_out(style) or Estimate(0, 0), style) for style in STYLES)
        steps = np.diag(STYLE_STEPS)
        if self.terms.costs.min() == self.terms.costs.max():
            steps = steps[:-1]
        for change in (sign * scale * step for scale in (1, 0.6, 0.3) for step in steps for sign in (1, -1)):
            while True:
                style = Style(*(change + self.style).tolist())
                estimate = self.play_out(style, allowance=limit - self.work)
                if estimate is None or estimate.value <= best.value + best.doubt / 2 + 1e-6:
                    break
                self.style, best = style, estimate
            if self.work > limit:
                break
        return best.value

    def choose(
        self, weights: NDArray[np.float64], asked: Sequence[int], spent: float, allowance: float
    ) -> Move:
        """`weights[hypothesis]` is the chance that it is true and that the game gets here."""
        mass = float(weights.sum())
        limit = self.work + allowance
        moves = self._open(self.style, weights / mass, asked, spent, CANDIDATES[0])
        grain = min(self._grain / mass, COARSEST_GRAIN)
        for level, count in enumerate(CANDIDATES):
            start = self.work
            if len(moves) == 1 or start > limit:
                break
            values = self._values(moves[:count], level, grain, limit)
            if len(values) < 2:
                break
            moves = [moves[index] for index in np.argsort(-np.round(values, 7), kind="stable")]
            if 1.5 * self.width * (self.work - start) / len(values) > limit - self.work:
                break
        return Move("ask", moves[0]) if moves[0] >= 0 else Move("guess", ~moves[0])

    def _values(self, moves: list[int], level: int, grain: float, limit: float) -> list[float]:
        """Of as many moves as the work allows. The first has the benefit of any doubt."""
        values: list[float] = []
        enough = limit if level else self.work + FIRST_SHARE * (limit - self.work)
        for move in moves:
            estimate = self._estimate(self.style, move, level, grain, limit)
            if estimate is None:
                break
            values.append(estimate.value + (-estimate.doubt if values else estimate.doubt))
            if len(values) >= FEW_CANDIDATES and self.work > enough:
                break
        return values

    def _estimate(self, style: Style, move: int, level: int, grain: float, limit: float) -> Estimate | None:
        value = move_value(self.terms, style, self._arena, move, level, self.width, grain, limit)
        if value == ABANDONED:
            return None
        return Estimate(value, SAMPLE_SPREAD * grain * math.sqrt(self._arena.meter["samples"][0]))

    def _open(
        self, style: Style, belief: NDArray[np.float64], asked: Sequence[int], spent: float, width: int
    ) -> list[int]:
        self._arena.unasked.fill(1)
        self._arena.unasked[list(asked)] = 0
        ordered = belief[self._order].astype(np.float32)
        count = open_root(self.terms, style, self._arena, ordered, self.terms.budget - spent, width)
        return self._arena.moves[0, :count].tolist()
