"""The queue holds only what somebody waits for, and the oracle reads only what the queue can hold."""

import http.client
import json
import socket
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.services import Script, wait_until

DEPTH = "wilkins_queue_depth"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def stub(tmp_path_factory):
    return Script(tmp_path_factory.mktemp("script") / "script.json")


@pytest.fixture(scope="module")
def running(module_services, stub):
    return module_services.oracle("--stub-script", stub.path, "--queue-cells", 10_000)


@pytest.fixture
def oracle(running, stub):
    """Its engine hangs, so whatever is asked stays in the queue."""
    stub.set(fault="hang")
    yield running
    stub.set()
    wait_until(lambda: running.metric(DEPTH) == 0)


def grid(item, width):
    return {"items": [f"{item} {row}" for row in range(100)], "questions": [f"q{n}" for n in range(width)]}


@contextmanager
def waiting_for(oracle, path, body, cells):
    """A caller whose cells are in the queue, and who hangs up at the end."""
    depth, caller = oracle.metric(DEPTH), http.client.HTTPConnection("127.0.0.1", oracle.port)
    caller.request("POST", path, json.dumps(body), JSON)
    wait_until(lambda: oracle.metric(DEPTH) == depth + cells)
    yield caller
    caller.close()


@contextmanager
def promising(oracle, size):
    """A caller who sends the head of a request, and none of its body."""
    with socket.create_connection(("127.0.0.1", oracle.port), timeout=120) as caller:
        caller.sendall(f"POST /ask/batch HTTP/1.1\r\nHost: h\r\nContent-Length: {size}\r\n\r\n".encode())
        yield http.client.HTTPResponse(caller)


def test_cells_leave_the_queue_with_their_caller(oracle, stub):
    oracle.call("/games", {"id": "left"})
    computed = oracle.metric("wilkins_cells_computed_total")
    with waiting_for(oracle, "/ask", {"item": "stays", "question": "q"}, 1) as patient:
        with ExitStack() as hasty:
            for path, body, cells in [
                ("/ask/grid", grid("leaves", 50), 5000),
                ("/ask/batch", {"pairs": [{"item": "leaves", "question": "q"}]}, 1),
                ("/ask", {"item": "leaves too", "question": "q"}, 1),
                ("/games/left/ask", {"question": "can it fly?"}, 1),
            ]:
                hasty.enter_context(waiting_for(oracle, path, body, cells))
        wait_until(lambda: oracle.metric(DEPTH) == 1)
        stub.set()
        assert patient.getresponse().status == 200
    assert oracle.metric("wilkins_cells_computed_total") == computed + 1
    assert oracle.call("/games/left")["queries_used"] == 0
    assert not oracle.events("request_failed")


def test_a_full_oracle_refuses_bulk_unread_and_still_plays(oracle, stub):
    body = json.dumps({"pairs": [{"item": "a" * 900, "question": "q"}] * 8000}).encode()
    with waiting_for(oracle, "/ask/grid", grid("first", 100), 10_000) as first:
        with promising(oracle, len(body)) as reply:
            reply.begin()
            assert (reply.status, reply.headers["Retry-After"]) == (429, "1")
        for content in (body, iter([body[:100], body[100:]])):
            refusal = oracle.post("/ask/batch", content=content, headers=JSON)
            assert (refusal.status_code, refusal.json()["code"]) == (429, "overloaded")
        with pytest.raises(urllib.error.HTTPError, match="429"):  # it asks to close the connection
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{oracle.url}/ask/batch", body)
        assert "no room" in oracle.call("/ask/grid", grid("small body", 50), 429)["message"]

        oracle.call("/games", {"id": "busy"})
        with (
            waiting_for(oracle, "/games/busy/ask", {"question": "can it fly?"}, 1) as turn,
            waiting_for(oracle, "/ask", {"item": "one", "question": "q"}, 1) as single,
        ):
            stub.set()
            assert [caller.getresponse().status for caller in (turn, single, first)] == [200] * 3
    wait_until(lambda: oracle.post("/ask/batch", content=body, headers=JSON).is_success)


def test_a_stalled_upload_loses_its_room(running):
    with promising(running, 5_000_000) as reply:
        running.call("/healthz")  # by now the head has been read
        running.call("/ask/grid", grid("next", 10), 429)
        reply.begin()
        assert (reply.status, json.load(reply)["code"]) == (408, "slow_upload")
        running.call("/ask/grid", grid("next", 10))
