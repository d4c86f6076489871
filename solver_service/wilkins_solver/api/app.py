"""The solver's app factory."""

from functools import partial

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from wilkins_shared.startup import Startup
from wilkins_shared.web.app import health_routes, service_app
from wilkins_solver.api.capacity import Capacity
from wilkins_solver.api.examples import EXAMPLES
from wilkins_solver.api.page import page_routes
from wilkins_solver.api.sessions import session_routes
from wilkins_solver.api.solve import solve_routes
from wilkins_solver.api.table import table_routes
from wilkins_solver.service import SolverService, start_solver
from wilkins_solver.settings import SolverSettings

MAX_BODY_BYTES = 4 * 2**20  # a batch of 2,000 of the longest names, or 10,000 long ones


def solver_app(settings: SolverSettings) -> tuple[FastAPI, Startup[SolverService]]:
    registry = CollectorRegistry()
    startup = Startup(partial(start_solver, settings, registry))
    capacity = Capacity(settings.hosts)
    app = service_app("Wilkins solver", EXAMPLES, settings.token, MAX_BODY_BYTES)
    app.include_router(session_routes(startup, capacity))
    app.include_router(solve_routes(startup, capacity))
    app.include_router(table_routes(startup))
    app.include_router(page_routes(startup))
    app.include_router(health_routes(startup, registry))
    return app, startup
