"""Solve sessions on a ledger: a retry is free, and any replica can go on with any session."""

import secrets
from itertools import pairwise

from prometheus_client import Histogram
from pydantic import TypeAdapter

from wilkins_shared.errors import Conflict, GameOver, TurnConflict
from wilkins_shared.logs import log_event
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.ledger import Ledger, Retention
from wilkins_solver.answerers.learning import ConfirmedGame
from wilkins_solver.games.actions import Actions, is_repeat
from wilkins_solver.games.confirmed import ConfirmedGames
from wilkins_solver.games.position import is_person
from wilkins_solver.games.transcript import Action, Entry, Header, Session
from wilkins_solver.games.wire import NewSession

MAX_TURNS = 500  # undoing and volunteering cost no budget, so they need a limit of their own

_HEADER, _ENTRY = TypeAdapter(Header), TypeAdapter(Entry)


class SessionStore:
    """What sessions keep in the database."""

    def __init__(self, database: Database, retention: Retention) -> None:
        self.ledger = Ledger(database, "session", retention)
        self.confirmed = ConfirmedGames(database)


class Sessions:
    def __init__(self, actions: Actions, store: SessionStore, scores: Histogram) -> None:
        self.actions = actions
        self._store = store
        self._scores = scores

    def start(self, request: NewSession) -> Session:
        session = Session(secrets.token_hex(12), self.actions.begin(request))
        self._store.ledger.start(session.id, _HEADER.dump_python(session.header))
        return session

    def read(self, id: str) -> Session:
        header, *entries = self._store.ledger.read(id)
        return Session.of(id, _HEADER.validate_python(header), tuple(map(_ENTRY.validate_python, entries)))

    def act(self, id: str, turn: int, action: Action) -> Session:
        """The session just after `turn`, whether that is played now or was before."""
        session = self.read(id)
        if session.turn == turn:
            session = self._play(session, action)
        if turn >= session.turn:
            if session.done:
                raise GameOver("The game is over.")
            raise TurnConflict(
                f"Turn {turn} skips ahead: the next is {session.turn}.", next_turn=session.turn
            )
        if not is_repeat(session.entries[turn - 1], action):
            raise TurnConflict(f"Turn {turn} was played in another way.", next_turn=session.turn)
        self._update_confirmed(session)  # on a retry too, in case the first try died just before this
        return session if session.turn == turn + 1 else session.until(turn)

    def _play(self, session: Session, action: Action) -> Session:
        if session.turn > MAX_TURNS:
            raise Conflict(f"This session has reached the limit of {MAX_TURNS} turns.")
        entry = self.actions.judge(session, action)
        ends = _is_first_end(session, entry)
        if not self._store.ledger.append(session.id, session.turn, _ENTRY.dump_python(entry), closes=ends):
            return self.read(session.id)
        played = session.after(entry)
        if ends and not session.header.setup.identifies:  # which has no score
            self._scores.observe(played.referee.score)
            log_event(
                "session_over", id=played.id, moves=len(played.history), score=round(played.referee.score, 4)
            )
        return played

    def _update_confirmed(self, session: Session) -> None:
        """A person confirms a game by accepting a guess. A program must name the item."""
        setup = session.header.setup
        if setup.hidden or not any(entry.item for entry in session.entries):
            return
        if any(entry.item and undone.action.name == "undo" for entry, undone in pairwise(session.entries)):
            self._store.confirmed.remove(session.id)
        if session.item is None:
            return
        if session.entries[-1].action.name == "item" or is_person(setup, session.said):
            answers = {text: str(reply) for kind, text, reply in session.said if kind == "ask"}
            self._store.confirmed.add(session.id, setup.strategy.table, ConfirmedGame(session.item, answers))


def _is_first_end(session: Session, entry: Entry) -> bool:
    """A lost game can be reopened by an undo, but it counts once."""
    return entry.advice.move is None and all(earlier.advice.move for earlier in session.entries)
