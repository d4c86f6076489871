"""Routes that describe the table in service, and hand it out."""

import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Response

from wilkins_shared.startup import Startup
from wilkins_shared.tables.table import Manifest
from wilkins_solver.service import SolverService

MEDIA_TYPES = {
    "npz": "application/octet-stream",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
A_FILE: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}}


@dataclass(frozen=True, kw_only=True)
class TableReply(Manifest):
    digest: str
    items: int
    questions: int
    known_cells: int


def table_routes(startup: Startup[SolverService]) -> APIRouter:
    router = APIRouter(tags=["table"])

    @router.get("/table")
    def describe_table() -> TableReply:
        """The table's size, and where its answers came from."""
        table = startup.core.playbooks.table
        items, questions = table.shape
        return TableReply(
            digest=table.digest,
            items=items,
            questions=questions,
            known_cells=table.known_cells,
            **asdict(table.manifest),
        )

    @router.get("/table/file", response_class=Response, responses=A_FILE)
    def download_table(format: Literal["npz", "csv", "xlsx"] = "npz") -> Response:
        """The table as a file. Only `npz` keeps every margin and the manifest."""
        table = startup.core.playbooks.table
        with tempfile.TemporaryDirectory(prefix="wilkins-") as folder:
            path = Path(folder, f"table-{table.digest}.{format}")
            table.save(path)
            headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
            return Response(path.read_bytes(), headers=headers, media_type=MEDIA_TYPES[format])

    return router
