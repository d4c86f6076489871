"""Routes that play a hosted game, and describe the table."""

from dataclasses import asdict, dataclass

from fastapi import APIRouter
from pydantic import Field

from wilkins_shared.startup import Startup
from wilkins_shared.tables.table import Manifest
from wilkins_shared.wire import ITEM_OR_ANIMAL, Id, Request, Text
from wilkins_solver.games.hosted import SolvedGame
from wilkins_solver.service import SolverService


class SolveRequest(Request):
    game_id: Id | None = Field(default=None, description="A game to play, or to resume.")
    item: Text | None = Field(default=None, validation_alias=ITEM_OR_ANIMAL, description="For a new game.")
    interactor: Text | None = Field(default=None, description="One that the operator has named.")


@dataclass(frozen=True, kw_only=True)
class TableReply(Manifest):
    digest: str
    items: int
    questions: int
    known_cells: int


def solve_routes(startup: Startup[SolverService]) -> APIRouter:
    router = APIRouter(tags=["solve"])

    @router.post("/solve")
    def solve(request: SolveRequest | None = None) -> SolvedGame:
        """Play a game to its end. With no game and no item, the oracle hides a random one."""
        request = request or SolveRequest()
        return startup.core.remote.solve(request.interactor, request.game_id, request.item)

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

    return router
