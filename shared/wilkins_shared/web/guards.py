"""What a request must pass before a route sees it: the token, and the limit on its size."""

import hmac
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wilkins_shared.errors import TooLarge, Unauthorized, WilkinsError
from wilkins_shared.web.errors import error_response


class Guards:
    """Plain ASGI middleware: the `BaseHTTPMiddleware` kind would cost more than a stored answer does."""

    def __init__(
        self, app: ASGIApp, token: str | None, is_public: Callable[[str], bool], max_body: int
    ) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._is_public = is_public
        self._max_body = max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_token(scope["path"], headers)
            self._check_size(int(headers.get("content-length", 0)))
            if "transfer-encoding" in headers:
                receive = await self._read_ahead(Request(scope, receive))
        except WilkinsError as error:
            return await error_response(error)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)

    def _check_token(self, path: str, headers: Headers) -> None:
        if self._token is None or self._is_public(path):
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if not hmac.compare_digest(token.encode("latin-1"), self._token) or scheme.lower() != "bearer":
            raise Unauthorized("The token is missing or wrong. Send the header Authorization: Bearer TOKEN.")

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            raise TooLarge(f"The body is over the limit of {self._max_body:,} bytes.", limit=self._max_body)

    async def _read_ahead(self, request: Request) -> Receive:
        """A chunked body states no length, so it is measured as it arrives."""
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            self._check_size(len(body))
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        return replay
