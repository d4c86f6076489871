"""A session as it is stored. An entry holds the advice that was given, so any reply can be given again."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from wilkins_shared.game import Referee, Rules
from wilkins_shared.wire import MoveKind
from wilkins_solver.games.wire import AnyProposal, AnyReply, Candidate, Exchange, Outcome, SessionState
from wilkins_solver.plans.strategy import Strategy

Said = tuple[MoveKind, str, AnyReply]


@dataclass(frozen=True, slots=True)
class Advice:
    move: AnyProposal | None  # None ends the game
    candidates: tuple[Candidate, ...]
    none_of_these: float | None
    in_play: float


@dataclass(frozen=True, slots=True)
class Setup:
    strategy: Strategy
    budget: int
    slip: float  # the chance that a person gives an answer they did not mean
    person: bool = False
    hidden: bool = False
    choices: bool = False
    edition: str | None = None  # of the table, if it has traits or cases
    confidence: float | None = None  # at which an identification stops

    @property
    def identifies(self) -> bool:
        return self.confidence is not None


@dataclass(frozen=True, slots=True)
class Header:
    setup: Setup
    advice: Advice
    secret: str | None = None  # the hidden item
    game_id: str | None = None  # if the oracle answers for it
    pools: str | None = None  # a digest of that oracle's


@dataclass(frozen=True, slots=True)
class Action:
    """What the caller asked for, in a form that is the same when they ask again."""

    name: Literal["answer", "fact", "move", "undo", "item", "give up"]
    kind: MoveKind | None = None
    text: str | None = None
    answer: AnyReply | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    action: Action
    advice: Advice
    said: Said | None = None
    cost: float = 0.0
    item: str | None = None


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    header: Header
    entries: tuple[Entry, ...] = ()
    standing: tuple[Entry, ...] = ()  # those that said something and are not undone
    history: tuple[Exchange, ...] = ()  # the same, as callers see them

    @classmethod
    def of(cls, id: str, header: Header, entries: tuple[Entry, ...]) -> "Session":
        session = cls(id, header)
        for entry in entries:
            session = session.after(entry)
        return session

    def after(self, entry: Entry) -> "Session":
        standing, history = self.standing, self.history
        if entry.said:
            proposed = self.advice.move if self.header.setup.hidden else None
            volunteered = entry.action.name == "fact" and not entry.cost
            exchange = Exchange(*entry.said, volunteered, proposed, entry.advice.in_play)
            standing, history = (*standing, entry), (*history, exchange)
        elif entry.action.name == "undo" and not self.is_named:
            standing, history = standing[:-1], history[:-1]
        return Session(self.id, self.header, (*self.entries, entry), standing, history)

    def until(self, turn: int) -> "Session":
        return Session.of(self.id, self.header, self.entries[:turn])

    @property
    def turn(self) -> int:
        return len(self.entries) + 1

    @property
    def advice(self) -> Advice:
        return self.entries[-1].advice if self.entries else self.header.advice

    @property
    def said(self) -> tuple[Said, ...]:
        return tuple(entry.said for entry in self.standing if entry.said)

    @property
    def told(self) -> int:
        """How many facts opened an identification."""
        names = (entry.action.name for entry in self.standing if self.header.setup.identifies)
        return sum(1 for _ in takewhile("fact".__eq__, names))

    @property
    def referee(self) -> Referee:
        rules = Rules(self.header.setup.budget, self.header.setup.strategy.move_cost)
        guessed = (each.reply for each in self.history if each.kind == "guess")  # an option may say "correct"
        return Referee(rules).after(guessed, (each.cost for each in self.standing))

    @property
    def done(self) -> bool:
        return self.advice.move is None

    @property
    def item(self) -> str | None:
        return self.entries[-1].item if self.entries else None

    @property
    def is_named(self) -> bool:
        """Whether the last thing done was to name the item of a lost game, which an undo then takes back."""
        return self.item is not None and not self.referee.solved

    @property
    def outcome(self) -> Outcome | None:
        if not self.done:
            return None
        if self.referee.solved:
            return "solved"
        if self.entries and self.entries[-1].action.name == "give up":
            return "given_up"
        if not self.advice.candidates or (self.advice.none_of_these or 0) > 0.5:
            return "none_of_these"
        if (confidence := self.header.setup.confidence) is None:
            return "out_of_moves"
        return "identified" if self.advice.candidates[0].probability >= round(confidence, 5) else "undecided"

    def state(self) -> SessionState:
        setup, advice, referee = self.header.setup, self.advice, self.referee
        return SessionState(
            id=self.id,
            turn=self.turn,
            done=self.done,
            move=advice.move,
            candidates=advice.candidates,
            none_of_these=advice.none_of_these,
            in_play=advice.in_play,
            confidence=setup.confidence,
            budget=setup.budget,
            queries_used=sum(entry.cost > 0 for entry in self.standing),
            remaining_budget=round(referee.remaining, 6),
            solved=referee.solved,
            outcome=self.outcome,
            score=referee.score,
            item=self.item,
            history=self.history,
            table=setup.strategy.table,
            plan=setup.strategy.plan,
            noise=setup.strategy.noise,
        )
