"""A model server's key must not get out, wherever it was given and however the server repeats it."""

import json
import traceback
from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.oracle.engines.mock_chat import MockChat, completion, instruct_model
from tests.support.services import wait_until
from wilkins_oracle.engines.models.chat_api import ChatApi
from wilkins_oracle.engines.models.redaction import Redactor
from wilkins_oracle.engines.models.server import ModelServer
from wilkins_shared.errors import Unavailable, WilkinsError

KEY = "sk-Zq7K/w9XvJ2+RtY5uPq8LmW3"
LOGIN = b64encode(f"me:{KEY}".encode()).decode()
PLACES = {
    "option": lambda url: (url, KEY),
    "password": lambda url: (url.replace("//", f"//me:{quote(KEY, safe='')}@"), None),
    "user": lambda url: (url.replace("//", f"//{quote(KEY, safe='')}@"), None),
    "query": lambda url: (f"{url}/v1?key={quote(KEY, safe='')}", None),
}


def echo(server, status):
    """An error that repeats the request's credentials, and the key whole, masked and cut."""
    path, headers, _ = server.requests[-1]
    forms = [KEY, f"{KEY[:6]}****{KEY[-4:]}", f"ending in {KEY[-4:]}", path, headers["Authorization"] or ""]
    return status, {"error": f"Incorrect key: {' '.join(forms)}"}, {}


def leaks(text):
    pieces = {secret[at : at + 4] for secret in (KEY, LOGIN) for at in range(len(secret) - 3)}
    return [piece for piece in pieces if piece in text]


@pytest.fixture
def server():
    with MockChat() as server:
        yield server


def test_the_key_arrives_from_each_place(server):
    for place in PLACES.values():
        ChatApi(ModelServer(*place(server.url)), "small", 60).write("Hello.", 5)
    assert [(path.partition("?")[2], headers["Authorization"]) for path, headers, _ in server.requests] == [
        ("", f"Bearer {KEY}"),
        ("", f"Basic {LOGIN}"),
        ("", f"Basic {b64encode(f'{KEY}:'.encode()).decode()}"),
        (f"key={quote(KEY, safe='')}", None),
    ]


@pytest.mark.parametrize("status", [200, 400, 401])
@pytest.mark.parametrize("place", PLACES)
def test_not_even_a_traceback_has_the_key(server, place, status):
    server.model = lambda body: echo(server, status)
    with pytest.raises(WilkinsError, match="Incorrect key") as caught:
        ChatApi(ModelServer(*PLACES[place](server.url)), "small", 60).write("Hello.", 5)
    assert not leaks("".join(traceback.format_exception(caught.value)))


def test_a_url_that_cannot_be_read_is_not_quoted():
    url = f"http://me:{KEY}@127.0.0.1"  # its slash ends the host, so a part of the key is taken for a port
    with pytest.raises(WilkinsError, match="needs its server's URL") as caught:
        ModelServer(url, None)
    assert not leaks("".join(traceback.format_exception(caught.value)))


@settings(derandomize=True, deadline=None)
@given(
    key=st.text("BCDFGHJKLMPQ0123456789-_/+=", min_size=8, max_size=60),
    shown=st.tuples(st.integers(0, 8), st.integers(1, 8)),
    mask=st.sampled_from(["***", "...", "…", "••", "xxxx"]),
    escape=st.sampled_from([str, json.dumps, lambda text: text.replace("/", r"\/")]),
)
def test_any_key_is_hidden_whole_or_masked(key, shown, mask, escape):
    for form in (key, key[: shown[0]] + mask + key[-shown[1] :]):
        hidden = Redactor([key]).error(f"wrong: {escape(form)} sorry")
        assert hidden.replace('"', "") == "wrong: [hidden] sorry"


def test_a_placeholder_key_leaves_an_error_readable():
    error = "model 'llama3.2' not found, key ollama"
    assert Redactor(["ollama"]).error(error) == "model 'llama3.2' not found, key [hidden]"


@pytest.mark.parametrize("place", ["option", "password", "query"])
def test_through_an_oracle(server, services, tmp_path, place):
    url, key = PLACES[place](server.url)
    arguments = "--model", "small", "--remote-url", url, *(("--remote-key", key) if key else ())
    server.model = lambda body: echo(server, 401)
    with pytest.raises(Unavailable, match="replied 401") as refused:
        services.oracle(*arguments, engine="chat")

    server.model = lambda body: instruct_model(body) | {"model": f"small@{KEY}"}
    oracle = services.oracle(*arguments, engine="chat")
    cell = {"item": "wolf", "question": "why?"}
    seen = [oracle.get("/info"), oracle.post("/ask/grid", json={"items": ["a"], "questions": ["b?"]})]
    server.model = lambda body: completion(f"Your key is {KEY}")
    seen.append(oracle.post("/write", json={"prompts": ["Hello."], "max_tokens": 20}))
    server.model = lambda body: echo(server, 429)
    seen += [oracle.post("/ask", json=cell), oracle.get("/readyz"), oracle.get("/metrics")]
    wait_until(lambda: oracle.events("engine_down"))
    oracle.stop()

    assert [reply.status_code for reply in seen] == [200, 200, 200, 503, 503, 200]
    assert "Incorrect key" in seen[3].text and "Incorrect key" in oracle.log
    files = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert not leaks(" ".join([str(refused.value), *(reply.text for reply in seen), *files]))
