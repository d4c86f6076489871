"""Plans a printed key: questions alone, with no guesses and no budget, until the items are told apart.

A key rules an item out only by an answer that it cannot give. So a position is a set of items, and a question
is worth asking there if each of its answers rules one out. Paths that reach one set share its steps.
"""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.greedy import most_telling
from wilkins_solver.planning.problem import TINY, Problem

# Look-ahead plans a game, which becomes a key if a guess is too dear to stand in for a question.
GUESS_COST, BUDGET = 8, 200  # in typical questions
MIN_WORK, MAX_WORK, WORK_PER_CHANCE = 1e9, 1e10, 1e5
TUNING_SHARE = 0.2

Group = tuple[int, ...]  # the items that are still possible
Chooser = Callable[[NDArray[np.float64], NDArray[np.bool_]], int]  # from weights, and what may be asked


class Fork(NamedTuple):
    question: int
    leads: dict[int, Group]  # by outcome


@dataclass(frozen=True)
class Key:
    forks: dict[Group, Fork]  # each before those that it leads to; a group with none is an end
    mean_path: float  # in questions
    mean_cost: float

    @property
    def longest_path(self) -> int:
        below: dict[Group, int] = {}
        for group, fork in reversed(self.forks.items()):
            below[group] = 1 + max(below.get(lead, 0) for lead in fork.leads.values())
        return max(below.values(), default=0)


Waits = Mapping[int, Sequence[int]]  # by question: those that come first, while they are worth asking


def greedy_key(problem: Problem, waits: Waits, max_steps: int) -> Key | None:
    """Each step asks what tells most for its cost. None if that takes over `max_steps`."""
    return _grow(problem, waits, max_steps, lambda weights, askable: _greedy(problem, weights, askable))


def improved_key(problem: Problem, waits: Waits, max_steps: int, greedy: Key) -> Key:
    """The key that look-ahead finds, unless `greedy` is as short."""
    if len(greedy.forks) < 2:
        return greedy
    planned = _grow(problem, waits, max_steps, _look_ahead(problem, greedy.mean_path))
    return planned if planned and planned.mean_cost < greedy.mean_cost - 1e-9 else greedy


def _grow(problem: Problem, waits: Waits, max_steps: int, choose: Chooser) -> Key | None:
    """Larger groups go first, so that each has its weight from every path before its question is chosen."""
    possible = problem.dense.transpose(0, 2, 1) > 0  # [item, outcome, question]
    everything = tuple(range(problem.hypotheses))
    reaching, frontier = {everything: problem.prior}, [(0, everything)]
    forks: dict[Group, Fork] = {}
    mean_path = mean_cost = 0.0
    while frontier:
        group = heapq.heappop(frontier)[1]
        items, shares = np.array(group), reaching.pop(group)
        telling = ~possible[items].all(axis=0).any(axis=0)
        if not telling.any():
            continue
        if len(forks) == max_steps:
            return None
        askable = telling.copy()
        askable[[question for question, first in waits.items() if telling[first].any()]] = False
        weights = np.zeros(problem.hypotheses)
        weights[items] = np.maximum(shares, TINY)
        question = choose(weights, askable if askable.any() else telling)
        forks[group] = Fork(question, {})
        mean_path += shares.sum()
        mean_cost += shares.sum() * problem.question_costs[question]
        for outcome, chances in enumerate(problem.dense[items, question].T):
            if lead := tuple(items[chances > 0].tolist()):
                forks[group].leads[outcome] = lead
                if lead not in reaching:
                    heapq.heappush(frontier, (-len(lead), lead))
                reaching[lead] = reaching.get(lead, 0) + (shares * chances)[chances > 0]
    return Key(forks, float(mean_path), float(mean_cost))


def _greedy(problem: Problem, weights: NDArray[np.float64], askable: NDArray[np.bool_]) -> int:
    question, _ = most_telling(problem, weights / weights.sum(), askable)
    if question is None or not askable[question]:  # an item is too unlikely to count, but needs its place
        return int(np.where(askable, problem.question_costs, np.inf).argmin())
    return question


def _look_ahead(problem: Problem, moves: float) -> Chooser:
    """Each step gets work in proportion to the chance of reaching it."""
    from wilkins_solver.planning.tree.lookahead import Lookahead  # slow to import

    # Items with one row are one hypothesis, or the search would spend its budget on guessing among them.
    rows, row_of = np.unique(problem.dense, axis=0, return_inverse=True)

    def by_row(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(row_of.ravel(), weights).astype(np.float64)

    game = replace(
        problem,
        likelihood=rows,
        prior=by_row(problem.prior),
        question_costs=problem.question_costs / np.median(problem.question_costs),
        guess_cost=GUESS_COST,
        budget=BUDGET,
        move_cost=1 / BUDGET,
    )
    work = float(np.clip(WORK_PER_CHANCE * rows.size, MIN_WORK, MAX_WORK))
    search = Lookahead(game, TUNING_SHARE * work / 10)
    search.tune(TUNING_SHARE * work)

    def choose(weights: NDArray[np.float64], askable: NDArray[np.bool_]) -> int:
        if askable.sum() == 1:
            return int(askable.argmax())
        barred = np.flatnonzero(~askable).tolist()
        move = search.choose(by_row(weights), barred, 0.0, weights.sum() * work / moves)
        return (
            move.index if move.kind == "ask" and askable[move.index] else _greedy(problem, weights, askable)
        )

    return choose


def allowed_answers(cells: NDArray[np.floating], ignore_below: float) -> NDArray[np.floating]:
    """[..., answer]: its weight, or 0. A blank allows every answer alike, as does a choice with no state."""
    cells = np.nan_to_num(cells, nan=0.5)
    likeliest = cells.max(axis=-1, keepdims=True)
    return np.where(likeliest == 0, 1, cells * (cells >= np.minimum(ignore_below, likeliest)))
