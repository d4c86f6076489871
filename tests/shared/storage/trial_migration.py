"""A replica of an imagined release:  python -m tests.shared.storage.trial_migration URL KIND [pause]"""

import sys

import sqlalchemy as sa

from wilkins_shared.storage.database import Database


def rebuild(kind):
    """On SQLite this copies and drops the table whose rows own the entries."""

    def migration(op):
        with op.batch_alter_table(f"{kind}s") as table:
            table.alter_column("started_at", nullable=True)
            table.add_column(sa.Column("runs", sa.Integer, nullable=False, server_default="0"))
        op.execute(f"UPDATE {kind}s SET runs = runs + 1")

    return migration


def count(kind):
    return lambda op: op.execute(f"UPDATE {kind}s SET runs = runs + 10")


def pause(op):
    print("half-way", flush=True)
    if "pause" in sys.argv:
        input()


if __name__ == "__main__":
    url, kind = sys.argv[1:3]
    database = Database(url)
    print("opening", flush=True)
    database.create(f"{kind}s", sa.MetaData(), [rebuild(kind), pause, count(kind)])
