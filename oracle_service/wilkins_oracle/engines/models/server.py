"""HTTP to an OpenAI-compatible server: its address, its models, retries, and clear failures."""

import math
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import PurePosixPath
from typing import Any, TypeVar

import httpx
import stamina

from wilkins_oracle.engines.models.redaction import Redactor
from wilkins_shared.errors import EngineFailure, InvalidInput

TIMEOUT = httpx.Timeout(100, connect=5)
ATTEMPTS = 4
REFUSING_STATUSES = (400, 403, 422, 501)
LASTING_STATUSES = (401, 402, 403)  # no key or no credit
BUSY_STATUSES = (408, 429, *range(500, 600))
# The finish_reasons of a reply that the server, and not the model, brought to its end.
BROKEN_OFF = ("error", "abort", "aborted", "cancelled", "timeout", "insufficient_system_resource")
NATURAL_ENDS = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
LONGEST_WAIT = 60.0  # seconds; rate limits are mostly counted by the minute
LONGEST_PAUSE = 600.0  # seconds for which a Retry-After keeps every request from the server

Result = TypeVar("Result")


class Refused(EngineFailure):
    """The server will not take this request, though it may take another."""


class Busy(EngineFailure):
    """The same request may work if it is sent again."""


class ModelServer:
    """`url` may be given with or without its /v1. Redirects are not followed.

    No failure quotes a credential, or has an httpx error behind it: those hold the URL and the headers.
    """

    def __init__(self, url: str | None, api_key: str | None) -> None:
        base, key = base_url(url), (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidInput("The model server's API key holds characters that a header cannot.")
        login = b64encode(f"{base.username}:{base.password}".encode()).decode() if base.userinfo else ""
        authorization = f"Basic {login}" if login else f"Bearer {key}"
        address = base.copy_with(userinfo=b"", query=None, fragment=None)
        in_query = [value or name for name, value in base.params.multi_items()]
        self.redactor = Redactor([key, login, base.username, base.password, *in_query])
        self.name = f"The model server at {self.redactor.content(str(address))}"
        headers = {"Authorization": authorization} if login or key else {}
        self._http = httpx.Client(base_url=address, params=base.params, headers=headers)
        self._paused_until = -math.inf
        self._last_model = ""
        self._is_pinned = False

    def find_model(self, model: str) -> tuple[str, str]:
        """The server's name for `model`, and who it says owns it: "vllm", "llamacpp" or another."""
        served = self.call("models", None, _served_models)
        for name, root, owner in sorted(served, key=lambda entry: entry[0] != model):
            if _short_name(model) in (_short_name(name), _short_name(root)):
                return name, owner
        names = ", ".join(repr(name) for name, *_ in served[:10]) or "nothing"
        # Token ids sent to another model would be answered, with nonsense.
        raise InvalidInput(
            f"{self.name} serves {self.redactor.content(names)}, not {model!r}. If that is the same model, "
            "serve it under this name (vLLM's --served-model-name, llama.cpp's --alias)."
        )

    def pin_model(self) -> str:
        """The name that the last reply gave its model. From now on, a reply under another is an error."""
        self._is_pinned = True
        return self._last_model

    def call(
        self, path: str, body: Any, read: Callable[[Any], Result], timeout: httpx.Timeout | None = None
    ) -> Result:
        """What `read` makes of the reply's JSON. It may raise `Busy`, to have the request sent again."""

        def attempt() -> Result:
            response = self._send(path, body, timeout or TIMEOUT)
            try:
                reply = response.json()
                if body is not None:
                    self._check_whole(reply, response)
                    self._check_model(reply, body["model"])
                return read(reply)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                problem = f"sent a reply to /{path} that cannot be read ({type(error).__name__})"
                raise EngineFailure(f"{self.name} {problem}: {self._quote(response.text)}") from None

        retrying = stamina.RetryingCaller(attempts=ATTEMPTS, timeout=None, wait_initial=0.2, wait_jitter=0.2)
        return retrying(Busy, attempt)

    def close(self) -> None:
        self._http.close()

    def _check_whole(self, reply: dict[str, Any], response: httpx.Response) -> None:
        """A server that fails while it writes has already sent its status of 200."""
        choices = reply.get("choices") or []
        if any(part.get("error") for part in (reply, *choices)):
            raise _busy(f"{self.name} replied with an error: {self._quote(response.text)}", response)
        for reason in (choice.get("finish_reason") for choice in choices):
            if reason in BROKEN_OFF:
                raise Busy(f"{self.name} broke off its reply, with the finish_reason {reason!r}.")

    def _check_model(self, reply: dict[str, Any], asked_for: str) -> None:
        name = self.redactor.content(reply.get("model") or "")
        if not self._is_pinned:
            self._last_model = name or asked_for
        elif name not in ("", self._last_model):
            raise EngineFailure(
                f"{self.name} now answers as {name!r}, and no longer as {self._last_model!r}. "
                "Bring that model back, or restart Wilkins to use the new one.",
                lasting=True,
            )

    def _send(self, path: str, body: Any, timeout: httpx.Timeout) -> httpx.Response:
        self._wait_out_pause()
        try:
            response = self._http.request("GET" if body is None else "POST", path, json=body, timeout=timeout)
        except httpx.HTTPError as error:
            is_passing = isinstance(error, httpx.TransportError) and not isinstance(error, httpx.ReadTimeout)
            message = f"{self.name} did not answer: {type(error).__name__}: {self._quote(str(error))}"
            raise (Busy if is_passing else EngineFailure)(message) from None
        if response.is_success:
            return response
        status = response.status_code
        message = f"{self.name} replied {status} to /{path}: {self._quote(response.text)}"
        if status in REFUSING_STATUSES and not _is_out_of_credit(response):
            raise Refused(message)
        if status not in BUSY_STATUSES:
            raise EngineFailure(message, lasting=status in LASTING_STATUSES)
        pause = min(_retry_after(response), LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        raise _busy(message, response) if pause <= LONGEST_WAIT else EngineFailure(message)

    def _wait_out_pause(self) -> None:
        """A Retry-After holds for every thread, since a rate limit counts them all."""
        wait = self._paused_until - time.monotonic()
        if wait > LONGEST_WAIT:
            raise EngineFailure(f"{self.name} has asked for no requests in the next {wait:.0f} s.")
        if wait > 0:
            time.sleep(wait)

    def _quote(self, text: str) -> str:
        return self.redactor.error(" ".join(text.split()[:300]))[:300]


def _served_models(listing: dict[str, Any]) -> list[tuple[str, str, str]]:
    return [(each["id"], each.get("root") or "", each.get("owned_by", "")) for each in listing["data"]]


def _is_out_of_credit(response: httpx.Response) -> bool:
    return "insufficient_quota" in response.text


def _busy(message: str, response: httpx.Response) -> EngineFailure:
    """A spent quota has the status of a rate limit, but no wait ends it."""
    return EngineFailure(message, lasting=True) if _is_out_of_credit(response) else Busy(message)


def _retry_after(response: httpx.Response) -> float:
    """Seconds to wait. OpenAI and Azure give milliseconds. The standard header holds seconds or a date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(response.headers["retry-after-ms"]) / 1000)
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0


def base_url(url: str | None) -> httpx.URL:
    problem = InvalidInput("A remote model needs its server's URL, such as http://127.0.0.1:8080/v1.")
    try:
        base = httpx.URL((url or "").strip())
    except httpx.InvalidURL:
        raise problem from None  # httpx quotes a part of the URL, which may be a password
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
        raise problem
    path = base.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
    is_whole = path and base.path.rstrip("/").endswith("/chat/completions")  # some hosts have no /v1
    return base.copy_with(path=path if is_whole or "/v1" in path else f"{path}/v1")


def _short_name(model: str) -> str:
    """A model is often a hub name on one host and a folder or a file on another."""
    return PurePosixPath(model).name.lower().removesuffix(".gguf")
