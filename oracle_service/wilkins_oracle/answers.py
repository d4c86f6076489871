"""The write-once answer store. Engines vary with batch shape, so the first answer stands."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from functools import lru_cache

import sqlalchemy as sa

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.migrations import Migration
from wilkins_shared.tables.pools import Pools

MIGRATIONS: list[Migration] = []
KEYS_PER_QUERY = 1000

_schema = sa.MetaData()
_answers = sa.Table(
    "answers",
    _schema,
    sa.Column("cell", sa.LargeBinary, primary_key=True),
    sa.Column("yes", sa.Boolean, nullable=False),
    sa.Column("margin", sa.Double),
    sa.Column("parsed", sa.Boolean, nullable=False),
    sa.Column("cached_at", sa.BigInteger),  # nanoseconds; null for a pool cell, which is kept for good
    sqlite_with_rowid=False,
)
_is_cached = _answers.c.cached_at.is_not(None)
sa.Index("answers_by_age", _answers.c.cached_at, sqlite_where=_is_cached, postgresql_where=_is_cached)
_select = sa.select(_answers).where(_answers.c.cell.in_(sa.bindparam("keys", expanding=True)))


class AnswerStore:
    """Keeps pool cells for good, and the newest `cache_cells` others. Cells are given as name keys.

    Answers that were read `by_words` are a store of their own, since the other rule's may differ.
    """

    def __init__(
        self, database: Database, oracle_id: str, pools: Pools, cache_cells: int, by_words: bool = False
    ) -> None:
        database.create("answers", _schema, MIGRATIONS)
        rule = "_by_words" if by_words else ""
        self.store_id = database.settle(f"store_id{rule}", secrets.token_hex(8))
        self._database = database
        self._oracle_id = oracle_id + rule
        self._pools = pools
        self._cache_cells = cache_cells
        self._cached_since_trim = cache_cells  # so that the first free text trims

    def look_up(self, cells: Sequence[Cell]) -> dict[Cell, Verdict]:
        """The answers that are stored for any of `cells`."""
        with self._database.transaction() as connection:
            return self._look_up(connection, cells)

    def settle(self, verdicts: dict[Cell, Verdict]) -> dict[Cell, Verdict]:
        """Store each answer unless one is there already, and return those that stand."""
        now = time.time_ns()
        rows = sorted(  # so that replicas take their locks in one order
            (self._key(cell), *verdict, None if self._in_pools(cell) else now + position)
            for position, (cell, verdict) in enumerate(verdicts.items())
        )
        with self._database.transaction(durable=True) as connection:
            if self._database.insert_absent(connection, _answers, rows) < len(rows):
                verdicts = verdicts | self._look_up(connection, list(verdicts))
            self._cached_since_trim += sum(cached_at is not None for *_, cached_at in rows)
            if self._cached_since_trim > self._cache_cells // 100:
                self._trim_cache(connection)
        return verdicts

    def _look_up(self, connection: sa.Connection, cells: Sequence[Cell]) -> dict[Cell, Verdict]:
        found = {}
        for start in range(0, len(cells), KEYS_PER_QUERY):
            wanted = {self._key(cell): cell for cell in cells[start : start + KEYS_PER_QUERY]}
            joined_the_pools = []
            for key, yes, margin, parsed, cached_at in connection.execute(
                _select, {"keys": list(wanted)}
            ).all():
                found[wanted[key]] = Verdict(yes, margin, parsed)
                if cached_at is not None and self._in_pools(wanted[key]):
                    joined_the_pools.append(key)
            if joined_the_pools:
                promoted = _answers.update().where(_answers.c.cell.in_(joined_the_pools))
                connection.execute(promoted.values(cached_at=None))
        return found

    def _trim_cache(self, connection: sa.Connection) -> None:
        newest_first = sa.select(_answers.c.cached_at).where(_is_cached).order_by(_answers.c.cached_at.desc())
        cutoff = connection.scalar(newest_first.offset(self._cache_cells).limit(1))
        if cutoff is not None:
            connection.execute(_answers.delete().where(_answers.c.cached_at <= cutoff))
        self._cached_since_trim = 0

    def _in_pools(self, cell: Cell) -> bool:
        return cell[0] in self._pools.items and cell[1] in self._pools.questions

    def _key(self, cell: Cell) -> bytes:
        """Of one size whatever the text, and an item's cells lie side by side."""
        return _digest(self._oracle_id, cell[0]) + _digest(self._oracle_id, cell[1])


@lru_cache(maxsize=1 << 14)
def _digest(oracle_id: str, text: str) -> bytes:
    return hashlib.blake2b(text.encode(), key=oracle_id.encode(), digest_size=12).digest()
