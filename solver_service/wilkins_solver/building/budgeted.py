"""Grows the decision tree and the table together, so that only the cells that matter are asked."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.building.race import BuildIndices, BuildState, QuestionRace, left_to_ask_about
from wilkins_solver.building.recovery import recovery_cells

EXPECTED_YES_RATE = 0.3
# What a cell is worth, in moves: with twice the cells that the tree needs, and at the two extremes.
USUAL_CELL_PRICE = 0.03
LOWEST_CELL_PRICE = 0.005
HIGHEST_CELL_PRICE = 0.5
RECOVERY_SHARE = 0.4  # of the cells left, between one walk down the tree and the next


def budgeted_rounds(
    answers: NDArray[np.int8],  # [item, question]: -1 unknown
    margins: NDArray[np.float32],  # [item, question]: NaN where none
    cell_budget: int,
    priors: NDArray[np.float64] | None = None,
) -> Iterator[tuple[BuildIndices, BuildIndices]]:
    """Yield the rows and columns to ask next, sorted by row. The caller fills them in before it resumes.

    Cells known at the start count towards `cell_budget`. The arrays are the only state, so a build can stop
    anywhere and go on later. A cell that is left unknown is paid for, and not asked again.
    """
    weights = np.ones(len(answers)) if priors is None else priors / priors.mean()
    state = BuildState(answers, margins, weights, answers >= 0)
    cell_budget = min(cell_budget, answers.size)
    wishes = _wanted_cells(state, cell_budget)
    while (left := cell_budget - int(np.count_nonzero(state.asked))) > 0:
        rows, columns = np.divmod(np.sort(next(wishes)[:left]), answers.shape[1])
        state.asked[rows, columns] = True
        yield rows, columns


def _wanted_cells(state: BuildState, cell_budget: int) -> Iterator[BuildIndices]:
    """New cells can change the best question at a node, so the tree is walked again after each batch."""
    items, questions = state.answers.shape
    shuffled = np.random.default_rng(0).permutation(items)  # pools are often sorted by kind
    rows = left_to_ask_about(shuffled, state.weights)
    while True:
        root = QuestionRace(state, rows if len(rows) else shuffled, np.full(questions, EXPECTED_YES_RATE))
        yield from _grow_tree(state, root, cell_budget)
        left = cell_budget - int(np.count_nonzero(state.asked))
        yield recovery_cells(state, root, min(left, max(int(RECOVERY_SHARE * left), items // 4 + 1)))


def _grow_tree(state: BuildState, root: QuestionRace, cell_budget: int) -> Iterator[BuildIndices]:
    """Run every open race one step a round. A race that is won gives way to its children at once."""
    waiting = deque([root])
    while waiting:
        left = cell_budget - int(np.count_nonzero(state.asked))
        promised = sum(race.cells_promised for race in waiting)
        running: deque[QuestionRace] = deque()
        samples: list[BuildIndices] = []
        while waiting:
            race = waiting.popleft()
            promised -= race.cells_promised
            if wanted := race.next_samples(_cell_price(left, promised + race.cells_needed)):
                running.append(race)
                samples += wanted
                promised += race.cells_promised
            else:
                children = race.branch()
                waiting += children
                promised += sum(child.cells_promised for child in children)
        if samples:
            yield np.concatenate(samples)
        waiting = running


def _cell_price(left: int, needed: float) -> float:
    """The fewer cells there are to spare, the sooner a race settles for the question that it has."""
    spare = max(left / max(needed, 1) - 1, 1e-3)
    return min(max(USUAL_CELL_PRICE / spare**1.5, LOWEST_CELL_PRICE), HIGHEST_CELL_PRICE)
