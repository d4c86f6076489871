"""The items that a table cannot tell apart: those that can give the same answer to every question.

An unknown cell allows any answer, and a chance between 0 and 1 allows both. So two items can each look like a
third and still differ from each other, and groups may overlap.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.planning.key import allowed_answers

MAX_ITEMS_COMPARED_IN_PAIRS = 50_000
MAX_WORK, WORK_PER_STEP = 4_000_000, 200  # of the search for every group, in items compared

Rows = NDArray[np.intp]
_Step = tuple[list[int], Rows, Rows]  # a group, the rows that may join it, and those already tried with it


def lookalike_groups(table: Table, ignore_below: float = 0.0) -> list[list[int]]:
    """The rows of every group that no item can be added to, or `covering_groups` if those are too many.

    An answer with a chance under `ignore_below` counts as impossible, unless it is the item's likeliest.
    """
    likeness, groups, work = _Likeness(table, ignore_below), [], 0
    for group, joining, tried in (step for part in likeness.parts for step in _search(likeness, part)):
        work += (WORK_PER_STEP + len(joining) + len(tried)) * (len(group) > 1)
        if work > MAX_WORK:
            return sorted(_cover(likeness))
        if not len(joining) and not len(tried):
            groups.append(likeness.with_twins(group))
    return sorted(group for group in groups if len(group) > 1)


def covering_groups(table: Table) -> list[list[int]]:
    """A few groups, which between them hold every item that has a look-alike."""
    return list(_cover(_Likeness(table, 0.0)))


class _Likeness:
    def __init__(self, table: Table, ignore_below: float) -> None:
        def possible(cells: NDArray[np.floating]) -> NDArray[np.bool_]:
            return allowed_answers(cells, ignore_below) > 0

        self._choices: list[NDArray[np.bool_]] = []  # [item, state]
        self._numbers: list[NDArray[np.float64]] = []  # [low, high or may lack it, item]
        sides, alone = [], np.ones(len(table.questions), np.bool_)
        for trait in table.traits:
            columns = list(map(table.question_pool.index, trait.questions))
            if not isinstance(trait, Choice):
                ends = np.where(np.isnan(trait.high), [[-np.inf], [np.inf]], [trait.low, trait.high])
                self._numbers.append(np.vstack([ends, table.may_lack(trait) | np.isnan(trait.high)]))
            elif len(columns) > 1:
                states = possible(table.chances((slice(None), columns)))
                is_only = states.sum(axis=1, keepdims=True) == 1
                sides.append((_words(states & is_only), _words(~states)))
                self._choices += [states] * (not is_only.all())
            else:
                continue
            alone[columns] = False
        for block in np.array_split(np.flatnonzero(alone), range(64, alone.sum(), 64)):
            yes = table.chances((slice(None), block))
            answers = possible(np.stack([yes, 1 - yes], axis=-1))
            sides.append((_words(~answers[..., 1]), _words(~answers[..., 0])))
        self._yes, self._no = (np.vstack(words) for words in zip(*sides, strict=True))  # [word, item]: sure

        cells = [self._yes.T, self._no.T, *(each.T for each in self._numbers)]
        lines = np.hstack([np.ascontiguousarray(each).view(np.uint8) for each in cells])
        self._twins = {rows[0]: rows for rows in group_equal(lines, range(len(lines))).values()}
        never_in_doubt = np.bitwise_and.reduce(self._yes | self._no, axis=1)
        self.parts = [  # no item looks like one of another part
            np.array(rows)
            for part in group_equal(self._yes.T & never_in_doubt, self._twins).values()
            for rows in ([part] if len(part) <= MAX_ITEMS_COMPARED_IN_PAIRS else [[row] for row in part])
        ]

    def alike(self, row: int, rows: Rows) -> Rows:
        """Those of `rows` that look like `row`."""
        yes, no = self._yes, self._no
        for word in np.flatnonzero(yes[:, row] | no[:, row]):
            if not len(rows):
                return rows
            rows = rows[(yes[word, rows] & no[word, row]) | (no[word, rows] & yes[word, row]) == 0]
        for low, high, may_lack in self._numbers:
            overlaps = (low[rows] <= high[row]) & (low[row] <= high[rows])
            rows = rows[overlaps | (may_lack[rows] * may_lack[row] > 0)]
        for states in self._choices:
            rows = rows[states[rows][:, states[row]].any(axis=1)]
        return rows

    def with_twins(self, rows: Iterable[int]) -> list[int]:
        """Items with the same cells are compared as one."""
        return sorted(twin for row in rows for twin in self._twins[row])


def _search(likeness: _Likeness, part: Rows) -> Iterator[_Step]:
    """The steps of Bron and Kerbosch's search for maximal cliques (1973), with a pivot."""

    def grown(group: list[int], joining: Rows, tried: Rows) -> Iterator[_Step]:
        later = likeness.alike(tried[0], joining) if len(tried) else likeness.alike(joining[0], joining[1:])
        order = np.concatenate([tried, np.setdiff1d(joining, later), later])
        for place in range(len(tried), len(order) - len(later)):
            row = int(order[place])
            yield [*group, row], likeness.alike(row, order[place + 1 :]), likeness.alike(row, order[:place])

    stack = [grown([], part, part[:0]) if len(part) > 1 else iter([(part.tolist(), part[:0], part[:0])])]
    while stack:
        if (step := next(stack[-1], None)) is None:
            stack.pop()
        else:
            yield step
            if len(step[1]):
                stack.append(grown(*step))


def _cover(likeness: _Likeness) -> Iterator[list[int]]:
    def gather(rows: Rows) -> list[int]:
        group = []
        while len(rows):
            group.append(int(rows[0]))
            rows = likeness.alike(rows[0], rows[1:])
        return group

    for part in likeness.parts:
        is_free = np.ones(len(part), np.bool_)
        for place, row in enumerate(part):
            if is_free[place]:
                group = gather(part[is_free])
                if len(likeness.with_twins(group)) == 1:
                    group = gather(np.append(row, part[~is_free]))
                is_free[np.searchsorted(part, group)] = False
                if len(rows := likeness.with_twins(group)) > 1:
                    yield rows


def fingerprint(line: NDArray[Any]) -> bytes:
    return hashlib.sha256(line.tobytes()).digest()


def group_equal(lines: NDArray[Any], indices: Iterable[int]) -> dict[bytes, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[fingerprint(lines[index])].append(index)
    return groups


def _words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[word, item]: 64 questions to a word."""
    packed = np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1)
    return np.ascontiguousarray(packed).view(np.uint64).T
