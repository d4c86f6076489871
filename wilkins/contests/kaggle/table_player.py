"""The planner over a table, in a game where each round has one question and one free guess."""

import string
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wilkins.contests.kaggle.game import View, keyword_key
from wilkins_shared.tables.table import UNKNOWN, YES, Table
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.belief import belief_after, leading_items
from wilkins_solver.planning.greedy import most_telling
from wilkins_solver.planning.problem import Move, Problem, Step

PARTNER_NOISE = 0.1  # the chance that a partner disagrees with a cell
SPELLING_SLIP = 0.01  # the same for a question on spelling, if the partner has rules for those
SPELLERS = 0.4  # the share of partners taken to have such rules
# A model's answers on spelling ignore the word, and mostly lean one way: its chance of yes, and its share.
NON_SPELLERS = {0.05: 0.3, 0.5: 0.15, 0.95: 0.15}
REFUTED = 0.8  # once wrong guesses hold this much of the belief, the keyword is probably not in the table


class TablePlayer:
    """Items that the table cannot tell apart are split by their spelling.

    Each item is a hypothesis for each kind of partner, so the planner learns during the game
    whether such questions are worth asking.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        spelling = _spelling_columns([item.lower() for item in table.items])
        self._spelling = np.array(list(spelling.values())).T
        self.questions = [*table.questions, *spelling]
        self._columns = {question: column for column, question in enumerate(self.questions)}
        self._rows = {keyword_key(item): row for row, item in enumerate(table.items)}

    @cached_property
    def problem(self) -> Problem:
        table = self.table
        meaning = yes_no_problem(table.answers, None, table.probabilities, table.priors, noise=PARTNER_NOISE)
        exact = yes_no_problem(self._spelling.astype(np.int8), noise=SPELLING_SLIP).dense
        blind = [np.full_like(exact, (1 - yes, yes)) for yes in NON_SPELLERS]
        partners = [np.hstack([meaning.dense, spelling]) for spelling in (exact, *blind)]
        return Problem(
            likelihood=np.vstack(partners),
            prior=np.outer([SPELLERS, *NON_SPELLERS.values()], meaning.prior).ravel(),
            question_costs=np.ones(len(self.questions)),
            owners=np.tile(np.arange(len(table.items)), len(partners)),
        )

    def ask(self, view: View) -> str | None:
        asked = self._asked(view)
        belief = belief_after(self.problem, asked + self._guessed(view))
        askable = ~np.isin(np.arange(len(self.questions)), [step.move.index for step in asked])
        question = most_telling(self.problem, belief, askable)[0] if belief.any() else None
        return None if question is None else self.questions[question]

    def guess(self, view: View) -> str | None:
        belief = belief_after(self.problem, self._asked(view) + self._guessed(view))
        leaders = leading_items(self.problem, belief, limit=len(view.guesses) + 1)
        names = (self.table.items[item] for item, _ in leaders)
        return next((name for name in names if not view.has_guessed(name)), None)

    def is_refuted(self, view: View) -> bool:
        """Whether the items that fit the answers have mostly been guessed already."""
        chances = self.problem.by_item(belief_after(self.problem, self._asked(view)))
        return bool(chances[list({step.move.index for step in self._guessed(view)})].sum() > REFUTED)

    def answer(self, keyword: str, question: str) -> bool | None:
        """The table's own cell, if it has one."""
        row, column = self._rows.get(keyword_key(keyword)), self.table.question_pool.find(question)
        if row is None or column is None or self.table.answers[row, column] == UNKNOWN:
            return None
        return bool(self.table.answers[row, column] == YES)

    def _asked(self, view: View) -> list[Step]:
        known = [(self._columns[text], yes) for text, yes in view.replies if text in self._columns]
        return [Step(Move("ask", column), int(yes)) for column, yes in known]

    def _guessed(self, view: View) -> list[Step]:
        keys = map(keyword_key, view.guesses)
        return [Step(Move("guess", self._rows[key]), 0) for key in keys if key in self._rows]


def _spelling_columns(names: list[str]) -> dict[str, NDArray[np.bool_]]:
    initials = np.array([name[0] for name in names])
    columns = {"Does the keyword have more than one word?": np.array([" " in name for name in names])}
    for letter in string.ascii_lowercase:
        columns[f'Does the keyword contain the letter "{letter}"?'] = np.array([letter in n for n in names])
    for letter in string.ascii_lowercase[1:-1]:
        question = f'Does the keyword start with a letter from "a" to "{letter}"?'
        columns[question] = (initials >= "a") & (initials <= letter)
    return columns
