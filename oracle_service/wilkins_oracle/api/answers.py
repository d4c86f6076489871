"""Routes that answer cells, singly and in bulk."""

from itertools import product
from typing import Any, TypeVar

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from wilkins_oracle.oracle import Oracle
from wilkins_oracle.service import OracleService
from wilkins_shared.cells import Cell
from wilkins_shared.errors import TooLarge
from wilkins_shared.startup import Startup
from wilkins_shared.wire import (
    MAX_REQUEST_CELLS,
    AskReply,
    BatchReply,
    BatchRequest,
    GridReply,
    GridRequest,
    OracleInfo,
    Pair,
    PoolsReply,
)

Value = TypeVar("Value")


def answer_routes(startup: Startup[OracleService]) -> APIRouter:
    router = APIRouter(tags=["answers"])

    @router.post("/ask")
    async def ask(pair: Pair) -> AskReply:
        """Answer one question about one item. A model engine takes any text."""
        oracle, cell = startup.core.oracle, (pair.item, pair.question)
        verdict = oracle.recall(cell) or await run_in_threadpool(oracle.ask, cell)
        return AskReply(answer="yes" if verdict.yes else "no", margin=verdict.margin)

    @router.post("/ask/batch")
    def ask_batch(batch: BatchRequest) -> BatchReply:
        """Answer any pairs, in order."""
        return BatchReply(
            **_in_bulk(startup.core.oracle, [(pair.item, pair.question) for pair in batch.pairs])
        )

    @router.post("/ask/grid")
    def ask_grid(grid: GridRequest) -> GridReply:
        """Answer every question for every item, a row per item."""
        height, width = len(grid.items), len(grid.questions)
        if height * width > MAX_REQUEST_CELLS:
            message = f"{height:,} × {width:,} cells are over the limit of {MAX_REQUEST_CELLS:,} a request."
            raise TooLarge(message, limit=MAX_REQUEST_CELLS)
        reply = _in_bulk(startup.core.oracle, list(product(grid.items, grid.questions)))
        reply.update({name: _rows(reply[name], height, width) for name in ("answers", "margins")})
        return GridReply(**reply)

    @router.get("/info")
    async def info() -> OracleInfo:
        """What decides this oracle's answers."""
        return startup.core.oracle.info()

    @router.get("/pools")
    async def pools() -> PoolsReply:
        """The items and questions that games may use."""
        served = startup.core.oracle.pools()
        return PoolsReply(items=served.items.names, questions=served.questions.names)

    return router


def _in_bulk(oracle: Oracle, cells: list[Cell]) -> dict[str, Any]:
    verdicts = oracle.answer(cells)
    return {
        "oracle_id": oracle.info().oracle_id,
        "store_id": oracle.info().store_id,
        "answers": ["yes" if verdict.yes else "no" for verdict in verdicts],
        "margins": [verdict.margin for verdict in verdicts],
        "unparsed": [position for position, verdict in enumerate(verdicts) if not verdict.parsed],
    }


def _rows(values: list[Value], height: int, width: int) -> list[list[Value]]:
    return [values[row * width : (row + 1) * width] for row in range(height)]
