"""Every failure leaves as the same JSON shape: a stable `code`, a `message` and any details."""

import json
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from wilkins_shared.errors import InvalidInput, NotReady, Unauthorized, WilkinsError
from wilkins_shared.game import ID_PATTERN
from wilkins_shared.logs import log_event
from wilkins_shared.wire import ErrorReply

ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "The request was refused, and cost nothing."},
    503: {"model": ErrorReply, "description": "Not ready, or a dependency failed. Safe to repeat."},
}

_PATTERN_RULES = {
    r"\S": "must not be blank",
    ID_PATTERN: "must be 1 to 128 letters, digits or _.:- and start with a letter, a digit or _",
}


def error_response(error: WilkinsError) -> Response:
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    return _json(error.status, {"code": error.code, "message": error.message, **error.details}, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(WilkinsError)
    async def known(_: Request, error: WilkinsError) -> Response:
        if error.status >= 500 and not isinstance(error, NotReady):
            log_event("request_failed", logging.ERROR, code=error.code, message=error.message)
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return error_response(InvalidInput("Send JSON, with the header Content-Type: application/json."))
        return error_response(InvalidInput(" ".join(map(_describe, error.errors()[:3]))))

    @app.exception_handler(HTTPException)
    async def from_framework(_: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        return _json(error.status_code, {"code": code, "message": f"{error.detail}."}, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return error_response(WilkinsError(f"Unexpected {type(error).__name__}. The service's log has more."))


def _describe(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not JSON: {problem['ctx']['error']}."
    field = ".".join(map(str, problem["loc"][1:]))[:100] or "body"
    return f"{field}: {_PATTERN_RULES.get(problem.get('ctx', {}).get('pattern'), problem['msg'])}."


def _json(status: int, body: dict[str, Any], headers: Any) -> Response:
    # Escaped to ASCII, since a message may quote text that is not valid Unicode.
    return Response(json.dumps(body), status, headers, media_type="application/json")
