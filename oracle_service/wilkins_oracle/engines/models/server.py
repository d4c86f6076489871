"""HTTP to an OpenAI-compatible server: its address, its models, retries, and clear failures."""

import math
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import PurePosixPath
from typing import Any

import httpx
import stamina

from wilkins_oracle.engines.models.redaction import Redactor
from wilkins_shared.errors import EngineFailure, InvalidInput

TIMEOUT = httpx.Timeout(100, connect=5)
ATTEMPTS = 4
BUSY_STATUSES = (429, 502, 503, 504, 529)
REFUSING_STATUSES = (400, 403, 422, 501)
LONGEST_WAIT = 60.0  # seconds; rate limits are mostly counted by the minute
LONGEST_PAUSE = 600.0  # seconds for which a Retry-After keeps every request from the server


class Refused(EngineFailure):
    """The server will not take this request, though it may take another."""


class Busy(EngineFailure):
    """The same request may work if it is sent again."""


class ModelServer:
    """`url` may be given with or without its /v1. Redirects are not followed.

    No failure quotes a credential, or has an httpx error behind it: those hold the URL and the headers.
    """

    def __init__(self, url: str | None, api_key: str | None) -> None:
        base, key = _base_url(url), (api_key or "").strip()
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

    def find_model(self, model: str) -> tuple[str, str]:
        """The server's name for `model`, and who it says owns it: "vllm", "llamacpp" or another."""
        with self.reply_to("models") as listing:
            served = listing["data"]
            for entry in sorted(served, key=lambda entry: entry["id"] != model):
                if _short_name(model) in map(_short_name, (entry["id"], entry.get("root") or "")):
                    return entry["id"], entry.get("owned_by", "")
            names = ", ".join(repr(entry["id"]) for entry in served[:10]) or "nothing"
        # Token ids sent to another model would be answered, with nonsense.
        raise InvalidInput(
            f"{self.name} serves {self.redactor.content(names)}, not {model!r}. If that is the same model, "
            "serve it under this name (vLLM's --served-model-name, llama.cpp's --alias)."
        )

    def chat(
        self, model: str, messages: list[dict[str, str]], tokens: int, temperature: float, seconds: float
    ) -> str:
        body = {"model": model, "messages": messages, "max_tokens": tokens, "temperature": temperature}
        with self.reply_to("chat/completions", body, httpx.Timeout(seconds)) as completion:
            return str(completion["choices"][0]["message"]["content"] or "")

    @contextmanager
    def reply_to(self, path: str, body: Any = None, timeout: httpx.Timeout | None = None) -> Iterator[Any]:
        """Yield the reply's JSON. If the block cannot read it, that is the server's failure."""
        retrying = stamina.RetryingCaller(attempts=ATTEMPTS, timeout=None, wait_initial=0.2, wait_jitter=0.2)
        response = retrying(Busy, lambda: self._send(path, body, timeout or TIMEOUT))
        try:
            yield response.json()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            problem = f"sent a reply to /{path} that cannot be read ({type(error).__name__})"
            raise EngineFailure(f"{self.name} {problem}: {self._quote(response.text)}") from None

    def close(self) -> None:
        self._http.close()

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
        if status not in BUSY_STATUSES:
            raise (Refused if status in REFUSING_STATUSES else EngineFailure)(message)
        pause = min(_retry_after(response), LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        raise (Busy if pause <= LONGEST_WAIT else EngineFailure)(message)

    def _wait_out_pause(self) -> None:
        """A Retry-After holds for every thread, since a rate limit counts them all."""
        wait = self._paused_until - time.monotonic()
        if wait > LONGEST_WAIT:
            raise EngineFailure(f"{self.name} has asked for no requests in the next {wait:.0f} s.")
        if wait > 0:
            time.sleep(wait)

    def _quote(self, text: str) -> str:
        return self.redactor.error(" ".join(text.split()[:300]))[:300]


def _retry_after(response: httpx.Response) -> float:
    """Seconds to wait. The header holds a number or a date."""
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0


def _base_url(url: str | None) -> httpx.URL:
    problem = InvalidInput("A remote model needs its server's URL, such as http://127.0.0.1:8080/v1.")
    try:
        base = httpx.URL((url or "").strip())
    except httpx.InvalidURL:
        raise problem from None  # httpx quotes a part of the URL, which may be a password
    if base.scheme not in ("http", "https") or not base.host:
        raise problem
    path = base.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
    is_whole = path and base.path.rstrip("/").endswith("/chat/completions")  # some hosts have no /v1
    return base.copy_with(path=path if is_whole or "/v1" in path else f"{path}/v1")


def _short_name(model: str) -> str:
    """A model is often a hub name on one host and a folder or a file on another."""
    return PurePosixPath(model).name.lower().removesuffix(".gguf")
