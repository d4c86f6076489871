"""Routes that answer cells, singly and in bulk, and the one that writes text."""

import threading
from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any, TypeVar

from fastapi import APIRouter, Request

from wilkins_oracle.oracle import Oracle
from wilkins_oracle.service import OracleService
from wilkins_shared.cells import Cell
from wilkins_shared.errors import TooLarge
from wilkins_shared.startup import Startup
from wilkins_shared.web.departure import while_wanted
from wilkins_shared.web.room import Room
from wilkins_shared.wire import (
    MAX_REQUEST_CELLS,
    AskReply,
    BatchReply,
    BatchRequest,
    GridReply,
    GridRequest,
    Pair,
    WriteReply,
    WriteRequest,
)

BYTES_PER_CELL = 50  # about a pair in JSON, so a body's length tells its cells before it is read

Value = TypeVar("Value")


def room_for(cells: int) -> Room:
    return Room(cells * BYTES_PER_CELL, largest=MAX_REQUEST_CELLS * BYTES_PER_CELL)


def answer_routes(startup: Startup[OracleService], offers_writing: bool) -> APIRouter:
    """Unless it `offers_writing`, /write is left out of /docs, where it could only be refused."""
    router = APIRouter(tags=["answers"])

    async def in_bulk(
        request: Request, cells: Iterable[Cell], count: int, any_subject: bool
    ) -> dict[str, Any]:
        request.state.lease.cover(count * BYTES_PER_CELL)
        return await while_wanted(request, partial(_bulk_reply, startup.core.oracle, cells, any_subject))

    @router.post("/ask", response_model_exclude_defaults=True)
    async def ask(request: Request, pair: Pair) -> AskReply:
        """Answer one question about one item. A model engine takes any text."""
        oracle, cell = startup.core.oracle, (pair.item, pair.question)
        verdict = oracle.recall(cell) or await while_wanted(request, partial(oracle.ask, cell))
        return AskReply(
            answer="yes" if verdict.yes else "no", margin=verdict.margin, unparsed=not verdict.parsed
        )

    @router.post("/ask/batch")
    async def ask_batch(request: Request, batch: BatchRequest) -> BatchReply:
        """Answer any pairs, in order."""
        cells = ((pair.item, pair.question) for pair in batch.pairs)
        return BatchReply(**await in_bulk(request, cells, len(batch.pairs), batch.any_subject))

    @router.post("/ask/grid")
    async def ask_grid(request: Request, grid: GridRequest) -> GridReply:
        """Answer every question for every item, a row per item."""
        height, width = len(grid.items), len(grid.questions)
        if height * width > MAX_REQUEST_CELLS:
            message = f"{height:,} × {width:,} cells are over the limit of {MAX_REQUEST_CELLS:,} a request."
            raise TooLarge(message, limit=MAX_REQUEST_CELLS)
        reply = await in_bulk(request, product(grid.items, grid.questions), height * width, grid.any_subject)
        reply.update({name: _rows(reply[name], height, width) for name in ("answers", "margins")})
        return GridReply(**reply)

    @router.post("/write", include_in_schema=offers_writing)
    async def write(request: Request, order: WriteRequest) -> WriteReply:
        """Have the model write a short reply to each prompt. It waits in line with bulk work."""
        oracle = startup.core.oracle
        texts = await while_wanted(request, partial(oracle.write, order.prompts, order.max_tokens))
        return WriteReply(oracle_id=oracle.info().oracle_id, store_id=oracle.info().store_id, texts=texts)

    return router


def _bulk_reply(
    oracle: Oracle, cells: Iterable[Cell], any_subject: bool, gone: threading.Event
) -> dict[str, Any]:
    verdicts = oracle.answer(list(cells), gone=gone, any_subject=any_subject)
    return {
        "oracle_id": oracle.info().oracle_id,
        "store_id": oracle.info().store_id,
        "answers": ["yes" if verdict.yes else "no" for verdict in verdicts],
        "margins": [verdict.margin for verdict in verdicts],
        "unparsed": [position for position, verdict in enumerate(verdicts) if not verdict.parsed],
    }


def _rows(values: list[Value], height: int, width: int) -> list[list[Value]]:
    return [values[row * width : (row + 1) * width] for row in range(height)]
