import json
import math
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from email.utils import formatdate
from types import SimpleNamespace

import pytest
import stamina

from tests.oracle.engines.cells import CELLS, assert_agree
from tests.oracle.engines.mock_chat import (
    MockChat,
    completion,
    cut_off,
    hosted_reasoner,
    instruct_model,
    margin_of,
    refusal,
)
from tests.support.services import wait_until
from wilkins_oracle.engines import chat
from wilkins_oracle.engines.base import PROBE_CELLS, ModelOptions
from wilkins_oracle.engines.chat import ChatEngine
from wilkins_oracle.engines.models import server as model_server
from wilkins_oracle.prompt import CONTEST_TEMPLATE, GENERAL_TEMPLATE, user_message
from wilkins_shared.cells import Verdict
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import EngineFailure, InvalidInput

MESSAGES = [user_message(CONTEST_TEMPLATE, cell) for cell in CELLS]
EXPECTED = [Verdict(margin > 0, margin) for margin in map(margin_of, MESSAGES)]
CELL = ("wolf", "does it howl?")
LIMIT, GREEDY, LOGPROBS = {"max_tokens": 5}, {"temperature": 0}, {"logprobs": True, "top_logprobs": 20}
NO_EFFORT = {"reasoning_effort": "none"}
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@pytest.fixture(autouse=True)
def no_backoff():
    with stamina.set_testing(True, attempts=100, cap=True):
        yield


@pytest.fixture
def server():
    with MockChat() as server:
        yield server


@pytest.fixture
def start(server):
    def start(model=instruct_model, url=server.url, timeout=120, **options):
        server.model = model
        engine = opened.enter_context(closing(ChatEngine(ModelOptions("small", url=url, **options), timeout)))
        server.requests.clear()
        return engine

    with ExitStack() as opened:
        yield start


@pytest.fixture
def clock(monkeypatch):
    """The engine's time, which passes only when it sleeps or a test says so."""
    clock = SimpleNamespace(now=1e9)
    clock.time = clock.monotonic = clock.perf_counter = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(model_server, "time", clock)
    return clock


def refusing(*names, status=400):
    return lambda body: status if body.keys() & names else instruct_model(body)


def thinking(reply, unless=None):
    return lambda body: instruct_model(body) if unless and unless.items() <= body.items() else reply


def silent_reasoner(body):
    """Refuses `max_tokens` always, and a temperature or logprobs while it thinks."""
    thinks = body.get("reasoning_effort") != "none"
    if "max_tokens" in body or (thinks and body.keys() & {"temperature", "logprobs"}):
        return 400
    return completion("", finish="length") if thinks else instruct_model(body)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (instruct_model, LIMIT | GREEDY | LOGPROBS),
        (lambda body: instruct_model(body | {"logprobs": False}), LIMIT | GREEDY),
        (refusing("logprobs", status=403), LIMIT | GREEDY),
        (refusing("temperature", status=422), LIMIT | LOGPROBS),
        (refusing("max_tokens"), {"max_completion_tokens": 5} | GREEDY | LOGPROBS),
        (refusing("max_tokens", "max_completion_tokens", "temperature", "logprobs"), {}),
        (
            lambda body: 400 if body.get("top_logprobs", 0) > 5 else instruct_model(body),
            LIMIT | GREEDY | LOGPROBS | {"top_logprobs": 5},
        ),
        (thinking(completion("", reasoning="Hm"), NO_EFFORT), LIMIT | GREEDY | LOGPROBS | NO_EFFORT),
        (thinking(completion("<think>\nNo"), NO_THINKING), LIMIT | GREEDY | LOGPROBS | NO_THINKING),
        (silent_reasoner, {"max_completion_tokens": 5} | GREEDY | LOGPROBS | NO_EFFORT),
        (hosted_reasoner, {"max_completion_tokens": 5} | GREEDY | LOGPROBS | NO_EFFORT),
        (
            lambda body: 400 if "max_completion_tokens" in body else hosted_reasoner(body),
            GREEDY | LOGPROBS | NO_EFFORT,
        ),
        (lambda body: 400 if "reasoning_effort" in body else hosted_reasoner(body), {}),
    ],
)
def test_it_sends_what_the_server_takes_and_says_so_in_its_identity(start, server, model, settings):
    engine = start(model)
    expected = EXPECTED if "logprobs" in settings else [Verdict(verdict.yes) for verdict in EXPECTED]
    assert_agree(engine.answer(CELLS * 2), expected * 2)
    assert json.loads(engine.identity.decoding) == settings
    assert sorted(server.bodies, key=lambda body: body["messages"][0]["content"]) == [
        {"model": "small", "messages": [{"role": "user", "content": message}], **settings}
        for message in sorted(MESSAGES)
    ]


@pytest.mark.parametrize(
    ("model", "oracle_id"),
    [
        (instruct_model, "5afd4d12caf772d1"),
        (refusing("max_tokens", "max_completion_tokens"), "ed0f1d59d7c62520"),
        (thinking(completion("<think>\nNo"), NO_THINKING), "5840c25c557afd80"),
        (silent_reasoner, "f47217b8af2dde20"),
        (lambda body: instruct_model(body) | {"model": "small-0806"}, "de9c24309178708c"),
    ],
)
def test_a_server_keeps_the_id_that_the_first_release_gave_it(start, model, oracle_id):
    assert start(model).identity.oracle_id == oracle_id


def test_a_bad_moment_at_start_up_never_changes_the_identity(start, server):
    identity = start().identity
    for position in range(6):
        server.faults.extend([*[None] * position, *[500] * 4])
        with pytest.raises(EngineFailure, match=r"start-up check failed.*replied 500"):
            start()
        server.faults.extend([*[None] * position, 429])
        assert start().identity == identity


def test_the_identity_has_the_model_that_answered_and_not_the_address(start, server):
    assert start(url=f"{server.url}/other/v1", api_key="key").identity == start().identity
    assert start(lambda body: instruct_model(body) | {"model": "small"}).identity.revision is None
    assert (
        start(lambda body: instruct_model(body) | {"model": "small-0806"}).identity.revision == "small-0806"
    )
    identity = start(revision="mine", dtype="q4_K_M", template="{item}: {question} yes or no").identity
    assert (identity.revision, identity.dtype) == ("mine", "q4_K_M")
    assert identity.prompt == "{item}: {question} yes or no"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion("", reasoning="Okay, no"), "spends its tokens on thinking"),
        (completion(None, reasoning_content="Okay, no"), "spends its tokens on thinking"),
        (completion("", finish="length"), "spends its tokens on thinking"),
        (completion("<think>\nYes or no"), "spends its tokens on thinking"),
        (completion("Okay, I know that"), "gives 'Okay, I know that', not yes or no"),
        (completion(""), "gives an empty reply"),
        (completion(None), "gives an empty reply"),
        (completion("!!!!!"), "overflows"),
        ({"error": "No such model."}, "replied with an error.*No such model"),
        (400, "replied 400.*It went wrong"),
        (404, "replied 404"),
    ],
)
def test_a_server_that_gives_no_answers_never_starts(start, reply, message):
    with pytest.raises(EngineFailure, match=f"start-up check failed.*{message}"):
        start(lambda body: reply)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (completion("Yes", {"Yes": -1, "yes": -2, "no": -3, "No": -4}), Verdict(True, 2)),
        (completion("no", {"no": -1, " yes": -2, "YES": -2, "yes": -4}), Verdict(False, -3)),
        (completion("Yes", {" Yes": -1, "No": -2, " No": -3}), Verdict(True, 2)),
        (completion("No", {"▁No": -1, "▁yes": -2}), Verdict(False, -1)),
        (completion("Yes", {"Yes": -1, "The": -2}), Verdict(True)),
        (completion("Yes", {"Yes": 0, "No": -9999.0}), Verdict(True)),
        (completion("Yes", {"Yes": 0, "No": None}), Verdict(True)),
        (completion("Well, yes", {"Well": -1, "No": -2, "Yes": -3}), Verdict(True)),
        (completion("Yes", {"No": -1, "Yes": -2}, reasoning="No wait"), Verdict(True)),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Yes"}]), Verdict(True)),
        (completion("It depends"), Verdict(False, parsed=False)),
        (completion(" No", {"ĠNo": -1, "ĠYes": -3}), Verdict(False, -2)),
        (completion("No idea", {"No": -1, "Yes": -3}), Verdict(False)),
        (completion("I cannot know that"), Verdict(False)),
        (completion(""), Verdict(False, parsed=False)),
        (completion("Yes", finish=None), Verdict(True)),
        (cut_off("Yes, it", 3), Verdict(True)),
        (cut_off("That depends a great deal", 5), Verdict(False, parsed=False)),
    ],
)
def test_how_a_reply_is_read(start, server, reply, verdict):
    engine = start()
    server.faults.append(reply)
    assert engine.answer([CELL]) == [verdict]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([503] * 4, "replied 503"),
        ([403] * 2, "replied 403"),
        ([completion("")] * 2, "gives empty replies"),
        ([completion("", reasoning="Hm")] * 4, "thinking"),
        ([completion("No", finish="error")] * 4, "finish_reason 'error'"),
        ([completion("", finish="abort")] * 4, "finish_reason 'abort'"),
        ([{"choices": [{"message": {"content": ""}, "error": {"code": 502}}]}] * 4, "with an error.*502"),
        ([completion(None, finish=None)] * 4, "cut off"),
        ([completion(None, finish="tool_calls")] * 4, "cut off"),
        ([completion("The answer is", finish="length")] * 4, "cut off"),
        ([cut_off("\n\n", 5)] * 4, "cut off"),
        ([cut_off("I cannot", 2)] * 4, "cut off"),
        ([cut_off("It", 5, thoughts=4)] * 4, "cut off"),
        ([completion(None, finish="content_filter")] * 2, "withheld"),
        ([refusal(429, "Pay up.", "insufficient_quota")], "Pay up"),
        ([completion("No", {"No": math.nan, "Yes": None})], "overflows"),
        ([{"choices": []}], "cannot be read"),
        ([completion(7)], "cannot be read"),
        ([completion("No", {"No": "-1"})], "cannot be read"),
    ],
)
def test_a_fault_is_an_error_and_the_next_call_works(start, server, faults, message):
    engine = start()
    server.faults.extend(faults)
    with pytest.raises(EngineFailure, match=message):
        engine.answer(CELLS[1:2])
    assert not server.faults
    assert_agree(engine.answer(CELLS), EXPECTED)


def test_a_prompt_that_the_server_refuses_is_named(start):
    engine = start(lambda body: 400 if "wolf" in str(body) else instruct_model(body))
    with pytest.raises(InvalidInput, match=r"wolf.*does it howl.*is refused.*replied 400"):
        engine.answer([*CELLS, CELL])


def test_like_prompts_go_together_and_a_failed_batch_is_not_paid_for_twice(start, server, monkeypatch):
    monkeypatch.setattr(chat, "PARALLEL_REQUESTS", 1)
    engine = start()
    server.faults.extend([*[None] * (len(CELLS) - 1), 404])
    with pytest.raises(EngineFailure):
        engine.answer(CELLS)
    assert [body["messages"][0]["content"] for body in server.bodies] == sorted(MESSAGES)
    server.requests.clear()
    assert_agree(engine.answer(CELLS), EXPECTED)
    sent = [body["messages"][0]["content"] for body in server.bodies]
    assert sent == [user_message(CONTEST_TEMPLATE, PROBE_CELLS[0]), max(MESSAGES)]  # the probe is a cell too


def test_a_batch_is_asked_in_parallel(start, server):
    engine, together = start(), threading.Barrier(chat.PARALLEL_REQUESTS, timeout=60)
    server.model = lambda body: (together.wait(), instruct_model(body))[1]
    assert_agree(engine.answer(CELLS), EXPECTED)


@pytest.mark.parametrize(
    ("seconds", "slots", "timeout", "size"),
    [(4, 1, 120, 2), (30, 1, 120, 1), (0.5, 1, 16, 4), (1, 16, 120, 80), (0.01, 16, math.inf, 256)],
)
def test_a_batch_fits_the_server(start, clock, monkeypatch, seconds, slots, timeout, size):
    monkeypatch.setattr(chat, "time", clock)
    monkeypatch.setattr(ChatEngine, "answer", lambda _, cells: clock.sleep(seconds * -(-len(cells) // slots)))
    assert start(timeout=timeout).batch_size == size


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("20", 20), ("1.5", 1.5), (formatdate(1e9 + 30, usegmt=True), 30), ("soon", 0), ("-1", 0), ("nan", 0)],
)
def test_retry_after_is_honoured(start, server, clock, header, seconds):
    engine, started = start(), clock.now
    server.faults.append((429, "Slow down.", {"Retry-After": header}))
    assert_agree(engine.answer(CELLS[:1]), EXPECTED[:1])
    assert clock.now - started == seconds


@pytest.mark.parametrize(("milliseconds", "seconds"), [("2500", 2.5), ("soon", 9)])
def test_milliseconds_come_before_seconds(start, server, clock, milliseconds, seconds):
    engine, started = start(), clock.now
    server.faults.append((429, "Slow down.", {"retry-after-ms": milliseconds, "Retry-After": "9"}))
    assert_agree(engine.answer(CELLS[:1]), EXPECTED[:1])
    assert clock.now - started == seconds


def test_a_long_retry_after_fails_at_once_and_keeps_requests_away(start, server, clock):
    engine = start()
    server.faults.append((429, "The quota is spent.", {"Retry-After": "300"}))
    with pytest.raises(EngineFailure, match="quota is spent"):
        engine.answer([CELL])
    with pytest.raises(EngineFailure, match="no requests in the next 300 s"):
        engine.answer(PROBE_CELLS)
    assert len(server.requests) == 1
    clock.sleep(300)
    assert_agree(engine.answer(CELLS), EXPECTED)


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
        ("/v1beta/openai", "/v1beta/openai/chat/completions"),
        ("/v1?key=a%2Fb", "/v1/chat/completions?key=a%2Fb"),
        ("/models/small/chat/completions?version=2", "/models/small/chat/completions?version=2"),
    ],
)
def test_the_url(start, server, given, asked):
    start(url=server.url + given).answer([("a lone \ud800 surrogate", "is it text?")])
    assert [path for path, *_ in server.requests] == [asked]


def test_it_imports_no_model_library(server):
    script = f"""
import sys
import wilkins.cli, wilkins_oracle.api.app
from wilkins_oracle.engines.chat import PROBE_CELLS, ChatEngine, ModelOptions
ChatEngine(ModelOptions("small", url={server.url!r})).answer(PROBE_CELLS)
print(sorted(sys.modules.keys() & {{"torch", "transformers", "tokenizers", "huggingface_hub", "jinja2"}}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_oracle_answers_writes_and_outlasts_its_server(server, services):
    oracle = services.oracle(
        "--model", "small", "--remote-url", server.url, "--engine-patience", 1, engine="chat"
    )
    client = OracleClient(oracle.url)
    assert_agree(client.answer(CELLS), EXPECTED)
    (verdict,) = client.answer([("kettle", "is it hot?")], any_subject=True)
    assert verdict.margin == pytest.approx(
        margin_of(GENERAL_TEMPLATE.format(item="kettle", question="is it hot?"))
    )

    assert client.write(["b", "a", "b"], 40) == ["You said: b", "You said: a", "You said: b"]
    written = next(body for body in server.bodies if body["messages"][0]["content"] == "a")
    assert (written["max_tokens"], written["temperature"], "logprobs" in written) == (40, 0, False)

    server.faults.extend([500] * 1000)
    assert oracle.call("/ask", {"item": "wolf", "question": "why?"}, status=503)["code"] == "engine_failure"
    oracle.call("/readyz", status=503)
    wait_until(lambda: len(server.faults) < 995)  # probes are a second apart, so its patience has run out
    server.faults.clear()
    wait_until(lambda: oracle.events("engine_recovered"))
    oracle.call("/ask", {"item": "wolf", "question": "why?"})
