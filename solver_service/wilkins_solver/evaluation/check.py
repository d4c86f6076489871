"""What holds a table back: items that look alike, questions that add nothing, and the score that is left."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.table import NO, UNKNOWN, YES, Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.bounds import score_ceiling

MAX_ITEMS_COMPARED_IN_PAIRS = 50_000
GRADE_STEPS = 10_000
NO_GRADE = -1
_ONE_WORD = re.compile(r"[0-9A-Za-zÀ-ž_.-]+")
_PLACEHOLDER = re.compile(r"column \d+|\w?|[A-Za-z]*\d+|\w+_\w+|[A-Z]?[a-z]+[A-Z]\w*", re.ASCII)


@dataclass(frozen=True)
class TableCheck:
    items: int
    questions: int
    known_cells: int
    indistinguishable_items: list[list[str]]  # groups within which no question gives different answers
    useless_questions: list[str]  # every known answer is the same
    duplicate_questions: list[list[str]]  # groups with the same answers
    opposite_questions: list[list[str]]  # pairs: the first is yes exactly where the second is no
    best_score: float  # no solver's mean score on this table is higher
    best_score_if_distinct: float  # the same, if some question told any two items apart
    coded_columns: list[str]  # choices whose options are bare letters or numbers
    bare_headings: list[str]  # what would be put to a person as it stands, though it is no question


def check_table(table: Table, rules: Rules, noise: float = 0.0) -> TableCheck:
    if not 0 <= noise < 0.5:
        raise InvalidInput(f"The noise must be at least 0 and under 0.5, not {noise!r}.")
    grades = _grades(table)
    lowest = np.where(grades == NO_GRADE, np.int16(GRADE_STEPS), grades).min(axis=0)
    useful = grades.max(axis=0) > lowest
    columns = np.ascontiguousarray(grades.T)
    alike = _group_equal(columns, np.flatnonzero(useful).tolist())
    opposites = [
        [group[0], other[0]]
        for group in alike.values()
        if (other := alike.get(_fingerprint(_opposite(columns[group[0]])))) and group[0] < other[0]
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
        _named(_lookalike_items(table, grades), table.items),
        [table.questions[column] for column in np.flatnonzero(~useful)],
        _named(alike.values(), table.questions),
        _named(opposites, table.questions),
        score_ceiling(problem),
        score_ceiling(problem, identical_rows=False),
        [trait.heading for trait in table.traits if isinstance(trait, Choice) and trait.is_coded],
        _bare_headings(table),
    )


def _bare_headings(table: Table) -> list[str]:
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


def _fingerprint(grades: NDArray[np.int16]) -> bytes:
    return hashlib.sha256(grades.tobytes()).digest()


def _group_equal(lines: NDArray[np.int16], indices: Iterable[int]) -> dict[bytes, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[_fingerprint(lines[index])].append(index)
    return groups


def _named(groups: Iterable[list[int]], names: list[str]) -> list[list[str]]:
    return [[names[index] for index in group] for group in groups if len(group) > 1]


def _lookalike_items(table: Table, grades: NDArray[np.int16]) -> Iterable[list[int]]:
    has_gaps = table.known_cells < table.answers.size
    if has_gaps and table.probabilities is None and len(table.items) <= MAX_ITEMS_COMPARED_IN_PAIRS:
        return _group_uncontradicted(table.answers)
    return _group_equal(grades, range(len(grades))).values()


def _group_uncontradicted(answers: NDArray[np.int8]) -> Iterable[list[int]]:
    """Groups in which no item says yes where another says no. An item joins the first that it fits."""
    says_yes, says_no = answers == YES, answers == NO
    telling = np.argsort(-says_yes.sum(axis=0) * says_no.sum(axis=0), kind="stable")
    yes, no = (_as_words(says[:, telling]) for says in (says_yes, says_no))
    free = np.ones(len(answers), np.bool_)
    for first in range(len(answers)):
        group, fitting = [], np.flatnonzero(free) if free[first] else np.arange(0)
        while len(fitting):
            member, fitting = int(fitting[0]), fitting[1:]
            group.append(member)
            for word in np.flatnonzero(yes[:, member] | no[:, member]):
                clashes = (yes[word, fitting] & no[word, member]) | (no[word, fitting] & yes[word, member])
                if not len(fitting := fitting[clashes == 0]):
                    break
        free[group] = False
        yield group


def _as_words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[word, item]: 64 questions to a word."""
    packed = np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1)
    return np.ascontiguousarray(packed).view(np.uint64).T.copy()
