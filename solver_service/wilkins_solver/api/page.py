"""The web page: its files, and the names and pictures that it offers."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from wilkins_shared.errors import NotFound
from wilkins_shared.startup import Startup
from wilkins_shared.wire import Text
from wilkins_solver.games.pictures import picture_of
from wilkins_solver.games.presentation import WEB_FOLDER, TableNames, names_of
from wilkins_solver.service import SolverService

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
A_PICTURE: dict[int | str, dict[str, Any]] = {200: {"content": {"image/*": {}}}}


def page_routes(startup: Startup[SolverService]) -> APIRouter:
    router = APIRouter(tags=["page"])
    files = {path.name: path.read_bytes() for path in WEB_FOLDER.iterdir() if path.suffix in MEDIA_TYPES}

    @router.get("/", include_in_schema=False)
    async def page() -> Response:
        return await static_file("index.html")

    @router.get("/static/{name}", include_in_schema=False)
    async def static_file(name: str) -> Response:
        if name not in files:
            raise NotFound(f"The page has no file {name[:100]!r}.")
        return Response(files[name], headers=HEADERS, media_type=MEDIA_TYPES[Path(name).suffix])

    @router.get("/table/names")
    def table_names() -> TableNames:
        """The table's items and questions."""
        return names_of(startup.core.playbooks.table)

    @router.get("/solve/sessions/{id}/names")
    def session_names(id: str) -> TableNames:
        """The items and questions of the table that a session began on."""
        sessions = startup.held_core.sessions
        return names_of(sessions.actions.adviser.positions.table(sessions.read(id).header.setup))

    @router.get("/table/picture", response_class=Response, responses=A_PICTURE)
    def picture(item: Text) -> Response:
        """An item's picture, from the table's own folder and without its metadata."""
        table = startup.held_core.playbooks.table
        data, media_type = picture_of(table, (table.item_pool.spelling(item),))
        return Response(data, headers=HEADERS, media_type=media_type)

    @router.get("/table/state-picture", response_class=Response, responses=A_PICTURE)
    def state_picture(question: Text, option: Text) -> Response:
        """The picture of one of a question's options."""
        data, media_type = picture_of(startup.held_core.playbooks.table, (question, option))
        return Response(data, headers=HEADERS, media_type=media_type)

    return router
