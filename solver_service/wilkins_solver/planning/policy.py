"""A compiled plan: a graph of moves, and the way through it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.problem import Move, Problem, Step, is_solved

OFF_PLAN = -1


@dataclass(frozen=True, eq=False)
class Policy:
    """Node 0 is the root, and a child always comes after its parents. A wrong guess is outcome 0."""

    guesses: NDArray[np.bool_]  # [node]: a guess, not a question
    indices: NDArray[np.int32]  # [node]: of the question or the item
    children: NDArray[np.int32]  # [node, outcome]: a node, or OFF_PLAN

    def __len__(self) -> int:
        return len(self.indices)

    def fits(self, problem: Problem) -> bool:
        """Every move and every edge exists."""
        if not self.guesses.shape == self.indices.shape == (len(self),):
            return False
        sizes = np.where(self.guesses, problem.items, problem.questions)
        return bool(
            self.children.shape == (len(self), problem.outcomes)
            and ((self.indices >= 0) & (self.indices < sizes)).all()
            and ((self.children >= OFF_PLAN) & (self.children < len(self))).all()
        )

    def move(self, node: int) -> Move:
        return Move("guess" if self.guesses[node] else "ask", int(self.indices[node]))

    def node_after(self, steps: Sequence[Step]) -> int:
        """Where `steps` lead, or OFF_PLAN if they leave the graph."""
        node = 0 if len(self) else OFF_PLAN
        for move, outcome in steps:
            if node == OFF_PLAN or self.move(node) != move:
                return OFF_PLAN
            node = int(self.children[node, outcome])
        return node

    def lookup(self, steps: Sequence[Step]) -> Move | None:
        node = self.node_after(steps)
        return None if node == OFF_PLAN else self.move(node)


def choose_move(
    problem: Problem,
    policy: Policy | None,
    steps: Sequence[Step],
    budget: float | None = None,
    barred: Collection[int] = (),
    belief: NDArray[np.float64] | None = None,  # after `steps`, if the caller has it
) -> Move | None:
    """The plan's move, or else the greedy one. A plan is no use on a smaller `budget` than its own."""
    if is_solved(steps):
        return None
    if policy is not None and (budget is None or budget + COST_TOLERANCE >= problem.budget):
        planned = policy.lookup(steps)
        if planned is not None and not (planned.kind == "ask" and planned.index in barred):
            return planned
    return greedy_move(problem, steps, budget, barred, belief)
