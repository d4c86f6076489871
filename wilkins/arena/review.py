"""What each move was worth. The judge is deterministic, so its answers say exactly which things are left."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wilkins.players.model import Clue
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import NotInPool, PromptRefused, UnknownCell
from wilkins_shared.guesses import is_same_thing
from wilkins_shared.tables.names import name_key
from wilkins_solver.building.refusals import NO_ANSWER, despite_refusals
from wilkins_solver.building.suggesting.replies import question_key
from wilkins_solver.evaluation.games import Progress
from wilkins_solver.planning.problem import entropy_bits

YARDSTICKS = 24  # the most useful questions, which the judge answers for the whole list
CELLS_AT_ONCE = 256
UNASKED, NO, YES, NEITHER = -1, 0, 1, 2

Rows = tuple[int, ...]


@dataclass(frozen=True)
class Worth:
    left: int  # things that fit the game so far, this reply included
    bits: float  # that the reply gave about the list
    expected_bits: float  # before the reply was known
    best_question: str | None  # of those that the judge has answered for all the things then left
    best_bits: float  # expected of that question
    flags: list[str]


def review(
    games: Sequence[tuple[str, Sequence[Clue]]],
    things: list[str],
    judge: OracleClient,
    on_progress: Progress,
) -> list[list[Worth]]:
    """Each game is its hidden thing and its turns. A question is judged only for the things then left."""
    answers = _Answers(things, games, judge)
    hidden = [things.index(thing) for thing, _ in games]
    paths = [[tuple(range(len(things)))] for _ in games]  # the things left before each move, and at the end
    longest = max(len(turns) for _, turns in games)
    for at in range(longest):
        on_progress(at, longest + 1)
        going = [(game, turns[at]) for game, (_, turns) in enumerate(games) if at < len(turns)]
        answers.fetch((paths[game][-1], turn.text) for game, turn in going if turn.kind == "ask")
        for game, turn in going:
            rows = np.array(paths[game][-1])
            fits = (answers.replies(turn)[rows] == YES) == (turn.reply in ("yes", "correct"))
            fits |= rows == hidden[game]  # even if the judge's store was replaced since
            paths[game].append(tuple(rows[fits].tolist()))

    told: dict[str, float] = defaultdict(float)
    for (_, turns), path in zip(games, paths, strict=True):
        for turn, left in zip(turns, path, strict=False):
            if turn.kind == "ask":
                told[name_key(turn.text)] += answers.expected_bits(turn, left)
    answers.fetch((paths[0][0], text) for text in sorted(told, key=lambda text: -told[text])[:YARDSTICKS])
    on_progress(longest + 1, longest + 1)

    best = cache(answers.best_question)
    return [
        [
            Worth(
                len(path[at + 1]),
                math.log2(len(path[at]) / len(path[at + 1])),
                answers.expected_bits(turn, path[at]),
                *best(path[at]),
                _flags(turn, turns[:at], answers.replies(turn), path[at], row),
            )
            for at, turn in enumerate(turns)
        ]
        for (_, turns), path, row in zip(games, paths, hidden, strict=True)
    ]


class _Answers:
    """The judge's answers to the questions of the games, as far as they are needed."""

    def __init__(
        self, things: list[str], games: Sequence[tuple[str, Sequence[Clue]]], judge: OracleClient
    ) -> None:
        asked = {name_key(turn.text): turn.text for _, turns in games for turn in turns if turn.kind == "ask"}
        self._things, self._questions, self._judge = things, list(asked.values()), judge
        self._columns = {key: column for column, key in enumerate(asked)}
        self._cells = np.full((len(things), len(asked)), UNASKED, np.int8)
        self._named = cache(lambda guess: np.array([is_same_thing(guess, each) for each in things], np.int8))

    def fetch(self, wanted: Iterable[tuple[Rows, str]]) -> None:
        places = {(row, self._columns[name_key(text)]) for rows, text in set(wanted) for row in rows}
        missing = sorted(place for place in places if self._cells[place] == UNASKED)
        for start in range(0, len(missing), CELLS_AT_ONCE):
            part = missing[start : start + CELLS_AT_ONCE]
            cells = [(self._things[row], self._questions[column]) for row, column in part]
            for place, verdict in zip(part, despite_refusals(self._ask, cells, NO_ANSWER), strict=True):
                self._cells[place] = verdict.yes if verdict.parsed else NEITHER

    def replies(self, turn: Clue) -> NDArray[np.int8]:
        """[thing]: what the move would have got."""
        if turn.kind == "ask":
            return self._cells[:, self._columns[name_key(turn.text)]]
        return self._named(turn.text) if turn.kind == "guess" else np.zeros(len(self._things), np.int8)

    def expected_bits(self, turn: Clue, left: Rows) -> float:
        return float(_bits(self.replies(turn)[list(left)]))

    def best_question(self, left: Rows) -> tuple[str | None, float]:
        columns = np.flatnonzero(self._cells[left[0]] != UNASKED)
        cells = self._cells[np.ix_(np.array(left), columns)]
        bits = _bits(cells) * (cells != UNASKED).all(axis=0)
        return (self._questions[columns[bits.argmax()]], float(bits.max())) if bits.any() else (None, 0.0)

    def _ask(self, cells: Sequence[Cell]) -> list[Verdict]:
        try:
            return self._judge.answer(cells, any_subject=True)
        except (UnknownCell, NotInPool) as blank:  # of a recorded table
            raise PromptRefused(blank.message) from blank


def _bits(cells: NDArray[np.int8]) -> NDArray[np.floating]:
    """Of how the things, along the first axis, divide. A reply of neither is the no that a game gives."""
    yes = (cells == YES).mean(axis=0)
    return np.abs(entropy_bits(np.stack([yes, 1 - yes], axis=-1)))


def _flags(
    turn: Clue, earlier: Sequence[Clue], replies: NDArray[np.int8], left: Rows, hidden: int
) -> list[str]:
    if turn.kind == "pass":
        return ["no move"]
    texts = [each.text for each in earlier if each.kind == turn.kind]
    if turn.kind == "ask":
        holds = {
            "repeated": question_key(turn.text) in map(question_key, texts),
            "unanswered": replies[hidden] == NEITHER,
        }
    else:
        is_repeated = any(is_same_thing(turn.text, text) for text in texts)
        holds = {
            "repeated": is_repeated,
            "ruled out": not is_repeated and replies.any() and not replies[list(left)].any(),
            "not on the list": not replies.any(),
        }
    return [flag for flag, is_so in holds.items() if is_so]
