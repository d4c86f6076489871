"""What holds a table back: items that look alike, questions that add nothing, and the score that is left."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import Rules
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.building.lookalikes import fingerprint, group_equal, lookalike_groups
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.solver import check_noise

GRADE_STEPS = 10_000
NO_GRADE = -1

_ONE_WORD = re.compile(r"[0-9A-Za-zÀ-ž_.-]+")
_PLACEHOLDER = re.compile(r"column \d+|\w?|[A-Za-z]*\d+|\w+_\w+|[A-Z]?[a-z]+[A-Z]\w*", re.ASCII)


@dataclass(frozen=True)
class TableCheck:
    items: int
    questions: int
    known_cells: int
    indistinguishable_items: list[list[str]]  # groups that can give the same answer to every question
    useless_questions: list[str]  # every known answer is the same
    duplicate_questions: list[list[str]]  # groups with the same answers
    opposite_questions: list[list[str]]  # pairs: the first is yes exactly where the second is no
    best_score: float  # no solver's mean score on this table is higher
    best_score_if_distinct: float  # the same, if some question told any two items apart
    coded_columns: list[str]  # choices whose options are bare letters or numbers
    bare_headings: list[str]  # what would be put to a person as it stands, though it is no question


def check_table(table: Table, rules: Rules, noise: float = 0.0) -> TableCheck:
    check_noise(noise, 0)
    grades = _grades(table)
    lowest = np.where(grades == NO_GRADE, np.int16(GRADE_STEPS), grades).min(axis=0)
    useful = grades.max(axis=0) > lowest
    columns = np.ascontiguousarray(grades.T)
    alike = group_equal(columns, np.flatnonzero(useful).tolist())
    opposites = [
        [group[0], other[0]]
        for group in alike.values()
        if (other := alike.get(fingerprint(_opposite(columns[group[0]])))) and group[0] < other[0]
    ]
    problem = yes_no_problem(
        table.answers,
        probabilities=table.probabilities,
        priors=table.priors,
        costs=table.costs,
        noise=noise,
        budget=rules.budget,
        move_cost=rules.move_cost,
    )
    return TableCheck(
        *table.shape,
        table.known_cells,
        _named(lookalike_groups(table), table.items),
        [table.questions[column] for column in np.flatnonzero(~useful)],
        _named(alike.values(), table.questions),
        _named(opposites, table.questions),
        score_ceiling(problem),
        score_ceiling(problem, identical_rows=False),
        coded_columns(table),
        bare_headings(table),
    )


def coded_columns(table: Table) -> list[str]:
    return [trait.heading for trait in table.traits if isinstance(trait, Choice) and trait.is_coded]


def bare_headings(table: Table) -> list[str]:
    """One word will do over a choice's options, as "colour" does, but not as a yes/no question."""
    grouped = {text for trait in table.traits for text in trait.questions}
    alone = [text for text in table.questions if text not in grouped]
    words = [text for text in alone if _ONE_WORD.fullmatch(text) or _PLACEHOLDER.fullmatch(text)]
    return words + [trait.text for trait in table.traits if _PLACEHOLDER.fullmatch(trait.text)]


def _grades(table: Table) -> NDArray[np.int16]:
    """[item, question]: the chance of yes in whole steps, so that 0.1 is the exact opposite of 0.9."""
    grades = np.where(table.answers == UNKNOWN, np.int16(NO_GRADE), table.answers * np.int16(GRADE_STEPS))
    if table.probabilities is not None:
        graded = ~np.isnan(table.probabilities)
        grades[graded] = np.rint(table.probabilities[graded] * GRADE_STEPS)
    return grades


def _opposite(grades: NDArray[np.int16]) -> NDArray[np.int16]:
    return np.where(grades == NO_GRADE, grades, GRADE_STEPS - grades)


def _named(groups: Iterable[list[int]], names: list[str]) -> list[list[str]]:
    return [[names[index] for index in group] for group in groups if len(group) > 1]
