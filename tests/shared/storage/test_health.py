import os
from contextlib import closing

import pytest
import sqlalchemy as sa

from wilkins_shared.errors import StorageFailure
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.health import check_database
from wilkins_shared.storage.ledger import Ledger, Retention


def in_use(database):
    Ledger(database, "game", Retention()).start("g", {"item": "lion"})
    check_database(database)
    return closing(database)


def facts(database):
    with database.transaction() as connection:
        return connection.execute(sa.text("SELECT * FROM wilkins_facts ORDER BY name")).all()


def test_a_check_leaves_nothing_behind(database_url):
    with in_use(Database(database_url)) as database:
        before = facts(database)
        check_database(database)
        assert facts(database) == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "is gone"),
        (lambda path: path.write_bytes(b""), "emptied"),
        (lambda path: path.write_bytes(b"noise" * 2000), "not a database"),
        pytest.param(
            lambda path: path.chmod(0o400),
            "read-only",
            marks=pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file"),
        ),
    ],
)
def test_damage_that_open_connections_would_not_notice(tmp_path, damage, cause):
    path = tmp_path / "my data #1" / "test.db"
    with in_use(Database.open(None, path)) as database:
        damage(path)
        with pytest.raises(StorageFailure, match=cause):
            check_database(database)


def test_damage_behind_a_sound_header(tmp_path):
    path = tmp_path / "test.db"
    with in_use(Database.open(None, path)) as database:
        with database.transaction() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
        with pytest.raises(StorageFailure, match="malformed"):
            check_database(database)


def test_postgresql_that_refuses_connections_and_comes_back(postgres, postgres_url):
    import psycopg

    name = postgres_url.rpartition("/")[2]
    with (
        in_use(Database(postgres_url.replace("@", ":sesame@"))) as database,
        psycopg.connect(f"{postgres}/postgres", autocommit=True) as admin,
    ):
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        with pytest.raises(StorageFailure, match="not currently accepting") as failure:
            check_database(database)
        assert "sesame" not in failure.value.message
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        check_database(database)
