"""The exact expected score of a way of playing, summed over its whole decision tree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.belief import move_chances
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.policy import OFF_PLAN, Policy
from wilkins_solver.planning.problem import Problem, Step


@dataclass(frozen=True, eq=False)
class Expectation:
    score: float
    solved: float  # the chance of it
    spent: float  # in a mean game, won or lost
    skipped: float  # the chance of the paths left out, which count as lost
    scores: NDArray[np.float64]  # [hypothesis]: the expected score if it is the true one


def expected_score(problem: Problem, policy: Policy | None, truth: Problem | None = None) -> float:
    """The mean score of following `policy`, and playing greedily off it, when answers come from `truth`."""
    return expectation(problem, policy, truth).score


def expectation(
    problem: Problem, policy: Policy | None, truth: Problem | None = None, *, negligible: float = 1e-12
) -> Expectation:
    """The player believes `problem`. `truth` has the same items, questions and rules; by default, all of it.

    Paths less likely than `negligible` are skipped. Under noise the tree doubles with each move of the
    budget, so a long game needs a larger value.
    """
    truth = truth or problem
    if (truth.items, truth.questions, truth.outcomes) != (problem.items, problem.questions, problem.outcomes):
        raise ValueError("The true problem must have the same items, questions and outcomes.")
    scores = np.zeros(truth.hypotheses)
    solved = spent = skipped = 0.0
    pending: list[tuple[list[Step], int, NDArray[np.float64]]] = [
        ([], 0 if policy else OFF_PLAN, np.ones(truth.hypotheses))
    ]
    while pending:
        steps, node, reach = pending.pop()  # reach[hypothesis]: the chance of these steps if it is true
        chance = float(reach @ truth.prior)
        if chance <= negligible:
            skipped += chance
            continue
        move = policy.move(node) if policy and node != OFF_PLAN else greedy_move(problem, steps)
        if move is None:
            continue
        spent += chance * truth.cost(move)
        branches = list(reach * move_chances(truth, move))
        if move.kind == "guess":
            found = branches.pop()
            scores += found * truth.payoff(truth.spent(steps) + truth.guess_cost)
            solved += float(found @ truth.prior)
        for outcome, branch in enumerate(branches):
            child = int(policy.children[node, outcome]) if policy and node != OFF_PLAN else OFF_PLAN
            pending.append(([*steps, Step(move, outcome)], child, branch))
    return Expectation(float(scores @ truth.prior), solved, spent, skipped, scores)
