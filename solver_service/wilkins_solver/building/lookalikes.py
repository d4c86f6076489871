"""The groups of items that a table cannot tell apart."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import NO, UNKNOWN, YES, Table

MAX_ITEMS_COMPARED_IN_PAIRS = 50_000
GRADE_STEPS = 10_000
NO_GRADE = -1


def lookalike_items(table: Table, *, overlapping: bool = False) -> list[list[int]]:
    """The rows of each group. An item with blanks may fit several, and joins the first.

    That can leave another item alone though nothing tells the two apart, unless groups may be `overlapping`.
    Such groups are those of a numbered key, where a graded cell fits either answer, as a blank does.
    """
    grades, everything = grades_of(table), range(len(table.items))
    if overlapping:
        grades[(grades > 0) & (grades < GRADE_STEPS)] = NO_GRADE
    is_plain = ~((grades > 0) & (grades < GRADE_STEPS)).any(axis=0)
    if not (grades[:, is_plain] == NO_GRADE).any() or len(everything) > MAX_ITEMS_COMPARED_IN_PAIRS:
        groups = list(group_equal(grades, everything).values())
    else:
        groups = [
            [rows[member] for member in group]
            for rows in group_equal(grades[:, ~is_plain], everything).values()
            for group in _group_uncontradicted(grades[rows][:, is_plain], overlapping)
        ]
    return [group for group in groups if len(group) > 1]


def grades_of(table: Table) -> NDArray[np.int16]:
    """[item, question]: the chance of yes in whole steps, so that 0.1 is the exact opposite of 0.9."""
    grades = np.where(table.answers == UNKNOWN, np.int16(NO_GRADE), table.answers * np.int16(GRADE_STEPS))
    if table.probabilities is not None:
        graded = ~np.isnan(table.probabilities)
        grades[graded] = np.rint(table.probabilities[graded] * GRADE_STEPS)
    return grades


def fingerprint(grades: NDArray[np.int16]) -> bytes:
    return hashlib.sha256(grades.tobytes()).digest()


def group_equal(lines: NDArray[np.int16], indices: Iterable[int]) -> dict[bytes, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[fingerprint(lines[index])].append(index)
    return groups


def _group_uncontradicted(grades: NDArray[np.int16], overlapping: bool) -> Iterator[list[int]]:
    """Groups in which no item says yes where another says no."""
    says_yes, says_no = grades == YES * GRADE_STEPS, grades == NO
    telling = np.argsort(-says_yes.sum(axis=0) * says_no.sum(axis=0), kind="stable")
    yes, no = (_as_words(says[:, telling]) for says in (says_yes, says_no))

    def gather(fitting: NDArray[np.intp]) -> list[int]:
        group = []
        while len(fitting):
            member, fitting = int(fitting[0]), fitting[1:]
            group.append(member)
            for word in np.flatnonzero(yes[:, member] | no[:, member]):
                clashes = (yes[word, fitting] & no[word, member]) | (no[word, fitting] & yes[word, member])
                if not len(fitting := fitting[clashes == 0]):
                    break
        return group

    free = np.ones(len(grades), np.bool_)
    for first in range(len(grades)):
        if free[first]:
            group = gather(np.flatnonzero(free))
            if overlapping and len(group) == 1:
                group = sorted(gather(np.append(first, np.flatnonzero(~free))))
            free[group] = False
            yield group


def _as_words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[word, item]: 64 questions to a word."""
    packed = np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1)
    return np.ascontiguousarray(packed).view(np.uint64).T.copy()
