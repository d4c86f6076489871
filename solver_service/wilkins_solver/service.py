"""Puts a solver together from its settings."""

from contextlib import closing
from dataclasses import dataclass

from prometheus_client import CollectorRegistry

from wilkins_shared.client import OracleClient
from wilkins_shared.metrics import score_histogram
from wilkins_shared.startup import Startup
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.table import Table
from wilkins_solver.building.startup import StartupBuild
from wilkins_solver.games.actions import Referee
from wilkins_solver.games.hidden import OracleHider
from wilkins_solver.games.hosted import DEFAULT_INTERACTOR, RemotePlay
from wilkins_solver.games.sessions import Sessions, SessionStore
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import SolverSettings
from wilkins_solver.solver import check_noise

DATABASE_FILE = "solver.db"
PATIENCE_SECONDS = 10.0  # before /solve gives up on an oracle; its caller can resume


@dataclass(frozen=True)
class SolverService:
    playbooks: Playbooks
    remote: RemotePlay
    sessions: Sessions


def start_solver(
    settings: SolverSettings, registry: CollectorRegistry, startup: Startup[SolverService]
) -> None:
    """Publish the service on `startup` once there is a table."""
    check_noise(settings.noise or 0, settings.margin_noise or 0)
    keep = startup.resources.enter_context
    database = keep(closing(Database.open(settings.database_url, settings.data_dir / DATABASE_FILE)))
    store = SessionStore(database, settings.retention)
    scores = score_histogram(registry)
    urls = dict(zip([DEFAULT_INTERACTOR], settings.oracles, strict=False)) | settings.interactors
    hosts = {
        name: keep(OracleClient(url, settings.token, patience=PATIENCE_SECONDS)) for name, url in urls.items()
    }
    hider = OracleHider(hosts[DEFAULT_INTERACTOR]) if DEFAULT_INTERACTOR in hosts else None

    def serve(table: Table) -> None:
        playbooks = keep(closing(Playbooks(table, settings)))
        playbooks.best(table.manifest if hosts else None)  # starts on the plan that is likely to be wanted
        sessions = Sessions(Referee(playbooks, settings, hider), store, scores)
        startup.publish(SolverService(playbooks, RemotePlay(playbooks, hosts, scores), sessions))

    if settings.table is None:
        StartupBuild(settings, startup).run(serve)
    else:
        serve(settings.table)
