"""Which unknown cells would help most after a wrong answer."""

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.building.race import BuildState, Indices, QuestionRace

ASSUMED_FLIPS = 0.02
OFF_TREE_DEMAND = 1e-3  # ranks the questions that the tree never asks, the most even first


def recovery_cells(state: BuildState, root: QuestionRace, count: int) -> Indices:
    """The `count` unasked cells that games on this tree are likeliest to meet, as flat indices.

    One wrong answer sends an item's game down a branch whose questions were never asked about it. Knowing
    those cells lets the solver see that the answers fit this item but for one.
    """
    demand = _demand_for_cells(state, root)
    demand[state.asked] = -1
    flat = demand.ravel()
    cut = np.partition(flat, -count)[-count]
    above = np.flatnonzero(flat > cut)
    return np.concatenate([above, np.flatnonzero(flat == cut)[: count - len(above)]])


def _demand_for_cells(state: BuildState, root: QuestionRace) -> NDArray[np.float32]:
    """[item, question]: the item's weight times the chance that its game asks the question."""
    answers = state.answers
    leaning = (np.count_nonzero(answers == 1, axis=0) + 2) / (np.count_nonzero(answers >= 0, axis=0) + 4)
    off_tree = OFF_TREE_DEMAND * leaning * (1 - leaning)
    demand = np.outer(state.weights.astype(np.float32), off_tree.astype(np.float32))
    pending = [(root, state.weights)]
    while pending:
        node, reach = pending.pop()
        if node.leader is not None:
            demand[:, node.leader] += reach
            column = answers[:, node.leader]
            yes = ASSUMED_FLIPS + (1 - 2 * ASSUMED_FLIPS) * np.where(column < 0, leaning[node.leader], column)
            pending += [
                (child, reach * (yes if answer else 1 - yes)) for answer, child in node.children.items()
            ]
    return demand
