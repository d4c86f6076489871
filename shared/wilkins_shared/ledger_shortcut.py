"""A way into a SQLite ledger that never waits, so that the event loop can take it.

A hop to a thread and back, and SQLAlchemy around one insert, cost several times what the rest of a turn does.
"""

import sqlite3

import sqlalchemy as sa

from wilkins_shared.database import Database

# Pooled connections checkpoint at 1,000 pages, off the event loop. This one does only if they fall silent.
CHECKPOINT_PAGES = 10_000


class LedgerShortcut:
    """For one thread at a time. `Ledger.append` is the plain version."""

    def __init__(self, path: str, kind: str) -> None:
        self._connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        self._connection.executescript(
            f"PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON; PRAGMA wal_autocheckpoint={CHECKPOINT_PAGES}"
        )
        self._insert = f"INSERT INTO {kind}_entries (id, number, entry) VALUES (?, ?, ?)"
        self._close = f"UPDATE {kind}s SET is_open = 0 WHERE id = ?"

    @classmethod
    def into(cls, database: Database, kind: str) -> "LedgerShortcut | None":
        url = sa.make_url(database.name)
        return cls(url.database, kind) if url.get_backend_name() == "sqlite" and url.database else None

    def append(self, id: str, number: int, entry_json: str, *, closes: bool) -> bool:
        """False if anything stands in the way. The plain version then waits, or names the cause."""
        try:
            with self._connection:
                if closes:
                    self._connection.execute("BEGIN")
                    self._connection.execute(self._close, (id,))
                self._connection.execute(self._insert, (id, number, entry_json))
        except sqlite3.Error:
            return False
        return True

    def close(self) -> None:
        self._connection.close()
