"""Routes that play a game a turn at a time."""

from fastapi import APIRouter

from wilkins_shared.startup import Startup
from wilkins_shared.wire import Text
from wilkins_solver.api.capacity import Capacity
from wilkins_solver.games.explanation import Explanation, explain
from wilkins_solver.games.transcript import Action
from wilkins_solver.games.wire import (
    AnswerRequest,
    FactRequest,
    ItemRequest,
    MoveRequest,
    NewSession,
    SessionState,
    TurnRequest,
)
from wilkins_solver.service import SolverService
from wilkins_solver.settings import DEFAULT_INTERACTOR


def session_routes(startup: Startup[SolverService], capacity: Capacity) -> APIRouter:
    """An open session has its own table, so it goes on while the service builds another."""
    router = APIRouter(prefix="/solve/sessions", tags=["sessions"])

    def act(id: str, turn: int, action: Action) -> SessionState:
        return startup.held_core.sessions.act(id, turn, action).state()

    @router.post("/{id}/answers")
    def answer(id: str, request: AnswerRequest) -> SessionState:
        """Answer the move. Sending a turn again replays its reply."""
        return act(id, request.turn, Action("answer", answer=request.answer))

    @router.post("")
    async def start_session(request: NewSession | None = None) -> SessionState:
        """Start a game in which the caller relays the answers, or makes the moves."""
        wanted = request or NewSession()
        host = DEFAULT_INTERACTOR if wanted.hidden else None
        return await capacity.run(host, lambda: startup.core.sessions.start(wanted).state())

    @router.get("/{id}")
    def read_session(id: str) -> SessionState:
        """The session as it stands."""
        return startup.held_core.sessions.read(id).state()

    @router.get("/{id}/explanation")
    def explain_session(id: str, item: Text | None = None) -> Explanation:
        """Why this move, which answers look wrong, and why not `item`."""
        sessions = startup.held_core.sessions
        return explain(sessions.actions.adviser, sessions.read(id), item)

    @router.post("/{id}/facts")
    def volunteer(id: str, request: FactRequest) -> SessionState:
        """Answer a question that was not asked, or change an earlier answer. It costs no move."""
        return act(id, request.turn, Action("fact", "ask", request.question, request.answer))

    @router.post("/{id}/undo")
    def undo(id: str, request: TurnRequest) -> SessionState:
        """Take back the last answer or fact. The turn number still goes up."""
        return act(id, request.turn, Action("undo"))

    @router.post("/{id}/item")
    def name_item(id: str, request: ItemRequest) -> SessionState:
        """Name the true item after the game, so that `wilkins table learn` can use it."""
        return act(id, request.turn, Action("item", text=request.item))

    @router.post("/{id}/moves")
    async def move(id: str, request: MoveRequest) -> SessionState:
        """Ask or guess, in a session that hides an item."""
        own = request.move
        action = Action("move", own.kind, own.text) if own else Action("move")
        return await capacity.run(DEFAULT_INTERACTOR, lambda: act(id, request.turn, action))

    @router.post("/{id}/give-up")
    def give_up(id: str, request: TurnRequest) -> SessionState:
        """End a session that hides an item, and reveal it."""
        return act(id, request.turn, Action("give up"))

    return router
