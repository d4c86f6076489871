"""The parts of an app that both services have: guards, errors, health and metrics."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from fastapi import APIRouter, FastAPI, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest

from wilkins_shared.startup import Startup
from wilkins_shared.tokens import clean_token
from wilkins_shared.web.errors import ERROR_RESPONSES, handle_errors
from wilkins_shared.web.guards import Guards
from wilkins_shared.web.readiness import Readiness
from wilkins_shared.web.reference import Examples, describe
from wilkins_shared.web.room import Room

# More than the oracle's queue holds, so that bulk callers who wait never keep a game turn from a thread.
THREADS = 256
PUBLIC_PATHS = frozenset({"/healthz", "/readyz", "/docs", "/openapi.json", "/"})


def service_app(
    title: str, examples: Examples, token: str | None, max_body: int, room: Room | None = None
) -> FastAPI:
    app = FastAPIOffline(  # whose /docs needs no internet
        title=title,
        version=version("wilkins"),
        lifespan=_lifespan,
        responses=ERROR_RESPONSES,
        redoc_url=None,
        static_url="/static/docs",
        swagger_ui_parameters={"tryItOutEnabled": True},
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    describe(app, examples)
    room = room or Room(32 * max_body, max_body)
    app.add_middleware(Guards, token=clean_token(token), is_public=_is_public, max_body=max_body, room=room)
    handle_errors(app)
    return app


def health_routes(startup: Startup[Any], registry: CollectorRegistry) -> APIRouter:
    router = APIRouter(tags=["health"])
    readiness = Readiness(startup.checks)
    ProcessCollector(registry=registry)

    @router.get("/healthz")
    async def healthz() -> dict[str, str]:
        """200 while the process runs."""
        return {"status": "ok"}

    @router.get("/readyz")
    async def readyz() -> dict[str, str]:
        """503 until the model or the table is ready, with progress, and while a part has failed."""
        _ = startup.core
        await readiness.check()
        return {"status": "ready"}

    @router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _is_public(path: str) -> bool:
    return path in PUBLIC_PATHS or path.startswith("/static/")


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield
