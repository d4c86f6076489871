"""Grows the decision tree and the table together, so that only the cells that matter are asked."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.building.pace import Pace
from wilkins_solver.building.race import BuildIndices, BuildState, QuestionRace, left_to_ask_about
from wilkins_solver.building.recovery import recovery_cells
from wilkins_solver.planning.margin_model import MarginModel
from wilkins_solver.planning.problem import row_blocks

UNTIMED_CELLS_PER_ITEM = 16  # the budget that is assumed against the clock, until the speed is known
SURVEY_CELLS = 2  # of each question, before any race
SURVEY_SHARE = 0.15  # of the budget, at most
# What a cell is worth, in moves: with twice the cells that the tree needs, and at the least.
USUAL_CELL_PRICE = 0.06
LOWEST_CELL_PRICE = 0.005
RECOVERY_SHARE = 0.6  # of the cells left, between one walk down the tree and the next
WAIT = np.empty(0, np.intp)  # a round that lets the one before it come in


def budgeted_rounds(
    answers: NDArray[np.int8],  # [item, question]: -1 unknown
    margins: NDArray[np.float32],  # [item, question]: NaN where none
    cell_budget: int,
    priors: NDArray[np.float64] | None = None,
    pace: Pace | None = None,
    overlap: bool = False,
) -> Iterator[tuple[BuildIndices, BuildIndices]]:
    """Yield the rows and columns to ask next, sorted by row. The caller fills them in before it resumes.

    With `overlap`, it fills each round in only after it has taken the next, so that the oracle has work while
    cells are chosen. A round is then empty where nothing can be chosen without the last one's answers.

    Cells known at the start count towards `cell_budget`. With a `pace`, in which the caller records its
    answers, the budget is also no more than the time allows, as judged afresh in every round.

    The arrays are the only state, so a build can stop anywhere and go on later.
    A cell that is left unknown is paid for, and not asked again.
    """
    asked = answers >= 0
    spent, cell_budget = int(np.count_nonzero(asked)), min(cell_budget, answers.size)
    if spent >= cell_budget:
        return

    def affordable() -> int:
        if pace is None:
            return cell_budget - spent
        in_time = pace.cells_in(pace.seconds_left())
        return min(cell_budget - spent, UNTIMED_CELLS_PER_ITEM * len(answers) if in_time is None else in_time)

    weights = np.ones(len(answers)) if priors is None else priors / priors.mean()
    state = BuildState(answers, margins, weights, asked, MarginModel(answers, margins))
    wishes = _wanted_cells(state, lambda: left, overlap)
    while (left := affordable()) > 0:
        rows, columns = np.divmod(np.sort(next(wishes)[:left]), answers.shape[1])
        if len(rows) or overlap:
            asked[rows, columns] = True
            spent += len(rows)
            yield rows, columns


def _wanted_cells(state: BuildState, cells_left: Callable[[], int], overlap: bool) -> Iterator[BuildIndices]:
    """New cells can change the best question at a node, so the tree is walked again after each batch."""
    items, questions = state.answers.shape
    shuffled = np.random.default_rng(0).permutation(items)  # pools are often sorted by kind
    yield _survey(state.asked, shuffled, int(SURVEY_SHARE * cells_left()))
    rows = left_to_ask_about(shuffled, state.weights)
    while True:
        yield WAIT
        state.model.refit(5)
        root = QuestionRace(state, rows if len(rows) else shuffled)
        yield from _grow_tree(state, root, cells_left, overlap)
        for block in row_blocks(items, questions):
            if cells_left() >= np.count_nonzero(~state.asked):  # there is nothing to choose
                yield np.flatnonzero(~state.asked[block]) + block.start * questions
        batch = max(int(RECOVERY_SHARE * cells_left()), items)
        yield recovery_cells(state, root, min(batch, cells_left()))


def _survey(asked: NDArray[np.bool_], rows: BuildIndices, count: int) -> BuildIndices:
    """A first look at the questions that have had none, spread over `rows`."""
    unseen = np.flatnonzero(~asked.any(axis=0))
    columns = np.repeat(np.random.default_rng(0).permutation(unseen), min(SURVEY_CELLS, len(rows)))[:count]
    return np.resize(rows, len(columns)) * asked.shape[1] + columns


def _grow_tree(
    state: BuildState, root: QuestionRace, cells_left: Callable[[], int], overlap: bool
) -> Iterator[BuildIndices]:
    """Run every open race one step a round. A race that is won gives way to its children at once.

    With `overlap` the races take turns in two halves, which share no items and so no evidence.
    """
    waiting, away = deque([root]), list[QuestionRace]()
    unfitted = 0.0  # the share of the races that have had cells since the model was fitted
    while waiting or away:
        promised = sum(race.cells_promised for race in (*waiting, *away))
        room = open_rows = sum(len(race.rows) for race in (*waiting, *away))
        running: list[QuestionRace] = []
        samples: list[BuildIndices] = []
        while waiting and not (overlap and room <= open_rows / 2):
            race = waiting.popleft()
            promised -= race.cells_promised
            if wanted := race.next_samples(_cell_price(cells_left(), promised + race.cells_needed)):
                running.append(race)
                samples += wanted
                promised += race.cells_promised
                room -= len(race.rows)
            else:
                children = race.branch()
                waiting += children
                promised += sum(child.cells_promised for child in children)
        yield np.concatenate([WAIT, *samples])
        back, away = (away, running) if overlap else (running, [])
        waiting += back
        if back:
            unfitted += len(back) / (len(waiting) + len(away))
            state.model.refit(int(unfitted > 0.75))
            unfitted *= unfitted <= 0.75


def _cell_price(left: int, needed: float) -> float:
    """The fewer cells there are to spare, the sooner a race settles for the question that it has."""
    spare = max(left / max(needed, 1) - 1, 1e-3)
    return max(USUAL_CELL_PRICE / spare**1.5, LOWEST_CELL_PRICE)
