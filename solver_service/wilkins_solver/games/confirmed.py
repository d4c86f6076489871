"""Games whose item is known. They outlive their sessions, for `wilkins table learn`."""

import itertools
import json
import time

import sqlalchemy as sa

from wilkins_shared.storage.database import Database
from wilkins_shared.storage.migrations import Migration
from wilkins_solver.answerers.learning import ConfirmedGame

MIGRATIONS: list[Migration] = []
MAX_KEPT = 200_000  # the oldest make room
TRIM_EVERY = 1000


class ConfirmedGames:
    def __init__(self, database: Database, limit: int = MAX_KEPT) -> None:
        self._database = database
        self._limit = limit
        self._added = itertools.count()
        schema = sa.MetaData()
        self._games = sa.Table(
            "confirmed_games",
            schema,
            sa.Column("id", sa.String, primary_key=True),
            sa.Column("confirmed_at", sa.Double, nullable=False, index=True),
            sa.Column("table_digest", sa.String, nullable=False),
            sa.Column("game", sa.Text, nullable=False),
        )
        database.create("confirmed_games", schema, MIGRATIONS)

    def add(self, session_id: str, digest: str, game: ConfirmedGame) -> None:
        """Adding a session's game again changes nothing."""
        row = session_id, time.time(), digest, json.dumps(game._asdict())
        when = self._games.c.confirmed_at
        with self._database.transaction() as connection:
            self._database.insert_absent(connection, self._games, [row])
            if next(self._added) % TRIM_EVERY == 0:
                cut = sa.select(when).order_by(when.desc()).offset(self._limit).limit(1).scalar_subquery()
                connection.execute(self._games.delete().where(when <= cut))

    def remove(self, session_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(self._games.delete().where(self._games.c.id == session_id))

    def read(self, digest: str | None = None) -> list[ConfirmedGame]:
        """Those played on one table, or all."""
        query = sa.select(self._games.c.game).order_by(self._games.c.confirmed_at)
        if digest is not None:
            query = query.where(self._games.c.table_digest == digest)
        with self._database.transaction() as connection:
            return [ConfirmedGame(**json.loads(game)) for game in connection.scalars(query)]
