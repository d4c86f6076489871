"""Adds a table's choices and numbers to a yes/no problem, each as one more question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.person import STRANGER_DRIFT
from wilkins_solver.answerers.ranges import Ranges
from wilkins_solver.answerers.states import States
from wilkins_solver.planning.problem import NO_ITEM, Chances, Problem

WEIGHED_OPTIONS = 12  # all are offered, but the planner weighs any more in this many groups

Options = dict[int, tuple[str, ...]]  # by question


class Choices:
    """Questions are numbered as in `Table.askable_pool`."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.traits = {
            question: States(table, trait) if isinstance(trait, Choice) else Ranges(trait)
            for question, trait in enumerate(table.traits, len(table.questions))
        }

    def problem(self, yes_no: Problem, slip: float, options: Options, replies: Mapping[int, str]) -> Problem:
        """A trait's outcomes are its `options`. Once answered, it has two: any other reply, and that one."""
        columns = []
        for question in self.traits:
            if question in replies:
                chance = self.chances(question, (replies[question],), slip)
                columns.append(np.hstack([1 - chance, chance]))
            elif len(options.get(question, ())) > 1:
                columns.append(fewer_outcomes(self.chances(question, options[question], slip)))
            else:
                columns.append(np.full((yes_no.items, 2), 0.5, np.float32))
        costs = [self._table.cost_of("ask", trait.text) for trait in self._table.traits]
        return replace(
            yes_no,
            likelihood=_WithTraits(yes_no, columns),
            question_costs=np.append(yes_no.question_costs, costs),
            outcome_counts=np.append(yes_no.outcomes_of, [column.shape[1] for column in columns]),
        )

    def chances(self, question: int, replies: tuple[str, ...], slip: float) -> Chances:
        """[item, reply]. A slip, or an item whose cell is unknown, gives the reply of any item."""
        meant = self.traits[question].likelihood(replies)
        is_known = ~np.isnan(meant[:, :1])
        usual = np.nansum(meant, axis=0) / max(is_known.sum(), 1) + 1e-9
        return np.minimum(np.where(is_known, (1 - slip) * meant + slip * usual, usual), 1).astype(np.float32)


def fewer_outcomes(chances: Chances) -> Chances:
    if chances.shape[1] > WEIGHED_OPTIONS:  # dealt out in turn, so that the groups stay even
        chances = np.stack([chances[:, at::WEIGHED_OPTIONS].sum(1) for at in range(WEIGHED_OPTIONS)], 1)
    return chances / np.maximum(chances.sum(1, keepdims=True), 1e-30)


@dataclass(frozen=True)
class _WithTraits:
    """The hypotheses of `yes_no` run through the items again and again, as those of a person do."""

    yes_no: Problem
    columns: list[Chances]  # [item, outcome], for each trait

    @property
    def shape(self) -> tuple[int, int, int]:
        widest = max(self.yes_no.outcomes, *(column.shape[1] for column in self.columns))
        return self.yes_no.hypotheses, self.yes_no.questions + len(self.columns), widest

    def column(self, question: int) -> Chances:
        if question < self.yes_no.questions:
            return self.yes_no.column(question)
        listed = self.columns[question - self.yes_no.questions].T
        chances = np.tile(listed, self.yes_no.hypotheses // self.yes_no.items)
        drift = np.float32(STRANGER_DRIFT) * (self.yes_no.item_of == NO_ITEM)
        return chances + drift * (listed.mean(1, keepdims=True) - chances)

    def item_rows(self, items: NDArray[np.intp], belief: NDArray[np.float64]) -> Chances:
        rows = np.zeros((len(items), *self.shape[1:]), np.float32)
        rows[:, : self.yes_no.questions, : self.yes_no.outcomes] = self.yes_no.item_rows(items, belief)
        for question, column in enumerate(self.columns, self.yes_no.questions):
            rows[:, question, : column.shape[1]] = column[items]
        return rows
