"""Whether a database still works, in a few milliseconds whatever its size."""

import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from wilkins_shared.errors import StorageFailure
from wilkins_shared.storage.database import Database

_facts = sa.table("wilkins_facts", sa.column("name"), sa.column("value"))


def check_database(database: Database) -> None:
    """Raise `StorageFailure` unless a write succeeds. It leaves nothing behind, and names no password."""
    if database.damage:
        raise StorageFailure(f"The database is damaged: {database.damage}. Restore it, then restart.")
    url = sa.make_url(database.name)
    if url.get_backend_name() == "sqlite":
        _check_file(Path(url.database or "").absolute())
    name = f"probe_{secrets.token_hex(8)}"
    with database.transaction() as connection:
        connection.execute(_facts.insert().values(name=name, value=""))
        connection.execute(_facts.delete().where(_facts.c.name == name))


def _check_file(path: Path) -> None:
    """Connections that are open go on working from their cache and their log, whatever befalls the file.

    Only SQLite may open it: closing any other handle would release the locks of this whole process.
    """
    if not os.access(path, os.R_OK | os.W_OK):
        raise StorageFailure(f"The database {path.name} {'is read-only' if path.exists() else 'is gone'}.")
    if not path.stat().st_size:
        raise StorageFailure(f"The database {path.name} has been emptied.")
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as without_log:
            without_log.execute("PRAGMA writable_schema=ON")  # a checkpoint under way is no damage
            without_log.execute("PRAGMA schema_version")  # reads the header
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as fresh:
            tables = fresh.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            for (table,) in {(_facts.name,), *tables}:
                fresh.execute(f'SELECT * FROM "{table}" LIMIT 1').fetchall()
    except sqlite3.Error as error:
        raise StorageFailure(f"The database {path.name} cannot be read: {error}.") from None
