"""Puts a solver together from its settings."""

import logging
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from prometheus_client import CollectorRegistry

from wilkins_shared.client import OracleClient
from wilkins_shared.metrics import score_histogram
from wilkins_shared.startup import Startup
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.health import check_database
from wilkins_shared.tables.table import Table
from wilkins_solver.building.follower import Follower
from wilkins_solver.evaluation.check import bare_headings, coded_columns
from wilkins_solver.evaluation.summaries import needing_words
from wilkins_solver.games.actions import Actions
from wilkins_solver.games.hidden import OracleHider
from wilkins_solver.games.hosted import RemotePlay
from wilkins_solver.games.hosts import Host
from wilkins_solver.games.pictures import checked_pictures
from wilkins_solver.games.sessions import Sessions, SessionStore
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import DEFAULT_INTERACTOR, SolverSettings
from wilkins_solver.solver import check_noise

DATABASE_FILE = "solver.db"
PATIENCE_SECONDS = 10.0  # before /solve gives up on an oracle; its caller can resume

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SolverService:
    playbooks: Playbooks
    remote: RemotePlay
    sessions: Sessions


def start_solver(
    settings: SolverSettings, registry: CollectorRegistry, startup: Startup[SolverService]
) -> None:
    """Publish the service on `startup` once there is a table, and again for each later one."""
    check_noise(settings.noise or 0, settings.margin_noise or 0)
    keep = startup.resources.enter_context
    database = keep(closing(Database.open(settings.database_url, settings.data_dir / DATABASE_FILE)))
    store = SessionStore(database, settings.retention)
    startup.checks.append(partial(check_database, database))
    scores = score_histogram(registry)
    planners = keep(ExitStack())

    def service_for(table: Table) -> SolverService:
        planners.close()  # the last table's plans are no longer wanted
        playbooks = planners.enter_context(closing(Playbooks(table, settings)))
        playbooks.best(table.manifest if hosts else None)  # starts on the plan that is likely to be wanted
        hider = OracleHider(hosts[DEFAULT_INTERACTOR], table) if DEFAULT_INTERACTOR in hosts else None
        remote = RemotePlay(playbooks, hosts, scores, has_own_pools=settings.pools is not None)
        return SolverService(playbooks, remote, Sessions(Actions(playbooks, settings, hider), store, scores))

    follower = None if settings.table else Follower(settings, startup, service_for)
    hosts = {name: _open_host(name, settings, startup, follower) for name in settings.hosts}
    if settings.table:
        for line in needing_words(coded_columns(settings.table), bare_headings(settings.table)):
            log.warning("%s", line)
        startup.publish(service_for(settings.table))
        startup.in_background(partial(_check_pictures, settings.table, startup))
    for host in hosts.values():
        startup.in_background(partial(host.watch, lambda: startup.core.playbooks.table, startup.stopping))
    if follower:
        follower.build()


def _check_pictures(table: Table, startup: Startup[SolverService]) -> None:
    """So that the table's author hears of a bad one at the start, and not from a player."""
    for _ in checked_pictures(table):
        if startup.stopping.is_set():
            return


def _open_host(
    name: str,
    settings: SolverSettings,
    startup: Startup[SolverService],
    follower: Follower[SolverService] | None,
) -> Host:
    url = settings.hosts[name]
    client = startup.resources.enter_context(OracleClient(url, settings.token, patience=PATIENCE_SECONDS))
    startup.interruptions.callback(client.interrupt)
    return Host(name, client, follower.check if follower and url == settings.oracles[0] else None)
