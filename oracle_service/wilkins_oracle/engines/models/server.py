"""HTTP to an OpenAI-compatible server: its address, its models, retries, and clear failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import httpx
import stamina

from wilkins_shared.errors import EngineFailure, InvalidInput

TIMEOUT = httpx.Timeout(100, connect=5)
ATTEMPTS = 4
BUSY_STATUSES = (429, 502, 503, 504)


class ModelServer:
    """`url` may be given with or without its /v1. Redirects are not followed."""

    def __init__(self, url: str | None, api_key: str | None) -> None:
        base = _base_url(url)
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise InvalidInput("The model server's API key holds characters that a header cannot.")
        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._http = httpx.Client(base_url=base, headers=headers)
        self.name = f"The model server at {base.copy_with(userinfo=b'')}"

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
            f"{self.name} serves {names}, not {model!r}. If that is the same model, serve it under this "
            "name (vLLM's --served-model-name, llama.cpp's --alias)."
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
        try:
            response = self._send(path, body, timeout or TIMEOUT)
        except httpx.HTTPStatusError as error:
            status, text = error.response.status_code, " ".join(error.response.text.split())[:300]
            raise EngineFailure(f"{self.name} replied {status} to /{path}: {text}") from error
        except httpx.HTTPError as error:
            raise EngineFailure(f"{self.name} did not answer: {type(error).__name__}: {error}") from error
        try:
            yield response.json()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise EngineFailure(
                f"{self.name} sent a reply to /{path} that cannot be read: {error!r}"
            ) from error

    def close(self) -> None:
        self._http.close()

    def _send(self, path: str, body: Any, timeout: httpx.Timeout) -> httpx.Response:
        retrying = stamina.RetryingCaller(attempts=ATTEMPTS, wait_initial=0.2, wait_jitter=0.2)
        method = "GET" if body is None else "POST"
        return retrying(
            _worth_repeating,
            lambda: self._http.request(method, path, json=body, timeout=timeout).raise_for_status(),
        )


def _worth_repeating(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in BUSY_STATUSES
    return isinstance(error, httpx.TransportError) and not isinstance(error, httpx.ReadTimeout)


def _base_url(url: str | None) -> httpx.URL:
    problem = InvalidInput("A remote model needs its server's URL, such as http://127.0.0.1:8080/v1.")
    try:
        base = httpx.URL((url or "").strip())
    except httpx.InvalidURL as error:
        raise problem from error
    if base.scheme not in ("http", "https") or not base.host:
        raise problem
    path = base.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
    return base.copy_with(path=path if "/v1" in path else f"{path}/v1")


def _short_name(model: str) -> str:
    """A model is often a hub name on one host and a folder or a file on another."""
    return PurePosixPath(model).name.lower().removesuffix(".gguf")
