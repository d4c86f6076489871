"""Why this move, why not that item, and which answers look wrong. It reads only what has been said."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from wilkins_solver.answerers.choices import Choices
from wilkins_solver.answerers.styles import GRADES
from wilkins_solver.games.advice import Adviser, claimed, named
from wilkins_solver.games.hidden import table_reply
from wilkins_solver.games.loop import move_named
from wilkins_solver.games.position import Position
from wilkins_solver.games.transcript import Session
from wilkins_solver.games.wire import AnyReply, Candidate, ChoiceProposal, Proposal
from wilkins_solver.planning.belief import leading
from wilkins_solver.planning.explanation import Reasons
from wilkins_solver.planning.problem import Chances, Move, Step

FIELD_SHOWN = 35
SIDE_SHOWN = 3
BRANCHES_SHOWN = 12
TRACE = 1e-9  # all that is left of an item that an exact answer contradicts
DOUBT_SHOWN = 0.6
CONTRASTS_SHOWN = 3
LEAST_CONTRAST = 0.15  # by which the chances of some reply differ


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
class Contrast:
    """A question, with the reply that points to each of the two likeliest items."""

    question: str
    leader: AnyReply
    runner_up: AnyReply


@dataclass(frozen=True)
class Explanation:
    turn: int
    candidates: tuple[Candidate, ...]
    split: Split | None
    branches: Annotated[list[Branch], Field(description="In place of `split`, for a move with options.")]
    doubts: list[Doubt]
    standing: Annotated[Standing | None, Field(description="Of the item that was asked about.")]
    tells_apart: Annotated[list[Contrast], Field(description="In an identification: what is left to check.")]
    conflicts: Annotated[list[Clash], Field(description="In an identification: against the likeliest item.")]


def explain(adviser: Adviser, session: Session, item: str | None = None) -> Explanation:
    setup, move = session.header.setup, session.advice.move
    here = adviser.positions.after(setup, session.said, session.told)
    why = _Explainer(here, adviser.positions.choices(here.table), claimed(setup, here))
    leaders = leading(why.chances, FIELD_SHOWN)
    first_two = [row for row, _ in leaders[:2] if setup.identifies]
    return Explanation(
        turn=session.turn,
        candidates=named(here.table, leaders),
        split=why.split(move) if move and not isinstance(move, ChoiceProposal) else None,
        branches=list(why.branches(move)) if isinstance(move, ChoiceProposal) else [],
        doubts=why.doubts(),
        standing=None if item is None else why.standing(here.table.item_pool.index(item)),
        tells_apart=why.contrasts(*first_two) if len(first_two) == 2 else [],
        conflicts=why.standing(first_two[0]).against if first_two else [],
    )


class _Explainer:
    """Puts names to the planner's reasons."""

    def __init__(self, here: Position, choices: Choices, chances: NDArray[np.float64]) -> None:
        self.chances = chances
        self._here, self._table, self._traits = here, here.table, choices.traits
        self._reasons = Reasons(here.problem, here.steps, here.belief, self._allows)

    def split(self, move: Proposal) -> Split:
        yes, if_yes, if_no = self._reasons.effect(move_named(self._table, move.kind, move.text), SIDE_SHOWN)
        return Split(yes, self._shown(if_yes), self._shown(if_no))

    def branches(self, move: ChoiceProposal) -> Iterator[Branch]:
        question = self._table.askable_pool.index(move.text)
        joint = self._reasons.chances * self._option_chances(question).T  # [option, item]
        chances = joint.sum(1) / joint.sum()
        for place in np.argsort(-chances, kind="stable")[:BRANCHES_SHOWN]:
            if chances[place] > TRACE:
                option = self._here.options[question][place]
                fits = ~self._traits[question].contradicts(option)
                leaders = leading(fits * joint[place] / joint[place].sum(), SIDE_SHOWN)
                yield Branch(option, float(chances[place]), self._shown(leaders))

    def doubts(self) -> list[Doubt]:
        return [Doubt(*self._said(place), chance) for place, chance in self._reasons.doubts(DOUBT_SHOWN)]

    def standing(self, row: int) -> Standing:
        table, steps, against = self._table, self._here.steps, []
        for place, _ in self._reasons.against(row):
            if (move := steps[place].move).kind == "ask":
                trait, asked = self._traits.get(move.index), self._here.proposal(move)
                expected = trait.expected(row) if trait else table_reply(table, table.items[row], asked)
                against.append(Clash(*self._said(place), expected))
        guessed = Step(Move("guess", row), 0) in steps
        return Standing(table.items[row], float(self.chances[row]), self._reasons.rank(row), guessed, against)

    def contrasts(self, leader: int, runner_up: int) -> list[Contrast]:
        """Among the questions with no answer yet, or with "don't know"."""
        here = self._here
        gaps = np.subtract(*here.problem.item_rows(np.array([leader, runner_up]), here.belief))
        distances = (abs(gaps).sum(axis=1, dtype=float) / 2).round(3)
        distances[[*here.gates.closed, *(move.index for move, _ in here.steps)]] = 0
        contrasts = []
        for question, _ in leading(distances * (distances >= LEAST_CONTRAST), CONTRASTS_SHOWN):
            if question in here.options:
                gap = np.subtract(*self._option_chances(question)[[leader, runner_up]]).round(3)
                replies = here.options[question][gap.argmax()], here.options[question][gap.argmin()]
            else:
                replies = ("yes", "no") if gaps[question, : len(GRADES)] @ GRADES > 0 else ("no", "yes")
            contrasts.append(Contrast(self._table.askable_pool.names[question], *replies))
        return contrasts

    def _allows(self, question: int, yes: bool) -> NDArray[np.bool_]:
        trait = self._traits.get(question)
        return (
            ~trait.contradicts(self._here.replies[question]) if trait else self._table.allows(question, yes)
        )

    def _option_chances(self, question: int) -> Chances:
        assert self._here.option_chances  # or there would be no options
        return self._here.option_chances(question)

    def _said(self, place: int) -> tuple[str, AnyReply]:
        question = self._here.steps[place].move.index
        return self._table.askable_pool.names[question], self._here.replies[question]

    def _shown(self, leaders: list[tuple[int, float]]) -> tuple[Candidate, ...]:
        return named(self._table, [each for each in leaders if each[1] > TRACE])
