"""The requests and replies of solve sessions."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from wilkins_shared.game import MAX_BUDGET
from wilkins_shared.wire import ITEM_OR_ANIMAL, MoveKind, Request, Text, TurnNumber
from wilkins_solver.answerers.states import OR, reply_key
from wilkins_solver.answerers.styles import DONT_KNOW, Graded
from wilkins_solver.planning.identifying import CONFIDENCE

AnyReply = Literal[Graded, "correct", "wrong"] | str  # or an option
Outcome = Literal["solved", "out_of_moves", "none_of_these", "given_up", "identified", "undecided"]


def plain_reply(word: object) -> object:
    """Lets "Probably_not", "dont know", a bare number and a list of states through."""
    if isinstance(word, list) and all(isinstance(each, str) for each in word):
        return OR.join(map(reply_key, word))
    if isinstance(word, int | float) and not isinstance(word, bool):
        return str(word)
    return re.sub(r"^don.?t know$", DONT_KNOW, reply_key(word)) if isinstance(word, str) else word


def _reply(words: Any) -> BeforeValidator:
    return BeforeValidator(plain_reply, json_schema_input_type=words | Text | list[Text])


class NewSession(Request):
    person: bool = Field(default=False, strict=True, description="Expect a person's hedges and slips.")
    hidden: bool = Field(default=False, strict=True, description="Wilkins hides an item; the caller moves.")
    choices: bool = Field(default=False, strict=True, description="Ask states and numbers with `options`.")
    identify: bool = Field(default=False, strict=True, description="The player cannot confirm a guess.")
    confidence: float | None = Field(
        default=None,
        gt=0,
        le=1,
        strict=True,
        description=f"The chance at which to stop identifying: {CONFIDENCE}.",
    )
    budget: int | None = Field(default=None, ge=1, le=MAX_BUDGET, strict=True)
    oracle_id: Text | None = Field(default=None, description="Of the oracle whose answers are relayed.")
    store_id: Text | None = Field(default=None, description="If both are the table's, no noise is assumed.")


class TurnRequest(Request):
    turn: TurnNumber


class AnswerRequest(TurnRequest):
    answer: Annotated[Text, _reply(Literal[Graded, "correct", "wrong"])]


class FactRequest(TurnRequest):
    question: Text
    answer: Annotated[Text, _reply(Graded)]


class NamedMove(Request):
    kind: MoveKind
    text: Text


class MoveRequest(TurnRequest):
    move: NamedMove | None = Field(default=None, description="The planner's, if absent.")


class ItemRequest(TurnRequest):
    item: Text = Field(validation_alias=ITEM_OR_ANIMAL, description="It need not be in the table.")


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: MoveKind
    text: str


@dataclass(frozen=True, slots=True)
class ChoiceProposal(Proposal):
    options: Annotated[tuple[str, ...], Field(description='Answer with one of them, or "don\'t know".')]


AnyProposal = ChoiceProposal | Proposal


@dataclass(frozen=True, slots=True)
class Candidate:
    item: str
    probability: float


@dataclass(frozen=True, slots=True)
class Exchange:
    kind: MoveKind
    text: str
    reply: AnyReply
    volunteered: bool
    proposed: Annotated[AnyProposal | None, Field(description="The planner's move, in a hidden game.")]
    in_play: Annotated[float, Field(description="After the reply.")]


@dataclass(frozen=True, slots=True)
class SessionState:
    id: str
    turn: Annotated[int, Field(description="To send with the next request.")]
    done: bool
    move: AnyProposal | None
    candidates: tuple[Candidate, ...]
    none_of_these: Annotated[float | None, Field(description="The chance that a person's item is absent.")]
    in_play: Annotated[float, Field(description="As many equal candidates would leave as much doubt.")]
    confidence: Annotated[float | None, Field(description="Null unless the session identifies.")]
    budget: int
    queries_used: int
    remaining_budget: float
    solved: bool
    outcome: Outcome | None
    score: float
    item: Annotated[str | None, Field(description="Once it is found, named or revealed.")]
    history: tuple[Exchange, ...]
    table: Annotated[str, Field(description="Its digest.")]
    plan: str
    noise: float
