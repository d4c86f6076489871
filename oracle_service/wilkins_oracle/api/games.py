"""Routes that host games."""

from fastapi import APIRouter

from wilkins_oracle.service import OracleService
from wilkins_shared.startup import Startup
from wilkins_shared.wire import AskMove, GameState, GuessMove, MoveReply, NewGame


def game_routes(startup: Startup[OracleService]) -> APIRouter:
    router = APIRouter(prefix="/games", tags=["games"])

    @router.post("", response_model_exclude_none=True)
    def start_game(game: NewGame | None = None) -> GameState:
        """Hide an item: the one given, or a random one."""
        game = game or NewGame()
        return startup.core.games.start(game.item, game.id, game.budget)

    @router.post("/{game_id}/ask")
    def ask_in_game(game_id: str, move: AskMove) -> MoveReply:
        """Spend a move on a question from the pool."""
        return startup.core.games.move(game_id, "ask", move.question, move.turn)

    @router.post("/{game_id}/guess")
    def guess_in_game(game_id: str, move: GuessMove) -> MoveReply:
        """Spend a move on a guess from the pool."""
        return startup.core.games.move(game_id, "guess", move.item, move.turn)

    @router.get("/{game_id}", response_model_exclude_none=True)
    def read_game(game_id: str) -> GameState:
        """The game so far. The item shows only once it is done."""
        return startup.core.games.state(game_id)

    return router
