"""The answerer who is a person: with a style, a mind of their own, and perhaps an unlisted item."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.second_opinion import SAMPLED_ITEMS, SecondOpinion
from wilkins_solver.answerers.styles import (
    ANSWERS,
    LEAST_SLIP,
    LEVEL_CHANCES,
    OWN_STYLES,
    STEPS,
    STYLES,
    answer_chances,
    cell_levels,
)
from wilkins_solver.planning.problem import NO_ITEM, TINY, Chances, Problem, Tactics, row_blocks

STRANGER_PRIOR = 0.05  # that the player's item is not in the table
STRANGER_DRIFT = 0.3  # a stranger resembles some item, but this share of its cells could be any item's
TACTICS = Tactics(guess_at=0.4, closing_moves=10, volume_power=1, most_misses=2)
OWN_MINDS = 0.7  # the share of players who answer from their own idea of an item, not the table's
ECHOES = (2.5, 4.5)  # over this range, that share rises from 0
PERSON_BUDGET = 20  # unless the operator has chosen a budget
PATIENCE = 0.002  # the chance of success that a person would give up to save a move


def person_problem(table: Table, slip: float, budget: int = PERSON_BUDGET) -> Problem:
    """A hypothesis is an item, or a stranger that resembles it, with a style. Outcomes follow `ANSWERS`."""
    items, questions = table.shape
    prior = np.full(items, 1 / items) if table.priors is None else table.priors / table.priors.sum()
    levels = cell_levels(table)
    readings, shares = [Reading(levels, answer_chances(slip))], [style.share for style in STYLES]
    own_levels, own_share = _own_minds(table, levels)
    if own_share:
        readings.append(Reading(own_levels, answer_chances(LEAST_SLIP, OWN_STYLES)))
        shares = [(1 - own_share) * each for each in shares] + [
            own_share * style.share for style in OWN_STYLES
        ]
    return Problem(
        PersonLikelihood(readings, prior.astype(np.float32)),
        np.outer(np.outer([1 - STRANGER_PRIOR, STRANGER_PRIOR], shares), prior).ravel(),
        np.ones(questions) if table.costs is None else table.costs,
        budget=budget,
        move_cost=PATIENCE,
        owners=np.append(np.tile(np.arange(items), len(shares)), np.full(items * len(shares), NO_ITEM)),
        tactics=TACTICS,
    )


def _own_minds(table: Table, levels: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], float]:
    """The cells as a player with a mind of their own sees them, and the share of such players.

    It is 0 for a key whose questions hardly repeat each other: nothing there can overrule a cell.
    """
    grouped = {question for trait in table.traits for question in trait.questions}
    plain = np.array([question not in grouped for question in table.questions])
    if not plain.any():
        return levels, 0
    chances = LEVEL_CHANCES.astype(np.float32)
    sample = chances[levels[:: -(-len(levels) // SAMPLED_ITEMS), plain]]
    opinion = SecondOpinion(sample)
    # Its constants suit a sheet that is wider than it is long. On a longer one it blurs the cells too much.
    most = OWN_MINDS * min(1, sample.shape[1] / len(sample)) ** 2
    if not (share := float(np.interp(opinion.echoes, ECHOES, (0, most)))):
        return levels, 0
    own = levels.copy()
    for rows in row_blocks(*levels.shape):
        own[rows, plain] = np.rint(STEPS * opinion.chances_of_yes(chances[levels[rows, plain]]))
    return own, share


class Reading(NamedTuple):
    """One view of the table, and the styles of those who answer from it."""

    levels: NDArray[np.uint8]  # [item, question]
    answers: Chances  # [style, level, answer]


class PersonLikelihood:
    """Hypotheses run [listed or stranger, style, item]."""

    def __init__(self, readings: list[Reading], prior: Chances) -> None:
        self.readings, self._prior = readings, prior
        self._ends = np.cumsum([len(reading.answers) for reading in readings])  # of each one's styles
        self.shape = 2 * int(self._ends[-1]) * len(prior), readings[0].levels.shape[1], len(ANSWERS)

    def column(self, question: int) -> Chances:
        listed = np.concatenate(  # [outcome, style, item]
            [answers.transpose(2, 0, 1).take(levels[:, question], 2) for levels, answers in self.readings], 1
        )
        strangers = listed + STRANGER_DRIFT * ((listed @ self._prior)[..., None] - listed)
        return np.concatenate([listed, strangers], 1).reshape(len(ANSWERS), -1)

    def item_rows(self, items: NDArray[np.intp], belief: NDArray[np.float64]) -> Chances:
        """Takes the style to be independent of the item, so that one mixture serves every row."""
        styles = belief.reshape(2, self._ends[-1], -1)[0].sum(1) + TINY
        parts = np.split((styles / styles.sum()).astype(np.float32), self._ends[:-1])
        mixed = (
            np.tensordot(part, answers, 1).take(levels[items], 0)
            for part, (levels, answers) in zip(parts, self.readings, strict=True)
        )
        return reduce(np.add, mixed)
