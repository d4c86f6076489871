"""Steps from one version of a stored format to the next, written with Alembic's operations."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import sqlalchemy as sa

from wilkins_shared.errors import StorageFailure

if TYPE_CHECKING:
    from alembic.operations import Operations

Migration = Callable[["Operations"], None]


def migrate(connection: sa.Connection, migrations: Sequence[Migration]) -> None:
    """Run them in the caller's transaction. Alembic is imported only here, since few starts need it."""
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for migration in migrations:
        migration(operations)
    is_sqlite = connection.dialect.name == "sqlite"  # whose foreign keys are off meanwhile
    if is_sqlite and (orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
        raise StorageFailure(f"A migration was undone: it left rows of {orphan.table} without their parent.")
