"""The open sessions that were played last, in bounded memory."""

import threading
from collections import OrderedDict

from wilkins_solver.sessions.transcript import Session

MAX_CACHED_TURNS = 30_000  # over all sessions


class RecentSessions:
    """A session here may be behind its ledger, but never at odds with it: entries are only ever added."""

    def __init__(self, limit: int = MAX_CACHED_TURNS) -> None:
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._room = limit
        self._lock = threading.Lock()

    def awaiting(self, id: str, turn: int) -> Session | None:
        """The session as it was when `turn` was due."""
        session = self._sessions.get(id)
        return session if session and session.turn == turn else None

    def put(self, session: Session) -> None:
        with self._lock:
            if old := self._sessions.pop(session.id, None):
                self._room += old.turn
            if not session.done:
                self._sessions[session.id] = session
                self._room -= session.turn
            while self._room < 0:
                self._room += self._sessions.popitem(last=False)[1].turn
