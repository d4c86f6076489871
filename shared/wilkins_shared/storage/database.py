"""One way into SQLite and PostgreSQL: set-up, format versions and errors that name their cause."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import stamina

from wilkins_shared.errors import InvalidInput, StorageFailure, needs_extra
from wilkins_shared.logs import log_event
from wilkins_shared.storage.migrations import Migration, migrate

_POOL = {"pool_size": 8, "max_overflow": 16}
_SCHEMA_LOCK = 0x57494C4B  # any number that replicas agree on
_MIGRATION_WAIT_SECONDS = 600

_facts = sa.Table(
    "wilkins_facts",
    sa.MetaData(),
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("value", sa.String, nullable=False),
)


class Database:
    def __init__(self, url: str) -> None:
        self._engine = _connect(url)
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        self.name = self._engine.url.render_as_string(hide_password=True)
        self.damage: str | None = None  # that a transaction has met; most of a file is seldom read

    @classmethod
    def open(cls, url: str | None, default_file: Path) -> "Database":
        """The database at `url`, or else SQLite in `default_file`."""
        if url:
            return cls(url)
        try:
            default_file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageFailure(
                f"Cannot make the folder {default_file.parent}: {error.strerror}."
            ) from error
        return cls(sa.URL.create("sqlite", database=str(default_file)).render_as_string())

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[sa.Connection]:
        """Only a `durable` one waits for SQLite's disk, and so is sure to outlast a power cut."""
        try:
            with self._engine.begin() as connection:
                if self._is_sqlite and connection.info.get("durable", False) != durable:
                    connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                    connection.info["durable"] = durable
                yield connection
        except sa.exc.IntegrityError:
            raise  # a lost race, which callers expect
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, json.JSONDecodeError) as error:
            # Only the first line: the rest quotes the statement, and that may hold a hidden item.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            if damage := _damage(getattr(error, "orig", error), cause):
                self.damage = cause = damage
            raise StorageFailure(f"The database failed: {cause}.") from None

    def create(self, name: str, schema: sa.MetaData, migrations: Sequence[Migration] = ()) -> None:
        """Create the tables of the stored format `name`, or bring those there up to date.

        A format's version is one more than its count of migrations, so it cannot rise without one. They run
        in one transaction under a lock: a kill undoes them, and a second replica waits and finds them done.
        """
        fact, version = f"{name}_format", len(migrations) + 1
        with self.transaction() as connection:
            self._lock_schema(connection)
            _facts.create(connection, checkfirst=True)
            text = str(self._settle(connection, fact, str(version)))
            if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
                raise StorageFailure(f"{self.name} is damaged: the format of its {name} is {text[:20]!r}.")
            if (stored := int(text)) > version:
                raise InvalidInput(f"{self.name} holds {name} in format {stored}: it needs a newer Wilkins.")
            if stored < version:
                log_event("migrating", format=name, stored=stored, version=version)
                migrate(connection, migrations[stored - 1 :])
                connection.execute(_facts.update().where(_facts.c.name == fact).values(value=str(version)))
            schema.create_all(connection)

    def settle(self, name: str, value: str) -> str:
        """Store a fact unless it is there already, and return the stored one."""
        with self.transaction() as connection:
            return self._settle(connection, name, value)

    def insert_absent(
        self, connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[Any, ...]]
    ) -> int:
        """Insert the rows whose keys are new, and count them. Plain SQL, since a build inserts millions."""
        slots = ", ".join(["?" if self._is_sqlite else "%s"] * len(table.columns))
        statement = f"INSERT INTO {table.name} VALUES ({slots}) ON CONFLICT DO NOTHING"
        return connection.exec_driver_sql(statement, list(rows)).rowcount

    def close(self) -> None:
        self._engine.dispose()

    def _lock_schema(self, connection: sa.Connection) -> None:
        if not self._is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
            return
        connection.detach()  # so that these settings never reach the pool
        # SQLite alters a table by copying it and dropping the old one, which would cascade to its children.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_MIGRATION_WAIT_SECONDS * 1000}")
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _settle(self, connection: sa.Connection, name: str, value: str) -> str:
        self.insert_absent(connection, _facts, [(name, value)])
        return connection.execute(sa.select(_facts.c.value).where(_facts.c.name == name)).scalar_one()


def _damage(error: BaseException, cause: str) -> str | None:
    """What is wrong, if it is the stored bytes. A full disk or a lost connection may pass."""
    if isinstance(error, json.JSONDecodeError) or cause.startswith("Could not decode to UTF-8"):
        return "a stored row is garbled"
    sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_corrupt = getattr(error, "sqlstate", None) in ("XX001", "XX002")  # PostgreSQL's data, or an index
    return cause if is_corrupt or sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else None


def _connect(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise InvalidInput("A database URL looks like postgresql://user:password@host/name.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        with needs_extra("postgres"):
            return sa.create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, **_POOL)
    if backend != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInput("The database must be PostgreSQL or a SQLite file.")
    engine = sa.create_engine(url, connect_args={"timeout": 30}, **_POOL)
    sa.event.listen(engine, "connect", lambda connection, _: _configure_sqlite(connection))
    return engine


# Switching a new file to WAL fails at once, without waiting, when another process does the same.
@stamina.retry(on=sqlite3.OperationalError, attempts=4, wait_jitter=0.1)
def _configure_sqlite(connection: sqlite3.Connection) -> None:
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")
