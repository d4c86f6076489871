"""Why this move, why not that item, and which answers look wrong. It reads only what has been said."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from wilkins_shared.tables.table import UNKNOWN
from wilkins_solver.answerers.person import ANSWERS
from wilkins_solver.games.advice import Adviser, named
from wilkins_solver.games.loop import move_named
from wilkins_solver.games.transcript import Session
from wilkins_solver.games.wire import AnyReply, Candidate, Proposal
from wilkins_solver.planning.belief import leading_items
from wilkins_solver.planning.explanation import Reasons

FIELD_SHOWN = 35
SIDE_SHOWN = 3
TRACE = 1e-9  # all that is left of an item that an exact answer contradicts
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
    book, steps = adviser.position(session.header.setup, session.said)
    table, reasons = book.table, Reasons(book.problem, steps, book.table.answers == UNKNOWN)
    latest = {move_named(table, kind, text): (text, reply) for kind, text, reply in session.said}
    said = [latest[step.move] for step in steps]

    def split(move: Proposal) -> Split:
        yes, _, *sides = reasons.effect(move_named(table, move.kind, move.text), SIDE_SHOWN)
        return Split(yes, *(named(table, [each for each in side if each[1] > TRACE]) for side in sides))

    def standing(row: int) -> Standing:
        against = [
            Clash(*said[position], ANSWERS[round(expected * (len(ANSWERS) - 1))])
            for position, _, expected in reasons.against(row)
            if steps[position].move.kind == "ask"
        ]
        guessed = ("guess", table.items[row], "wrong") in session.said
        return Standing(table.items[row], float(reasons.chances[row]), reasons.rank(row), guessed, against)

    return Explanation(
        session.turn,
        named(table, leading_items(book.problem, reasons.belief, FIELD_SHOWN)),
        split(session.advice.move) if session.advice.move else None,
        [Doubt(*said[position], chance) for position, chance in reasons.doubts(DOUBT_SHOWN)],
        None if item is None else standing(table.item_pool.index(item)),
    )
