"""Which unknown cells would help most after a wrong answer."""

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.building.race import BuildIndices, BuildState, QuestionRace
from wilkins_solver.planning.problem import entropy_bits, row_blocks

ASSUMED_FLIPS = 0.02
LEAST_DOUBT = 0.02
SMALL_SUBTREE = 12  # items; it is cheap to build again
OFF_TREE_DEMAND = 1e-3  # ranks the questions that the tree never asks, the most even first


def recovery_cells(state: BuildState, root: QuestionRace, count: int) -> BuildIndices:
    """The `count` unasked cells that games on this tree are likeliest to meet, as flat indices.

    One wrong answer sends an item's game down a branch whose questions were never asked about it. Knowing
    those cells lets the solver see that the answers fit this item but for one.
    """
    chances = np.concatenate([state.model.chances(rows) for rows in row_blocks(*state.answers.shape)])
    demand = _demand_for_cells(state, root, chances)
    demand *= 4 * chances * (1 - chances) + LEAST_DOUBT  # a cell that the model foresees tells little
    _hold_back_rivals(state, root, demand)
    demand[state.asked] = -1
    flat = demand.ravel()
    cut = np.partition(flat, -count)[-count]
    above = np.flatnonzero(flat > cut)
    return np.concatenate([above, np.flatnonzero(flat == cut)[: count - len(above)]])


def _demand_for_cells(
    state: BuildState, root: QuestionRace, chances: NDArray[np.float32]
) -> NDArray[np.float32]:
    """[item, question]: the item's weight times the chance that its game asks the question."""
    answers = state.answers
    leaning = chances.mean(axis=0)
    off_tree = OFF_TREE_DEMAND * leaning * (1 - leaning)
    demand = np.outer(state.weights.astype(np.float32), off_tree.astype(np.float32))
    pending = [(root, state.weights)]
    while pending:
        node, reach = pending.pop()
        if node.leader is not None:
            demand[:, node.leader] += reach
            column = answers[:, node.leader]
            yes = ASSUMED_FLIPS + (1 - 2 * ASSUMED_FLIPS) * np.where(
                column < 0, chances[:, node.leader], column
            )
            pending += [
                (child, reach * (yes if answer else 1 - yes)) for answer, child in node.children.items()
            ]
    return demand


def _hold_back_rivals(state: BuildState, root: QuestionRace, demand: NDArray[np.float32]) -> None:
    """Leave each question a few cells short at each node, so that it tells less there than the winner.

    Otherwise a slightly more even split would draw a greedy solver away from the subtree that was built.
    """
    rivals = np.flatnonzero(demand.max(axis=0) > OFF_TREE_DEMAND * state.weights.max())
    pending = [root]
    while pending:
        node = pending.pop()
        if node.leader is None or len(node.rows) <= SMALL_SUBTREE:
            continue
        share = np.mean(state.answers[node.rows, node.leader] == 1)
        shortfall = 1 + int(len(node.rows) * (1 - entropy_bits(np.array([share, 1 - share]))))
        cells = np.ix_(node.rows, rivals)
        order = np.argsort(np.where(state.asked[cells], np.inf, demand[cells]), axis=0, kind="stable")
        demand[node.rows[order[:shortfall]], rivals] = 0
        pending += node.children.values()
