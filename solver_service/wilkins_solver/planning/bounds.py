"""Ceilings: what no solver could beat on a yes/no problem, even with any question it could wish for.

Both count room in the decision tree, as Kraft's inequality does for codes. Without noise the count is by
whole nodes and is exact. With noise it is Berlekamp's volume argument for liar games, as a linear programme.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.problem import Problem

# Items with identical rows, as their priors in falling order, and how many such groups there are.
Groups = dict[tuple[float, ...], float]

MAX_COLUMNS = 20_000
# Three limits keep the noisy programme small and well scaled. Each can only raise the ceiling.
MAX_QUESTIONS = 30  # after so many, a guess takes no room
MAX_PLACE = 12  # later guesses are paid like this one, and pool their room
MAX_ROOM = 1e6


def score_ceiling(problem: Problem, *, identical_rows: bool = True) -> float:
    """No policy's expected score is higher. The noise is taken to be that of the problem's surest cell.

    With `identical_rows=False`, items are counted as if some question could tell any two of them apart.
    """
    if problem.outcomes != 2 or problem.owners is not None:
        raise ValueError("A ceiling needs yes/no questions and one hypothesis for each item.")
    groups = _identical_groups(problem) if identical_rows else _singles(problem.prior.tolist())
    ceiling = _noiseless_ceiling(problem, groups)
    noise = float(problem.dense.min())
    return min(ceiling, _noisy_ceiling(problem, groups, noise)) if noise > 0 else ceiling


def _identical_groups(problem: Problem) -> Groups:
    priors = defaultdict(list)
    for row, prior in zip(problem.dense, problem.prior.tolist(), strict=True):
        priors[hashlib.sha256(row.data).digest()].append(prior)
    guesses = int(problem.budget / problem.guess_cost + COST_TOLERANCE)
    return dict(Counter(tuple(sorted(each, reverse=True)[:guesses]) for each in priors.values()))


def _singles(priors: list[float]) -> Groups:
    return {(prior,): count for prior, count in Counter(priors).items()}


def _coarsen(groups: Groups, limit: int) -> Groups:
    """At most about `limit` members in all, in groups whose ceiling is no lower.

    Groups are broken up, and each item is shared between the two nearest priors on a grid. The best score is
    convex in the priors, so that can only raise it.
    """
    if sum(map(len, groups)) <= limit:
        return groups
    priors = np.array([prior for group in groups for prior in group])
    counts = np.array([count for group, count in groups.items() for _ in group], np.float64)
    grid = np.append(0, np.geomspace(max(priors.min(), priors.max() * 1e-6), priors.max(), limit))
    shares = [np.interp(priors, grid, corner) @ counts for corner in np.eye(len(grid))]
    coarse: Groups = defaultdict(float)
    for prior, share in zip(grid.tolist(), shares, strict=True):
        coarse[(prior,)] += float(share)
    return {group: count for group, count in coarse.items() if count > 0}


class _Programme:
    """Maximises gain over columns of at least 0. Each named row sums to at most its limit, by default 0."""

    def __init__(self) -> None:
        self.limits: dict[Hashable, float] = {}
        self._gains: list[float] = []
        self._whole: list[bool] = []
        self._rows: dict[Hashable, int] = {}
        self._entries: list[tuple[float, int, int]] = []

    def add(self, gain: float, uses: dict[Hashable, float], *, whole: bool = False) -> None:
        for row, amount in uses.items():
            self._entries.append((amount, self._rows.setdefault(row, len(self._rows)), len(self._gains)))
        self._gains.append(gain)
        self._whole.append(whole)

    def maximum(self) -> float:
        scale = max(self._gains, default=0.0)
        if scale <= 0:
            return 0.0
        amounts, rows, columns = zip(*self._entries, strict=True)
        limits = [self.limits.get(row, 0.0) for row in self._rows]
        result = milp(
            -np.array(self._gains) / scale,
            constraints=LinearConstraint(coo_array((amounts, (rows, columns))), ub=limits),
            integrality=np.array(self._whole, np.int64),
            bounds=Bounds(0, np.inf),
            options={"mip_rel_gap": 1e-7},
        )
        if not result.success:
            raise ArithmeticError(f"The ceiling's programme was not solved: {result.message}")
        return float(-scale * (result.mip_dual_bound if any(self._whole) else result.fun))


def _noiseless_ceiling(problem: Problem, groups: Groups) -> float:
    """At each depth, a node either guesses an item and has one child, or asks and has two."""
    cheapest = min(problem.guess_cost, float(problem.question_costs.min()))
    depths = int((problem.budget - problem.guess_cost + COST_TOLERANCE) // cheapest) + 1
    depths = min(depths, problem.items)
    programme = _Programme()
    programme.limits["nodes", 0] = 1
    for depth in range(depths):
        programme.add(0, {("nodes", depth): 1, ("nodes", depth + 1): -2})
        programme.add(0, {("nodes", depth): 1, ("nodes", depth + 1): -1, ("slots", depth): -1}, whole=True)
    for group, count in _coarsen(groups, max(8, MAX_COLUMNS // max(depths, 1))).items():
        programme.limits[group, 0, 0] = count
        for member, prior in enumerate(group):
            for depth in range(member, depths):
                here = (group, member, depth)
                gain = prior * problem.payoff(depth * cheapest + problem.guess_cost)
                programme.add(0, {here: 1, (group, member, depth + 1): -1})
                programme.add(gain, {here: 1, (group, member + 1, depth + 1): -1, ("slots", depth): 1})
    return programme.maximum()


def _noisy_ceiling(problem: Problem, groups: Groups, noise: float) -> float:
    """Probability flows through (questions asked, lies so far). The nodes that make the first guess on their
    path never lie above one another, so they obey Kraft's inequality; so do the second, and so on."""
    cheapest = float(problem.question_costs.min())
    questions = min(int(problem.budget // cheapest), problem.questions, MAX_QUESTIONS)
    states = [(asked, lies) for asked in range(questions + 1) for lies in range(asked + 1)]
    programme = _Programme()
    programme.limits.update({("kraft", place): 1 for place in range(MAX_PLACE)})
    programme.limits["kraft", MAX_PLACE] = max(0, problem.budget / problem.guess_cost - MAX_PLACE)
    for group, count in _coarsen(groups, max(8, MAX_COLUMNS // (3 * len(states)))).items():
        programme.limits[group, 0, 0, 0] = 1
        for member, prior in enumerate(group):
            for asked, lies in states:
                here = (group, member, asked, lies)
                truthful, lied = (group, member, asked + 1, lies), (group, member, asked + 1, lies + 1)
                programme.add(0, {here: 1, truthful: noise - 1, lied: -noise})
                chance = noise**lies * (1 - noise) ** (asked - lies)
                room = min(count * 0.5**asked / max(chance, 1e-300), MAX_ROOM)
                for place in range(min(member, MAX_PLACE), MAX_PLACE + 1):
                    spent = asked * cheapest + (max(place, member) + 1) * problem.guess_cost
                    if spent <= problem.budget + COST_TOLERANCE:
                        uses: dict[Hashable, float] = {here: 1, (group, member + 1, asked, lies): -1}
                        if asked < MAX_QUESTIONS:
                            uses["kraft", place] = room
                        programme.add(count * prior * problem.payoff(spent), uses)
    return programme.maximum()
