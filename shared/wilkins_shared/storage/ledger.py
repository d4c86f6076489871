"""Append-only transcripts. Games and solve sessions store their turns here and derive the rest."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from wilkins_shared.errors import Conflict, NotFound, Overloaded
from wilkins_shared.game import ID_PATTERN
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.migrations import Migration

MIGRATIONS: list[Callable[[str], Migration]] = []  # each is given the kind, which names the tables
SWEEP_SECONDS = 60.0

Entry = dict[str, Any]


@dataclass(frozen=True)
class Retention:
    max_open: int = 100_000
    lifetime: float = 7 * 24 * 3600  # seconds from a transcript's start to its deletion
    max_finished: int = 1_000_000  # beyond these, those that began first are deleted


class Ledger:
    """Transcripts of one `kind`, such as "game". Entry 0 is the header, and entry n is turn n."""

    def __init__(self, database: Database, kind: str, retention: Retention) -> None:
        self._database = database
        self._kind = kind
        self._retention = retention
        self._lock = threading.Lock()
        self._room = 0
        self._swept_at = 0.0
        schema = sa.MetaData()
        self._transcripts = sa.Table(
            f"{kind}s",
            schema,
            sa.Column("id", sa.String, primary_key=True),
            sa.Column("started_at", sa.Double, nullable=False, index=True),
            sa.Column("is_open", sa.Boolean, nullable=False, index=True),
        )
        self._entries = entries = sa.Table(
            f"{kind}_entries",
            schema,
            sa.Column("id", sa.ForeignKey(self._transcripts.c.id, ondelete="CASCADE"), primary_key=True),
            sa.Column("number", sa.Integer, primary_key=True),
            sa.Column("entry", sa.JSON, nullable=False),
            sqlite_with_rowid=False,
        )
        self._insert_entry = entries.insert()
        self._select_entries = (
            sa.select(entries.c.entry).where(entries.c.id == sa.bindparam("id")).order_by(entries.c.number)
        )
        database.create(f"{kind}s", schema, [for_kind(kind) for for_kind in MIGRATIONS])

    def start(self, id: str, header: Entry) -> None:
        self._take_room()
        try:
            with self._database.transaction() as connection:
                row = {"id": id, "started_at": time.time(), "is_open": True}
                connection.execute(self._transcripts.insert(), row)
                connection.execute(self._insert_entry, {"id": id, "number": 0, "entry": header})
        except sa.exc.IntegrityError:
            raise Conflict(f"The {self._kind} id {id!r} is in use.") from None

    def read(self, id: str) -> list[Entry]:
        if re.fullmatch(ID_PATTERN, id):
            with self._database.transaction() as connection:
                if entries := list(connection.scalars(self._select_entries, {"id": id})):
                    return entries
        raise NotFound(f"There is no {self._kind} {id[:128]!r}. It may have expired.")

    def append(self, id: str, number: int, entry: Entry, *, closes: bool) -> bool:
        """Store entry `number`. False if another caller got there first: read again, and decide again."""
        try:
            with self._database.transaction() as connection:
                connection.execute(self._insert_entry, {"id": id, "number": number, "entry": entry})
                if closes:
                    ended = self._transcripts.update().where(self._transcripts.c.id == id)
                    connection.execute(ended.values(is_open=False))
        except sa.exc.IntegrityError:
            return False
        return True

    def _take_room(self) -> None:
        """Counting is slow, so it happens only when the room found last time is used up, or is stale."""
        with self._lock:
            if self._room <= 0 or time.monotonic() - self._swept_at > SWEEP_SECONDS:
                limits = self._retention
                self._room = min(limits.max_open - self._sweep(), limits.max_finished // 10 + 1)
                self._swept_at = time.monotonic()
            if self._room <= 0:
                raise Overloaded(f"The limit of {self._retention.max_open:,} open {self._kind}s is reached.")
            self._room -= 1

    def _sweep(self) -> int:
        """Delete what has expired or is surplus, and count what is open."""
        columns = self._transcripts.c
        with self._database.transaction() as connection:
            oldest = time.time() - self._retention.lifetime
            connection.execute(self._transcripts.delete().where(columns.started_at < oldest))
            finished = sa.select(columns.id).where(~columns.is_open).order_by(columns.started_at.desc())
            surplus = finished.offset(self._retention.max_finished)
            connection.execute(self._transcripts.delete().where(columns.id.in_(surplus)))
            return connection.execute(sa.select(sa.func.count()).where(columns.is_open)).scalar_one()
