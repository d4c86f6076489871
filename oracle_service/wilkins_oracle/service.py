"""Puts an oracle, or the proxy for an Interactor class, together from its settings."""

import secrets
from contextlib import ExitStack, closing
from dataclasses import dataclass

from prometheus_client import Histogram

from wilkins_oracle.engine_factory import open_engine
from wilkins_oracle.games.class_host import ClassHost
from wilkins_oracle.games.hosted import Games
from wilkins_oracle.games.oracle_host import OracleHost
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.oracle import Oracle
from wilkins_oracle.settings import InteractorSettings, OracleSettings
from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.ledger import Ledger


@dataclass(frozen=True)
class OracleService:
    oracle: Oracle
    games: Games
    database: Database


def open_oracle(settings: OracleSettings, metrics: OracleMetrics, resources: ExitStack) -> OracleService:
    """Load the engine and open the store. Both close with `resources`."""
    database, ledger = _open_games("oracle", settings, resources)  # a bad one shows before a slow model load
    oracle = resources.enter_context(closing(Oracle(open_engine(settings), database, settings, metrics)))
    return OracleService(oracle, Games(OracleHost(oracle), ledger, metrics.scores), database)


@dataclass(frozen=True)
class InteractorService:
    host: ClassHost
    games: Games
    database: Database


def open_interactor(
    settings: InteractorSettings, scores: Histogram, resources: ExitStack
) -> InteractorService:
    """Open the ledger and load the class. Both close with `resources`."""
    database, ledger = _open_games("interactor", settings, resources)
    store_id = database.settle("store_id", secrets.token_hex(8))
    host = resources.enter_context(closing(ClassHost(settings, store_id)))
    host.start()
    return InteractorService(host, Games(host, ledger, scores), database)


def _open_games(
    kind: str, settings: OracleSettings | InteractorSettings, resources: ExitStack
) -> tuple[Database, Ledger]:
    database = Database.open(settings.database_url, settings.data_dir / f"{kind}.db")
    ledger = Ledger(resources.enter_context(closing(database)), "game", settings.retention)
    if (owner := database.settle("games_of", kind)) != kind:
        raise InvalidInput(f"{database.name} holds an {owner}'s games. Give this {kind} its own database.")
    return database, ledger
