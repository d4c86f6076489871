"""A simple entry to beat: ridge regression on feature products, and a greedy tree with no merging."""

import heapq

import numpy as np
from scipy.linalg import solve

from wilkins.contests.labyrinth.contract import COLOURS
from wilkins.contests.labyrinth.instance import Floats, Instance
from wilkins.contests.labyrinth.model.library import standardised, with_constant
from wilkins.contests.labyrinth.model.variational import Array
from wilkins.contests.labyrinth.strategy import Ask, Guess, Strategy
from wilkins_solver.planning.belief import belief_after, leading_items
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import Move, Problem, Step

RIDGE = 10.0
BINS = 20


def ridge_likelihood(instance: Instance) -> Array:
    """[candidate, probe, colour]: how often each colour came with a like prediction and the same cost."""
    readings = instance.readings
    levels = _ridge_levels(instance)
    bins = np.digitize(levels, np.quantile(levels, np.arange(1, BINS) / BINS))
    tiers = np.unique(instance.probes.costs, return_inverse=True)[1]
    counts = np.ones((BINS, tiers.max() + 1, len(COLOURS)), np.float32)
    np.add.at(
        counts, (bins[readings.candidates, readings.probes], tiers[readings.probes], readings.colours), 1
    )
    return (counts / counts.sum(axis=2, keepdims=True))[bins, tiers]


def _ridge_levels(instance: Instance) -> Floats:
    readings = instance.readings
    left, right = (
        with_constant(standardised(side.features)) for side in (instance.candidates, instance.probes)
    )
    design = (left[readings.candidates, :, None] * right[readings.probes, None]).reshape(len(readings), -1)
    gram = design.T @ design + RIDGE * np.eye(design.shape[1])
    weights = solve(gram, design.T @ (readings.colours - 1), assume_a="pos")
    return left @ weights.reshape(left.shape[1], -1) @ right.T


def greedy_tree(problem: Problem, max_nodes: int) -> Strategy:
    """Split the likeliest leaf by bits for each unit of cost, keeping half the budget for guesses."""
    nodes: dict[int, Ask | Guess] = {}
    asking_budget = min(problem.budget / 2, problem.budget - problem.guess_cost)
    leaves: list[tuple[float, int, list[Step]]] = [(-1.0, 0, [])]
    while leaves:
        reach, node, steps = heapq.heappop(leaves)
        belief, spent = belief_after(problem, steps), problem.spent(steps)
        usable = spent + problem.question_costs <= asking_budget
        usable[[step.move.index for step in steps]] = False
        first_child = len(nodes) + len(leaves) + 1
        if first_child + problem.outcomes > max_nodes or not usable.any():
            guesses = leading_items(problem, belief, int((problem.budget - spent) // problem.guess_cost))
            nodes[node] = Guess(tuple(item for item, _ in guesses))
            continue
        probe = int(np.where(usable, information(problem, belief) / problem.question_costs, -1).argmax())
        nodes[node] = Ask(probe, tuple(range(first_child, first_child + problem.outcomes)))
        for colour, chance in enumerate(belief @ problem.dense[:, probe]):
            step = Step(Move("ask", probe), colour)
            heapq.heappush(leaves, (reach * chance, first_child + colour, [*steps, step]))
    return Strategy([nodes[node] for node in range(len(nodes))])
