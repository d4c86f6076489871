"""The web page: its files, and the names and pictures that it offers."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from wilkins_shared.errors import NotFound
from wilkins_shared.startup import Startup
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_shared.wire import Text
from wilkins_solver.games.wording import subject_of
from wilkins_solver.service import SolverService

FOLDER = Path(__file__).parent.parent / "web"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
PICTURE_TYPES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")}
PICTURE_TYPES[".jpg"] = "image/jpeg"  # and no SVG, which can hold scripts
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


@dataclass(frozen=True)
class TraitNames:
    text: str
    options: tuple[str, ...]  # none for a number
    unit: str
    questions: tuple[str, ...]  # the yes/no questions that it stands for


@dataclass(frozen=True)
class TableNames:
    subject: str  # what to call an item: "animal" or "thing"
    items: list[str]
    questions: list[str]
    traits: list[TraitNames]
    help: dict[str, str]
    pictures: list[str]  # the items that have one
    links: dict[str, str]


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
        return _names(startup.core.playbooks.table)

    @router.get("/solve/sessions/{id}/names")
    def session_names(id: str) -> TableNames:
        """The items and questions of the table that a session began on."""
        sessions = startup.held_core.sessions
        return _names(sessions.actions.adviser.positions.table(sessions.read(id).header.setup))

    @router.get("/table/picture", response_class=Response, responses={200: {"content": {"image/*": {}}}})
    def picture(item: Text) -> Response:
        """An item's picture, from the table's own folder."""
        path = _picture_of(startup.held_core.playbooks.table, item)
        return FileResponse(path, headers=HEADERS, media_type=PICTURE_TYPES[path.suffix.lower()])

    return router


def _names(table: Table) -> TableNames:
    traits = [
        TraitNames(
            each.text, *((each.options, "") if isinstance(each, Choice) else ((), each.unit)), each.questions
        )
        for each in table.traits
    ]
    notes, subject = table.notes, subject_of(table.questions)
    links = {
        item: url for item, url in notes.links.items() if url.lower().startswith(("http://", "https://"))
    }
    return TableNames(subject, table.items, table.questions, traits, notes.help, list(notes.pictures), links)


def _picture_of(table: Table, item: str) -> Path:
    """A table may come from anyone, so neither a path nor a symbolic link may lead out of its folder."""
    name = table.item_pool.spelling(item)
    if table.folder and name in table.notes.pictures:
        with suppress(OSError, ValueError):
            path = (table.folder / table.notes.pictures[name]).resolve()
            if (
                path.is_relative_to(table.folder.resolve())
                and path.suffix.lower() in PICTURE_TYPES
                and path.is_file()
            ):
                return path
    raise NotFound(f"The table's folder has no picture of {name!r}.")
