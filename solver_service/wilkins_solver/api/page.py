"""The web page: its files, and the names that it offers."""

from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, Response

from wilkins_shared.errors import NotFound
from wilkins_shared.startup import Startup
from wilkins_solver.games.wording import subject_of
from wilkins_solver.service import SolverService

FOLDER = Path(__file__).parent.parent / "web"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class TableNames:
    subject: str  # what to call an item: "animal" or "thing"
    items: list[str]
    questions: list[str]


def page_routes(startup: Startup[SolverService]) -> APIRouter:
    router = APIRouter(tags=["page"])
    files = {path.name: path.read_bytes() for path in FOLDER.iterdir() if path.suffix in MEDIA_TYPES}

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
        table = startup.core.playbooks.table
        return TableNames(subject_of(table.questions), table.items, table.questions)

    return router
