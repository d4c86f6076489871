"""Routes that play hosted games, one or many."""

import asyncio
import secrets
from functools import partial

from fastapi import APIRouter
from pydantic import AliasChoices, Field

from wilkins_shared.errors import InvalidInput
from wilkins_shared.logs import log_event
from wilkins_shared.startup import Startup
from wilkins_shared.wire import ITEM_OR_ANIMAL, Id, Request, Text
from wilkins_solver.api.capacity import Capacity
from wilkins_solver.games.batch import Batch, SolvedBatch
from wilkins_solver.games.hosted import SolvedGame, naming
from wilkins_solver.games.hosts import Host
from wilkins_solver.service import SolverService

MAX_BATCH_ITEMS = 10_000
GAMES_AT_ONCE = 8  # in one batch


class SolveRequest(Request):
    game_id: Id | None = Field(default=None, description="A game to play, or to resume.")
    item: Text | None = Field(default=None, validation_alias=ITEM_OR_ANIMAL, description="For a new game.")
    interactor: Text | None = Field(default=None, description="One that the operator has named.")


class SolveBatchRequest(Request):
    items: list[Text] = Field(
        validation_alias=AliasChoices("items", "animals"),
        min_length=1,
        max_length=MAX_BATCH_ITEMS,
        fail_fast=True,
        description="One game each. An item may come more than once.",
    )
    interactor: Text | None = Field(default=None, description="One that the operator has named.")
    id: Id | None = Field(default=None, description="The same id and items resume the same games.")


def solve_routes(startup: Startup[SolverService], capacity: Capacity) -> APIRouter:
    router = APIRouter(tags=["solve"])

    @router.post("/solve")
    async def solve(request: SolveRequest | None = None) -> SolvedGame:
        """Play a game to its end. With no game and no item, the oracle hides a random one."""
        asked = request or SolveRequest()
        if asked.game_id and asked.item:
            raise InvalidInput("A game that exists has its item: give game_id or item, not both.")
        if game_id := asked.game_id:
            with naming(game_id=game_id):
                host = startup.core.remote.host(asked.interactor)
                return await capacity.run(host.name, lambda: startup.core.remote.resume(host, game_id))
        host = startup.core.remote.host(asked.interactor)
        return await capacity.run(host.name, lambda: startup.core.remote.start(host, asked.item))

    @router.post("/solve/batch")
    async def solve_batch(request: SolveBatchRequest) -> SolvedBatch:
        """Play a game for each item, several at once. Repeat it with its `id` to resume or re-read."""
        id, n = request.id or secrets.token_hex(12), len(request.items)

        def prepare(host: Host) -> Batch:
            remote = startup.core.remote
            return Batch(id, request.items, remote, remote.seat(host))

        with naming(id=id):
            host = startup.core.remote.host(request.interactor)
            batch = await capacity.run(host.name, partial(prepare, host))
            log_event("batch_started", id=id, n=n, host=host.name)
            await play_all(batch, n, host)
        result = batch.result()
        log_event("batch_over", id=id, n=n, mean_score=round(result.mean_score, 4))
        return result

    async def play_all(batch: Batch, n: int, host: Host) -> None:
        """After a failure no game starts, and those in play go on to their end."""
        positions = iter(range(n))
        failures: list[Exception] = []

        async def play_some() -> None:
            while not failures and (position := next(positions, None)) is not None:
                try:
                    await capacity.run(host.name, partial(batch.play, position))
                except Exception as error:
                    failures.append(error)

        await asyncio.gather(*(play_some() for _ in range(GAMES_AT_ONCE)))
        if failures:
            with naming(finished=len(batch.finished)):
                raise failures[0]

    return router
