"""Why this move, why not that item, and which answers look wrong. It reads only what has been said."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import ANSWERS, GRADES, LEVEL_CHANCES, STEPS
from wilkins_solver.games.advice import Adviser, leading
from wilkins_solver.games.transcript import Session
from wilkins_solver.games.wire import AnyReply, Candidate

FIELD_SHOWN = 35
SIDE_SHOWN = 3
CLASH = 0.55  # between an answer and a cell: "no" clashes with "probably", and "don't know" with nothing
DOUBT_SHOWN = 0.6


@dataclass(frozen=True)
class Split:
    """How the move divides the candidates. For a guess, yes means correct."""

    chance_of_yes: float
    if_yes: tuple[Candidate, ...]
    if_no: tuple[Candidate, ...]


@dataclass(frozen=True)
class Doubt:
    question: str
    reply: AnyReply
    chance: Annotated[float, Field(description="That the table says otherwise of the true item.")]


@dataclass(frozen=True)
class Clash:
    question: str
    reply: AnyReply
    expected: AnyReply


@dataclass(frozen=True)
class Standing:
    item: str
    probability: float
    rank: int
    guessed: Annotated[bool, Field(description="A wrong guess has ruled it out.")]
    against: list[Clash]


@dataclass(frozen=True)
class Explanation:
    turn: int
    candidates: tuple[Candidate, ...]
    split: Split | None
    doubts: list[Doubt]
    standing: Annotated[Standing | None, Field(description="Of the item that was asked about.")]


def explain(adviser: Adviser, session: Session, item: str | None = None) -> Explanation:
    setup = session.header.setup
    table = adviser.table(setup)
    chances, levels = adviser.chances(setup, session.said), adviser.people(table, setup.slip).levels
    replies = {text: reply for kind, text, reply in session.said if kind == "ask"}
    cells = levels[:, [table.question_pool.index(question) for question in replies]]  # [item, answer]
    grades = GRADES[[ANSWERS.index(reply) for reply in replies.values()]]
    clashes = (abs(LEVEL_CHANCES[cells] - grades) > CLASH) & (cells <= STEPS)
    doubts = [
        Doubt(*said, float(doubt)) for said, doubt in zip(replies.items(), chances @ clashes, strict=True)
    ]

    def standing(row: int) -> Standing:
        expected = np.rint(LEVEL_CHANCES[cells[row]] * (len(ANSWERS) - 1)).astype(int)
        against = [
            Clash(*said, ANSWERS[expected[number]])
            for number, said in enumerate(replies.items())
            if clashes[row, number]
        ]
        rank = 1 + int((chances > chances[row] * (1 + 1e-9)).sum())
        guessed = ("guess", table.items[row], "wrong") in session.said
        return Standing(table.items[row], float(chances[row]), rank, guessed, against)

    return Explanation(
        session.turn,
        leading(table, chances, FIELD_SHOWN),
        _split(table, levels, chances, session),
        [doubt for doubt in doubts if doubt.chance > DOUBT_SHOWN],
        None if item is None else standing(table.item_pool.index(item)),
    )


def _split(
    table: Table, levels: NDArray[np.uint8], chances: NDArray[np.float64], session: Session
) -> Split | None:
    if (move := session.advice.move) is None:
        return None
    if move.kind == "ask":
        yes = LEVEL_CHANCES[levels[:, table.question_pool.index(move.text)]]
    else:
        yes = (np.arange(len(chances)) == table.item_pool.index(move.text)).astype(np.float64)
    sides = [side / (side.sum() or 1) for side in (chances * yes, chances * (1 - yes))]
    return Split(min(1.0, float(chances @ yes)), *(leading(table, side, SIDE_SHOWN) for side in sides))
