"""Chooses one move within an allowance of work: many candidates valued roughly, then the best more finely."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.arena import lay_out
from wilkins_solver.planning.heuristic import Style
from wilkins_solver.planning.problem import Move, Problem
from wilkins_solver.planning.rollouts import ABANDONED, move_value, open_root

CANDIDATES = [32, 8, 4, 3]  # the most that are valued at each level of nesting
NESTED = [5]  # moves that each node tries inside a nested rollout
FINEST_GRAIN = 2.0**-20
SAMPLE_SPREAD = 0.3  # about the standard deviation of one sampled branch's score
STYLE_STEPS = Style(0.4, 0.06, 1.0, 0.15, 0.4, 0.1, 0.3)
TUNING_ROUNDS = 4
K = {"first": 0.35, "growth": 3.0, "z": 1.0, "min": 64}


class Lookahead:
    """Work is counted in multiplications, roughly, so that a plan never depends on the clock."""

    def __init__(self, problem: Problem, rollout_work: float) -> None:
        """`rollout_work` is the most that one rollout of the whole game should take."""
        self.terms, self.arena, self._order = lay_out(problem)
        self.style = Style()
        self._prior = problem.prior
        self.grain = 2.0**-6
        while True:
            before = self.work
            self._style_value(self.style)
            self.rollout_work = self.work - before
            if self.grain <= FINEST_GRAIN or self.rollout_work * 2 > rollout_work:
                break
            self.grain /= 4 if self.rollout_work * 8 < rollout_work else 2

    @property
    def work(self) -> float:
        return float(self.arena.meter["work"][0])

    def tune(self, allowance: float) -> None:
        """Fit the heuristic to this problem by coordinate search on its own expected score."""
        limit, best = self.work + allowance, self._style_value(self.style)
        has_costs = self.terms.costs.min() < self.terms.costs.max()
        steps = STYLE_STEPS if has_costs else STYLE_STEPS[:-1]
        for scale in 1.5 * 0.7 ** np.arange(TUNING_ROUNDS):
            for setting, step in enumerate(steps):
                for change in (scale * step, -scale * step):
                    while self.work < limit:
                        style = Style(
                            *(np.add(self.style, change * np.eye(len(self.style))[setting])).tolist()
                        )
                        value = self._style_value(style)
                        if value <= best + 1e-6:
                            break
                        self.style, best = style, value
        self.tuned = best

    def choose(
        self, weights: NDArray[np.float64], asked: Sequence[int], spent: float, allowance: float
    ) -> Move:
        """`weights[hypothesis]` is the chance that it is true and that the game gets here."""
        mass = float(weights.sum())
        moves = self._open(self.style, weights / mass, asked, spent, CANDIDATES[0] if allowance else 1)
        grain = min(self.grain / mass, 1 / K["min"])
        limit = self.work + allowance
        for level, count in enumerate(CANDIDATES):
            if len(moves) == 1:
                break
            before = self.work
            values = self._values(moves[:count], level, grain, limit)
            if len(values) < 2:
                break
            each = (self.work - before) / len(values)
            moves = [moves[index] for index in np.argsort(-np.round(values, 7), kind="stable")]
            if 2 * each * K["growth"] * NESTED[0] > limit - self.work:
                break
        return Move("ask", moves[0]) if moves[0] >= 0 else Move("guess", ~moves[0])

    def _values(self, moves: list[int], level: int, grain: float, limit: float) -> list[float]:
        """As many as the work allows. Where branches were sampled, the first move has the benefit of the doubt."""
        values: list[float] = []
        start = self.work
        for move in moves:
            if values and self.work + (self.work - start) / len(values) > limit:
                break
            self.arena.meter["samples"] = 0
            value = move_value(self.terms, self.style, self.arena, move, level, NESTED[0], grain, limit)
            if value == ABANDONED:
                break
            doubt = K["z"] * SAMPLE_SPREAD * grain * math.sqrt(self.arena.meter["samples"][0])
            values.append(value - doubt if values else value + doubt)
        return values

    def _open(
        self, style: Style, belief: NDArray[np.float64], asked: Sequence[int], spent: float, width: int
    ) -> list[int]:
        self.arena.unasked.fill(1)
        self.arena.unasked[list(asked)] = 0
        ordered = belief[self._order].astype(np.float32)
        count = open_root(self.terms, style, self.arena, ordered, self.terms.budget - spent, width)
        return self.arena.moves[0, :count].tolist()

    def _style_value(self, style: Style) -> float:
        (move,) = self._open(style, self._prior, [], 0.0, 1)
        return move_value(self.terms, style, self.arena, move, 0, 1, self.grain, math.inf)
