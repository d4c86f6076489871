"""The app factories of the oracle, and of the proxy for an Interactor class."""

import math
from functools import partial

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from wilkins_oracle.api.answers import answer_routes, room_for
from wilkins_oracle.api.examples import EXAMPLES
from wilkins_oracle.api.games import game_routes
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.service import InteractorService, OracleService, open_interactor, open_oracle
from wilkins_oracle.settings import InteractorSettings, OracleSettings
from wilkins_shared.metrics import score_histogram
from wilkins_shared.startup import Startup
from wilkins_shared.storage.health import check_database
from wilkins_shared.web.app import health_routes, service_app

MAX_BODY_BYTES = 8 * 2**20
MAX_MOVE_BYTES = 64 * 2**10


def oracle_app(settings: OracleSettings, token: str | None) -> tuple[FastAPI, Startup[OracleService]]:
    metrics = OracleMetrics()

    def load(startup: Startup[OracleService]) -> None:
        startup.report(
            "loading", f"The {settings.engine} engine is loading. A first start may download weights."
        )
        service = open_oracle(settings, metrics, startup.resources)
        startup.checks += [partial(check_database, service.database), service.oracle.watchdog.check]
        # Only a new process frees a hung thread and its GPU. But it would not bring a remote server back.
        patience = math.inf if settings.engine in ("remote", "chat") else settings.engine_patience
        is_free = settings.engine != "chat"  # a host may charge for each probe
        service.oracle.watchdog.watch(patience, startup.fail, when_idle=is_free)
        startup.publish(service)

    startup = Startup(load)
    app = service_app("Wilkins oracle", EXAMPLES, token, MAX_BODY_BYTES, room_for(settings.queue_cells))
    app.include_router(answer_routes(startup, offers_writing=settings.engine != "recorded"))
    app.include_router(game_routes(lambda: startup.core.games))
    app.include_router(health_routes(startup, metrics.registry))
    return app, startup


def interactor_app(
    settings: InteractorSettings, token: str | None
) -> tuple[FastAPI, Startup[InteractorService]]:
    registry = CollectorRegistry()

    def load(startup: Startup[InteractorService]) -> None:
        startup.report("loading", f"{settings.code.name} is loading. Its first instance may load a model.")
        service = open_interactor(settings, score_histogram(registry), startup.resources)
        startup.checks += [partial(check_database, service.database), service.host.check]
        startup.publish(service)

    startup = Startup(load)
    app = service_app("Wilkins interactor", EXAMPLES, token, MAX_MOVE_BYTES)
    app.include_router(game_routes(lambda: startup.core.games))
    app.include_router(health_routes(startup, registry))
    return app, startup
