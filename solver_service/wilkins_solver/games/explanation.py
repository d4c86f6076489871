"""Why this move, why not that item, and which answers look wrong. It reads only what has been said."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from wilkins_shared.tables.table import UNKNOWN
from wilkins_solver.answerers.styles import ANSWERS, GRADES
from wilkins_solver.games.advice import Adviser, named
from wilkins_solver.games.hidden import table_reply
from wilkins_solver.games.position import move_of
from wilkins_solver.games.transcript import Session
from wilkins_solver.games.wire import AnyReply, Candidate, ChoiceProposal, Proposal
from wilkins_solver.planning.belief import leading
from wilkins_solver.planning.explanation import Reasons
from wilkins_solver.planning.problem import Move

FIELD_SHOWN = 35
SIDE_SHOWN = 3
BRANCHES_SHOWN = 12
TRACE = 1e-9  # all that is left of an item that an exact answer contradicts
DOUBT_SHOWN = 0.6


@dataclass(frozen=True)
class Split:
    """How the move divides the candidates. For a guess, yes means correct."""

    chance_of_yes: float
    if_yes: tuple[Candidate, ...]
    if_no: tuple[Candidate, ...]


@dataclass(frozen=True)
class Branch:
    option: str
    chance: float
    leaders: tuple[Candidate, ...]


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
    branches: Annotated[list[Branch], Field(description="In place of `split`, for a move with options.")]
    doubts: list[Doubt]
    standing: Annotated[Standing | None, Field(description="Of the item that was asked about.")]


def explain(adviser: Adviser, session: Session, item: str | None = None) -> Explanation:
    setup, proposed = session.header.setup, session.advice.move
    here = adviser.positions.after(setup, session.said)
    table, choices = here.table, adviser.positions.choices(here.table)
    said = [(here.proposal(move).text, here.replies[move]) for move, _ in here.steps]

    def excused(question: int) -> NDArray[np.bool_]:
        if trait := choices.traits.get(question):
            return ~trait.contradicts(here.replies[Move("ask", question)])
        cells, grade = table.answers[:, question], GRADES[ANSWERS.index(here.replies[Move("ask", question)])]
        return (cells == UNKNOWN) | (cells == (grade > 0.5))

    def shown(leaders: list[tuple[int, float]]) -> tuple[Candidate, ...]:
        return named(table, [each for each in leaders if each[1] > TRACE])

    def split(move: Proposal) -> Split:
        yes, _, if_yes, if_no = reasons.effect(move_of(table, move.kind, move.text), SIDE_SHOWN)
        return Split(yes, shown(if_yes), shown(if_no))

    def branches(move: ChoiceProposal) -> Iterator[Branch]:
        question, slip = table.askable_pool.index(move.text), adviser.positions.slip(setup, session.said)
        joint = reasons.chances * choices.chances(question, move.options, slip).T  # [option, item]
        chances = joint.sum(1) / joint.sum()
        for option in np.argsort(-chances, kind="stable")[:BRANCHES_SHOWN]:
            if chances[option] > TRACE:
                leaders = leading(joint[option] / joint[option].sum(), SIDE_SHOWN)
                yield Branch(move.options[option], float(chances[option]), shown(leaders))

    def standing(row: int) -> Standing:
        against = []
        for position, _ in reasons.against(row):
            if (move := here.steps[position].move).kind == "ask":
                trait = choices.traits.get(move.index)
                expected = (
                    trait.expected(row)
                    if trait
                    else table_reply(table, table.items[row], here.proposal(move))
                )
                against.append(Clash(*said[position], expected))
        guessed = ("guess", table.items[row], "wrong") in session.said
        return Standing(table.items[row], float(reasons.chances[row]), reasons.rank(row), guessed, against)

    reasons = Reasons(here.problem, here.steps, excused)
    return Explanation(
        session.turn,
        named(table, leading(reasons.chances, FIELD_SHOWN)),
        split(proposed) if proposed and not isinstance(proposed, ChoiceProposal) else None,
        list(branches(proposed)) if isinstance(proposed, ChoiceProposal) else [],
        [Doubt(*said[position], chance) for position, chance in reasons.doubts(DOUBT_SHOWN)],
        None if item is None else standing(table.item_pool.index(item)),
    )
