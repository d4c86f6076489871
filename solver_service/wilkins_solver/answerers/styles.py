"""The five answers, and how likely each is for a cell of the table. People differ, so there are styles."""

from collections.abc import Sequence
from math import erfc, sqrt
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.planning.problem import Chances, row_blocks

Graded = Literal["no", "probably not", "don't know", "probably", "yes"]
ANSWERS: tuple[Graded, ...] = get_args(Graded)  # by outcome
DONT_KNOW = "don't know"
GRADES = np.linspace(0, 1, len(ANSWERS))  # the chance of yes that each stands for
DEFAULT_SLIP = 0.05
LEAST_SLIP = 0.01

STEPS = 100  # a cell's level is its chance of yes in hundredths; above that come the unknown cells
LEVEL_CHANCES = np.tile(np.linspace(0, 1, STEPS + 1), 2)


class Style(NamedTuple):
    share: float  # of players
    spread: float | None  # of their opinion around the cell; None tosses a coin weighted by it
    hedges: bool  # they use all five answers
    shrugs: float = 0.0  # the chance of "don't know" whatever the cell says


STYLES = (
    Style(0.15, 0.05, hedges=True),
    Style(0.15, 0.18, hedges=True),
    Style(0.2, 0.28, hedges=True, shrugs=0.1),
    Style(0.15, 0.10, hedges=False),
    Style(0.35, None, hedges=False),
)
# Of those who go by their own opinion of a cell, which is a chance already.
OWN_STYLES = (Style(0.6, None, hedges=False), Style(0.4, 0.28, hedges=True, shrugs=0.05))
RARE_HEDGE = 0.01  # from someone who keeps to yes and no


def cell_levels(table: Table) -> NDArray[np.uint8]:
    """[item, question]: a byte a cell, where five chances for each style would take eighty."""
    levels = np.empty(table.shape, np.uint8)
    yes, known = np.count_nonzero(table.answers == 1, 0), np.count_nonzero(table.answers != UNKNOWN, 0)
    unknown = STEPS + 1 + np.rint(STEPS * (yes + 1) / (known + 2))
    for rows in row_blocks(*table.shape):
        block = np.where(table.answers[rows] == UNKNOWN, unknown, STEPS * table.answers[rows])
        if table.probabilities is not None:
            graded = table.probabilities[rows]
            block = np.where(np.isnan(graded), block, np.rint(STEPS * graded))
        levels[rows] = block
    return levels


def answer_chances(slip: float, styles: Sequence[Style] = STYLES) -> Chances:
    """[style, level, answer]. A slip is any other answer of those that the player uses."""
    return np.stack([_style_chances(style, max(slip, LEAST_SLIP)) for style in styles]).astype(np.float32)


def _style_chances(style: Style, slip: float) -> NDArray[np.float64]:
    known = _meant(style)
    if not style.hedges:
        known = (1 - RARE_HEDGE) * ((1 - slip) * known + slip * known[:, ::-1])
        known += RARE_HEDGE * _meant(STYLES[1])
    else:
        known = (1 - slip) * known + slip * (1 - known) / (len(ANSWERS) - 1)
    known = (1 - style.shrugs) * known + style.shrugs * (GRADES == 0.5)
    # An unknown cell is a yes as often as its column is, and now and then something in between.
    leaning = LEVEL_CHANCES[: STEPS + 1, None]
    unknown = 0.8 * (leaning * known[-1] + (1 - leaning) * known[0]) + 0.2 * known.mean(0)
    return np.concatenate([known, unknown])


def _meant(style: Style) -> NDArray[np.float64]:
    """[level, answer], for the known cells and before any slip."""
    chances = LEVEL_CHANCES[: STEPS + 1, None]
    borders = (GRADES[1:] + GRADES[:-1]) / 2 if style.hedges else np.full(len(ANSWERS) - 1, 0.5)
    if style.spread is None:
        above = np.repeat(chances, len(borders), 1)
    else:
        above = np.vectorize(erfc)((borders - chances) / (style.spread * sqrt(2))) / 2
    return -np.diff(above, prepend=1.0, append=0.0)
