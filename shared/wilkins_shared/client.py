"""The oracle service, seen from Python."""

import logging
import os
import secrets
import time
from collections.abc import Sequence
from itertools import chain, product
from typing import Any, Protocol, Self, TypeVar
from urllib.parse import quote

import httpx
import stamina
from pydantic import BaseModel, ValidationError

from wilkins_shared.cells import Cell, CellSource, Verdict
from wilkins_shared.deadlines import Waits
from wilkins_shared.errors import (
    Conflict,
    InvalidInput,
    NotAnOracle,
    NotFound,
    OracleFailure,
    Stopping,
    Unauthorized,
    WilkinsError,
    error_from_code,
    may_pass,
)
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tokens import clean_token
from wilkins_shared.wire import (
    BatchReply,
    ErrorReply,
    GameState,
    GridReply,
    MoveKind,
    MoveReply,
    OracleInfo,
    Origin,
    PoolsReply,
    WriteReply,
)

logging.getLogger("stamina").setLevel(logging.ERROR)  # a retry that fails for good is raised anyway

Model = TypeVar("Model", bound=BaseModel)

LOOPBACK = ("localhost", "127.0.0.1", "::1")
CELLS_PER_REQUEST = 10_000
BULK_TIMEOUT = 1800.0  # a model on a CPU needs minutes for one row; the oracle reports a stalled engine
URL_HINT = (
    "Give the address of `wilkins oracle serve`, with no /v1. "
    "A model server needs an oracle in front of it: wilkins oracle serve --engine remote --remote-url URL, "
    "or --engine chat for Ollama and hosted models."
)


class OracleLike(CellSource, Protocol):
    """An oracle, in this process or across a network. Safe to call from several threads."""

    def info(self) -> OracleInfo: ...

    def pools(self) -> Pools: ...


class OracleClient:
    """Every call is safe to repeat, so passing failures are retried for `patience` seconds.

    One try has `timeout` seconds in all, however its reply trickles in. Bulk calls have half an hour.
    """

    def __init__(
        self, url: str, token: str | None = None, *, patience: float = 20.0, timeout: float = 180.0
    ) -> None:
        base = _parse_url(url)
        token = clean_token(token or os.environ.get("WILKINS_TOKEN"))
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")
        self._patience = patience
        self._timeout = timeout
        self._origin: tuple[str, str] | None = None
        self._pools: Pools | None = None
        self._about_pools = ""
        self._waits = Waits()
        self._http = httpx.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            limits=httpx.Limits(max_keepalive_connections=64),  # callers bound their own number
            trust_env=base.host not in LOOPBACK,  # no proxy can reach this machine's loopback
            follow_redirects=False,  # a redirect would take the game, and the token, somewhere unchosen
        )

    def info(self) -> OracleInfo:
        info = self._call(OracleInfo, "/info")
        self._origin, self._about_pools = (info.oracle_id, info.store_id), info.about_pools
        return info

    def pools(self) -> Pools:
        """As they are now. While they do not change, they are the same object."""
        reply, pools = self._call(PoolsReply, "/pools"), self._pools
        if pools is None or (pools.items.names, pools.questions.names) != (reply.items, reply.questions):
            self._pools = pools = Pools.of(reply.items, reply.questions, self._about_pools)
        return pools

    def answer(self, cells: Sequence[Cell], *, any_subject: bool = False) -> list[Verdict]:
        """With `any_subject`, an item outside the oracle's pools is not taken for an animal."""
        parts = (list(cells[at : at + CELLS_PER_REQUEST]) for at in range(0, len(cells), CELLS_PER_REQUEST))
        return [verdict for part in parts for verdict in self._answer(part, any_subject)]

    def write(self, prompts: Sequence[str], max_tokens: int = 64) -> list[str]:
        """The model's greedy reply to each of up to 16 prompts."""
        body = {"prompts": list(prompts), "max_tokens": max_tokens}
        reply = self._call(WriteReply, "/write", body, BULK_TIMEOUT)
        self._check_origin(reply)
        return reply.texts

    def new_game(
        self,
        item: str | None = None,
        budget: int | None = None,
        *,
        game_id: str | None = None,
        open: bool = False,
        seed: int | None = None,
    ) -> GameState:
        """If `game_id` is in use, that game is returned as it stands."""
        game_id = game_id or secrets.token_hex(12)
        body = {"id": game_id, "item": item, "budget": budget, "open": open, "seed": seed}
        try:
            return self._call(GameState, "/games", body)
        except Conflict:  # an earlier try got through, and its reply was lost
            return self.game(game_id)

    def game(self, game_id: str) -> GameState:
        return self._call(GameState, f"/games/{quote(game_id, safe='')}")

    def move(self, game_id: str, turn: int, kind: MoveKind, text: str) -> MoveReply:
        body = {"question" if kind == "ask" else "item": text, "turn": turn}
        return self._call(MoveReply, f"/games/{quote(game_id, safe='')}/{kind}", body)

    def interrupt(self) -> None:
        """Make every call, waiting or yet to come, raise at once. For a service that is stopping."""
        self._waits.interrupt()

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(self, cells: list[Cell], any_subject: bool) -> list[Verdict]:
        items, questions = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        reply: GridReply | BatchReply
        if len(items) * len(questions) == len(cells) and cells == list(product(items, questions)):
            grid = {"items": items, "questions": questions, "any_subject": any_subject}
            reply = self._call(GridReply, "/ask/grid", grid, BULK_TIMEOUT)
            answers, margins = list(chain(*reply.answers)), list(chain(*reply.margins))
        else:
            pairs = [{"item": item, "question": question} for item, question in cells]
            batch = {"pairs": pairs, "any_subject": any_subject}
            reply = self._call(BatchReply, "/ask/batch", batch, BULK_TIMEOUT)
            answers, margins = reply.answers, reply.margins
        if not len(answers) == len(margins) == len(cells):
            raise OracleFailure(
                f"The oracle at {self.url} gave {len(answers)} answers for {len(cells)} cells."
            )
        self._check_origin(reply)
        unparsed = set(reply.unparsed)
        return [Verdict(answers[i] == "yes", margins[i], i not in unparsed) for i in range(len(cells))]

    def _check_origin(self, reply: Origin) -> None:
        if self._origin not in (None, (reply.oracle_id, reply.store_id)):
            raise OracleFailure(f"The oracle at {self.url} came back with another model or answer store.")

    def _call(
        self, model: type[Model], path: str, body: dict[str, Any] | None = None, timeout: float | None = None
    ) -> Model:
        retrying = stamina.retry(on=_retry_delay, attempts=None, timeout=self._patience, wait_jitter=0.1)
        return retrying(self._send)(model, path, body, timeout or self._timeout)

    def _send(self, model: type[Model], path: str, body: dict[str, Any] | None, timeout: float) -> Model:
        try:
            response, content = self._waits.within(timeout, lambda: self._fetch(path, body, timeout))
        except (httpx.RequestError, TimeoutError) as error:
            cause = f"{type(error).__name__}: {error}"
            hint = f" {URL_HINT}" if self.url.endswith("/v1") else ""
            raise OracleFailure(f"No reply from the oracle at {self.url} ({cause}).{hint}") from error
        if not response.is_success:
            refusal = self._error_in(path, response.status_code, content)
            if (delay := response.headers.get("Retry-After", "")).isdecimal():
                refusal.retry_after = min(int(delay), 30)
            raise refusal
        try:
            return model.model_validate_json(content)
        except ValidationError as error:
            raise self._stranger(path, "a reply of another shape") from error

    def _fetch(self, path: str, body: dict[str, Any] | None, timeout: float) -> tuple[httpx.Response, bytes]:
        deadline, content = time.monotonic() + timeout, bytearray()
        method, limits = "GET" if body is None else "POST", httpx.Timeout(timeout, connect=10)
        with self._http.stream(method, path, json=body, timeout=limits) as response:
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:  # the caller has gone, so let go of the connection
                    raise TimeoutError(f"no whole reply in {timeout:g} s")
                content += chunk
        return response, bytes(content)

    def _error_in(self, path: str, status: int, content: bytes) -> WilkinsError:
        try:
            error = error_from_code(**ErrorReply.model_validate_json(content).model_dump())
        except ValidationError:
            error = None
        if isinstance(error, Unauthorized):
            return Unauthorized(
                f"The oracle at {self.url} says that the token is missing or wrong. "
                "Give both sides the same --token, or WILKINS_TOKEN."
            )
        if isinstance(error, NotFound) and error.message == "Not Found.":  # the route, and not a game
            return self._stranger(path, "no such route", is_certain=True)
        if error is None and 400 <= status < 500 and status != 429:
            return self._stranger(path, f"HTTP {status}")
        return error or OracleFailure(f"The oracle at {self.url} replied with HTTP {status}.")

    def _stranger(self, path: str, reply: str, is_certain: bool = False) -> OracleFailure:
        """Unless the URL is plainly wrong, this may be a proxy whose oracle is not up yet."""
        kind = NotAnOracle if is_certain or (path == "/info" and self.url.endswith("/v1")) else OracleFailure
        return kind(f"{self.url}{path} did not reply as a Wilkins oracle does ({reply}). {URL_HINT}")


def _retry_delay(error: BaseException) -> bool | float:
    """Whether to try again, or after how many seconds."""
    if not isinstance(error, WilkinsError) or isinstance(error, Stopping) or not may_pass(error):
        return False
    return float(error.retry_after) if error.retry_after else True


def _parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InvalidInput(f"{url!r} is not a URL: {error}.") from error
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise InvalidInput(f"An oracle's URL looks like http://127.0.0.1:8000, not {url!r}.")
    return parsed
