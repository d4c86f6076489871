"""What a request must pass before a route sees it: the token, the limit on its size, and room to hold it."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wilkins_shared.errors import TooLarge, Unauthorized, WilkinsError
from wilkins_shared.web.errors import error_response
from wilkins_shared.web.room import FREE_BYTES, Lease, Room

STALL_SECONDS = 15.0
SLOWEST_UPLOAD = 50_000  # bytes a second


class SlowUpload(WilkinsError):
    code = "slow_upload"
    status = 408


class Guards:
    """Plain ASGI middleware: the `BaseHTTPMiddleware` kind would cost more than a stored answer does."""

    def __init__(
        self, app: ASGIApp, token: str | None, is_public: Callable[[str], bool], max_body: int, room: Room
    ) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._is_public = is_public
        self._max_body = max_body
        self._room = room

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        request.state.lease = lease = Lease(self._room)  # a route whose work outgrows its body covers that
        body = request.stream()
        try:
            self._check_token(request)
            self._admit(size := int(request.headers.get("content-length", 0)), lease)
            if size > FREE_BYTES or "transfer-encoding" in request.headers:
                receive = _replaying(await self._read(body, lease), receive)
            return await self._app(scope, receive, send)
        except WilkinsError as error:  # a guard's: those of routes have become replies by now
            refusal = error_response(error)
        except ClientDisconnect:
            return None
        finally:
            lease.release()
        await send(
            {"type": "http.response.start", "status": refusal.status_code, "headers": refusal.raw_headers}
        )
        await send({"type": "http.response.body", "body": refusal.body, "more_body": True})
        await _discard(body)
        return await send({"type": "http.response.body"})

    def _check_token(self, request: Request) -> None:
        if self._token is None or self._is_public(request.scope["path"]):
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if not hmac.compare_digest(token.encode("latin-1"), self._token) or scheme.lower() != "bearer":
            raise Unauthorized("The token is missing or wrong. Send the header Authorization: Bearer TOKEN.")

    def _admit(self, size: int, lease: Lease) -> None:
        if size > self._max_body:
            raise TooLarge(f"The body is over the limit of {self._max_body:,} bytes.", limit=self._max_body)
        lease.cover(size)

    async def _read(self, chunks: AsyncIterator[bytes], lease: Lease) -> bytes:
        """Measure the body as it arrives, since a chunked one states no length. Each chunk buys time."""
        body, now = bytearray(), asyncio.get_running_loop().time
        deadline = now() + STALL_SECONDS
        try:
            async with asyncio.timeout_at(deadline) as timer:
                async for chunk in chunks:
                    self._admit(len(body) + len(chunk), lease)
                    body += chunk
                    deadline = min(deadline + len(chunk) / SLOWEST_UPLOAD, now() + STALL_SECONDS)
                    timer.reschedule(deadline)
        except TimeoutError:
            raise SlowUpload(
                f"The body paused for {STALL_SECONDS:g} s, or fell below {SLOWEST_UPLOAD:,} bytes a second."
            ) from None
        return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _discard(chunks: AsyncIterator[bytes]) -> None:
    """A client that is still sending when its connection closes gets a reset in place of the reply."""
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(STALL_SECONDS):
            async for _ in chunks:
                pass
