"""Routes that play a game a turn at a time."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import TypeAdapter

from wilkins_shared.startup import Startup
from wilkins_shared.wire import Text
from wilkins_solver.service import SolverService
from wilkins_solver.sessions.explanation import Explanation, explain
from wilkins_solver.sessions.transcript import Action, Session
from wilkins_solver.sessions.wire import (
    AnswerRequest,
    FactRequest,
    ItemRequest,
    MoveRequest,
    NewSession,
    SessionState,
    TurnRequest,
)

_STATE = TypeAdapter(SessionState)
_GIVES_STATE: dict[str, Any] = {"response_model": SessionState}


def session_routes(startup: Startup[SolverService]) -> APIRouter:
    router = APIRouter(prefix="/solve/sessions", tags=["sessions"])

    async def act(id: str, turn: int, action: Action) -> Response:
        return _reply(await run_in_threadpool(startup.core.sessions.act, id, turn, action))

    async def answer(id: str, request: AnswerRequest) -> Response:
        """Answer the move. Sending a turn again replays its reply."""
        return await act(id, request.turn, Action("answer", answer=request.answer))

    router.add_api_route(
        "/{id}/answers", answer, methods=["POST"], route_class_override=_quick_route(startup), **_GIVES_STATE
    )

    @router.post("", **_GIVES_STATE)
    def start_session(request: NewSession | None = None) -> Response:
        """Start a game in which the caller relays the answers, or makes the moves."""
        return _reply(startup.core.sessions.start(request or NewSession()))

    @router.get("/{id}", **_GIVES_STATE)
    def read_session(id: str) -> Response:
        """The session as it stands."""
        return _reply(startup.core.sessions.read(id))

    @router.get("/{id}/explanation")
    def explain_session(id: str, item: Text | None = None) -> Explanation:
        """Why this move, which answers look wrong, and why not `item`."""
        sessions = startup.core.sessions
        return explain(sessions.referee.adviser, sessions.read(id), item)

    @router.post("/{id}/facts", **_GIVES_STATE)
    async def volunteer(id: str, request: FactRequest) -> Response:
        """Answer a question that was not asked, or change an earlier answer. It costs no move."""
        return await act(id, request.turn, Action("fact", "ask", request.question, request.answer))

    @router.post("/{id}/undo", **_GIVES_STATE)
    async def undo(id: str, request: TurnRequest) -> Response:
        """Take back the last answer or fact. The turn number still goes up."""
        return await act(id, request.turn, Action("undo"))

    @router.post("/{id}/item", **_GIVES_STATE)
    async def name_item(id: str, request: ItemRequest) -> Response:
        """Name the true item after the game, so that `wilkins table learn` can use it."""
        return await act(id, request.turn, Action("item", text=request.item))

    @router.post("/{id}/moves", **_GIVES_STATE)
    async def move(id: str, request: MoveRequest) -> Response:
        """Ask or guess, in a session that hides an item."""
        own = request.move
        return await act(id, request.turn, Action("move", own.kind, own.text) if own else Action("move"))

    return router


def _quick_route(startup: Startup[SolverService]) -> type[APIRoute]:
    """Plays a relay's ordinary turn before FastAPI's own parsing, which costs as much as the turn."""

    class QuickRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            usual = super().get_route_handler()

            async def handle(request: Request) -> Response:
                body, session = await _well_formed_answer(request), None
                if body:
                    id, action = request.path_params["id"], Action("answer", answer=body.answer)
                    session = startup.core.sessions.act_at_once(id, body.turn, action)
                return _reply(session) if session else await usual(request)

            return handle

    return QuickRoute


async def _well_formed_answer(request: Request) -> AnswerRequest | None:
    if request.headers.get("content-type") == "application/json":
        with suppress(Exception):  # the usual handler meets the same fault, and words it
            return AnswerRequest.model_validate_json(await request.body())
    return None


def _reply(session: Session) -> Response:
    """Skips FastAPI's check of the reply, which would cost more than the turn."""
    return Response(_STATE.dump_json(session.state()), media_type="application/json")
