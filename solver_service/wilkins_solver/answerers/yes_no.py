"""The answerer that is an oracle: the table's own, or another copy. How likely is a yes in each cell?"""

import math

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.planning.margin_model import MarginModel
from wilkins_solver.planning.problem import Problem, row_blocks

# An unknown cell's chance is drawn towards a half, as if its column had this many more cells, split evenly.
EVEN_CELLS = 2.0
LEAST_CHANCE = 0.02  # of either answer in an unknown cell, however sure the model is


def table_problem(table: Table, noise: float, margin_noise: float, rules: Rules) -> Problem:
    arrays = table.answers, table.margins, table.probabilities, table.priors, table.costs
    return yes_no_problem(*arrays, noise=noise, margin_noise=margin_noise, **vars(rules))


def yes_no_problem(
    answers: NDArray[np.int8],  # [item, question]: 1 yes, 0 no, -1 unknown
    margins: NDArray[np.float32] | None = None,  # NaN where none
    probabilities: NDArray[np.float32] | None = None,  # NaN where none
    priors: NDArray[np.float64] | None = None,
    costs: NDArray[np.float64] | None = None,
    *,
    noise: float = 0.0,
    margin_noise: float = 0.0,
    budget: float = 15,
    move_cost: float = 0.02,
) -> Problem:
    """The other oracle's margin is ours plus normal `margin_noise`; then any answer flips with `noise`."""
    items, questions = answers.shape
    likelihood = np.empty((items, questions, 2), np.float32)
    known = np.count_nonzero(answers >= 0, axis=0)
    model = MarginModel(answers, margins) if known.min() < items else None
    trust = (1 - 2 * LEAST_CHANCE) * known / (known + EVEN_CELLS)
    for rows in row_blocks(items, questions):
        yes = answers[rows].astype(np.float64)
        if model is not None:
            yes = np.where(yes < 0, 0.5 + trust * (model.chances(rows) - 0.5), yes)
        if margins is not None and margin_noise > 0:
            yes = _blur_by_margin(yes, answers[rows], margins[rows], margin_noise)
        if probabilities is not None:
            yes = np.where(np.isnan(probabilities[rows]), yes, probabilities[rows])
        likelihood[rows, :, 0] = noise + (1 - 2 * noise) * (1 - yes)
        likelihood[rows, :, 1] = noise + (1 - 2 * noise) * yes
    prior = np.ones(items) if priors is None else priors
    return Problem(likelihood, prior, np.ones(questions) if costs is None else costs, 1.0, budget, move_cost)


def _blur_by_margin(
    yes: NDArray[np.float64], answers: NDArray[np.int8], margins: NDArray[np.float32], margin_noise: float
) -> NDArray[np.float64]:
    """A margin whose sign contradicts its answer counts as 0: the cell could go either way."""
    support = np.where(answers == 1, margins, -margins).astype(np.float64)
    deviations = np.linspace(0, 5, 1001)  # beyond 5 a flip is taken never to happen
    tail = [math.erfc(each / math.sqrt(2)) / 2 for each in deviations]
    flip = np.interp(support / margin_noise, deviations, tail, right=0.0)
    return np.where((answers < 0) | np.isnan(margins), yes, np.abs(yes - flip))
