"""Migrations of the released databases, on SQLite and on PostgreSQL."""

import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa

from tests.shared.storage import trial_migration
from tests.shared.storage.trial_migration import count, rebuild
from tests.support.paths import CHECKOUT, FIXTURES
from wilkins_oracle.answers import AnswerStore
from wilkins_shared.errors import StorageFailure
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.ledger import Ledger, Retention
from wilkins_shared.tables.pools import Pools
from wilkins_solver.games.confirmed import ConfirmedGames

KINDS = {"oracle": "game", "solver": "session"}


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as opened:
        yield opened


def restore(database, service):
    """The fixtures are in SQLite's dialect, so they are copied by way of it."""
    with closing(sqlite3.connect(":memory:")) as dump, database.transaction() as target:
        dump.executescript((FIXTURES / f"{service}-v1.sql").read_text())
        source = sa.create_engine("sqlite://", creator=lambda: dump).connect()
        schema = sa.MetaData()
        sa.event.listen(schema, "column_reflect", lambda _, __, it: it.update(type=it["type"].as_generic()))
        schema.reflect(source)
        for table in schema.sorted_tables:
            for index in table.indexes:
                index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]
            table.create(target)
            target.execute(table.insert(), source.execute(table.select()).mappings().all())
        source.close()


def reflect(connection):
    schema = sa.MetaData()
    schema.reflect(connection)
    return schema


def rows(database):
    with database.transaction() as connection:
        return {
            name: [row._asdict() for row in connection.execute(table.select().order_by(*table.primary_key))]
            for name, table in reflect(connection).tables.items()
        }


def definitions(database):
    """Every column, key and index, in no order."""
    with database.transaction() as connection:
        return {
            name: {
                line.strip(", \t")
                for statement in (sa.schema.CreateTable(table), *map(sa.schema.CreateIndex, table.indexes))
                for line in str(statement.compile(connection)).splitlines()
            }
            for name, table in reflect(connection).tables.items()
        }


def migrated(before, kind, version, runs):
    """The rows that the trial migrations should leave."""
    facts = [
        fact | {"value": str(version)} if fact["name"] == f"{kind}s_format" else fact
        for fact in before["wilkins_facts"]
    ]
    return before | {"wilkins_facts": facts, f"{kind}s": [row | {"runs": runs} for row in before[f"{kind}s"]]}


@pytest.mark.parametrize("service", KINDS)
def test_a_released_database_ends_with_the_tables_of_a_new_one(database, service):
    """If this fails, a table was changed and its migration is missing or differs."""

    def open_stores():
        Ledger(database, KINDS[service], Retention())
        if service == "oracle":
            AnswerStore(database, "id", Pools.of(["a"], ["b"]), 1)
        else:
            ConfirmedGames(database)
        return definitions(database)

    new = open_stores()
    with database.transaction() as connection:
        reflect(connection).drop_all(connection)
    restore(database, service)
    assert open_stores() == new


def test_each_migration_runs_once_and_a_new_database_needs_none(database, monkeypatch):
    restore(database, "oracle")
    before = rows(database)
    for migrations, runs in [([rebuild], 1), ([rebuild], 1), ([rebuild, count, count], 21)]:
        monkeypatch.setattr("wilkins_shared.storage.ledger.MIGRATIONS", migrations)
        ledger = Ledger(database, "game", Retention(lifetime=-1e9))
        assert rows(database) == migrated(before, "game", len(migrations) + 1, runs)

    ledger.start("new", {})  # the others expire, and their entries must still go with them
    assert [row["id"] for row in rows(database)["game_entries"]] == ["new"]
    Ledger(database, "session", Retention())
    assert {"name": "sessions_format", "value": "4"} in rows(database)["wilkins_facts"]


def test_a_migration_that_fails_is_undone(database):
    restore(database, "oracle")
    before = rows(database), definitions(database)
    with pytest.raises(StorageFailure, match="absents"):
        database.create("games", sa.MetaData(), [rebuild("game"), count("absent")])
    assert (rows(database), definitions(database)) == before


def test_a_migration_may_leave_no_orphans_in_sqlite(tmp_path):
    with closing(Database.open(None, tmp_path / "oracle.db")) as database:
        restore(database, "oracle")
        before = rows(database)
        with pytest.raises(StorageFailure, match="game_entries without their parent"):
            database.create("games", sa.MetaData(), [lambda op: op.execute("DELETE FROM games")])
        assert rows(database) == before


@pytest.fixture
def replica(database_url):
    with ExitStack() as cleanup:

        def start(*arguments):
            command = [sys.executable, "-m", trial_migration.__name__, database_url, *arguments]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = cleanup.enter_context(subprocess.Popen(command, cwd=CHECKOUT, **pipes))
            cleanup.callback(process.kill)
            assert process.stdout.readline() == "opening\n"
            return process

        yield start


def test_a_second_replica_waits_for_the_first_ones_migration(database, replica):
    restore(database, "solver")
    before = rows(database)
    first = replica("session", "pause")
    assert first.stdout.readline() == "half-way\n"
    second = replica("session")
    with pytest.raises(subprocess.TimeoutExpired):
        second.wait(0.5)
    first.communicate("go on\n")
    assert (first.returncode, second.stdout.read(), second.wait()) == (0, "", 0)
    assert rows(database) == migrated(before, "session", version=4, runs=11)


def test_a_kill_half_way_changes_nothing_and_the_next_start_migrates(database, replica):
    restore(database, "oracle")
    before, defined = rows(database), definitions(database)
    victim = replica("game", "pause")
    assert victim.stdout.readline() == "half-way\n"
    victim.kill()
    victim.wait()
    assert (rows(database), definitions(database)) == (before, defined)
    assert replica("game").wait() == 0
    assert rows(database) == migrated(before, "game", version=4, runs=11)
