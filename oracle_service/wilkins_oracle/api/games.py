"""Routes that host games, and say who replies in them."""

from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, Request

from wilkins_oracle.games.hosted import Games
from wilkins_shared.web.departure import while_wanted
from wilkins_shared.wire import AskMove, GameState, GuessMove, MoveReply, NewGame, OracleInfo, PoolsReply


def game_routes(games: Callable[[], Games]) -> APIRouter:
    """`games` raises `NotReady` until the service has started."""
    router = APIRouter(tags=["games"])

    @router.get("/info")
    async def info() -> OracleInfo:
        """What decides this service's answers."""
        return games().host.info()

    @router.get("/pools")
    async def pools() -> PoolsReply:
        """The items and questions that games may use."""
        served = games().host.pools()
        return PoolsReply(items=served.items.names, questions=served.questions.names)

    @router.post("/games", response_model_exclude_none=True)
    async def start_game(request: Request, game: NewGame | None = None) -> GameState:
        """Hide an item: the one given, the one that the seed picks, or a random one."""
        return await while_wanted(request, partial(games().start, game or NewGame()))

    @router.post("/games/{game_id}/ask", response_model_exclude_none=True)
    async def ask_in_game(request: Request, game_id: str, move: AskMove) -> MoveReply:
        """Spend a move on a question: one from the pool, or any in an open game."""
        return await while_wanted(request, partial(games().move, game_id, "ask", move.question, move.turn))

    @router.post("/games/{game_id}/guess", response_model_exclude_none=True)
    async def guess_in_game(request: Request, game_id: str, move: GuessMove) -> MoveReply:
        """Spend a move on a guess: an item from the pool, or any text in an open game."""
        return await while_wanted(request, partial(games().move, game_id, "guess", move.item, move.turn))

    @router.get("/games/{game_id}", response_model_exclude_none=True)
    def read_game(game_id: str) -> GameState:
        """The game so far. The item shows only once it is done."""
        return games().state(game_id)

    return router
