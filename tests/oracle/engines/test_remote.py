import math
import time
from contextlib import closing

import httpx
import pytest
import stamina

from tests.oracle.engines.cells import CELLS, assert_agree
from tests.oracle.engines.mock_server import MockServer
from tests.support.services import wait_until
from wilkins_oracle.engines import remote
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models import server as model_server
from wilkins_oracle.engines.models.chat import Chat
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.remote import RemoteEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_oracle.prompt import of_any_subject
from wilkins_shared.errors import EngineFailure, InvalidInput


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(remote, "BATCH_SIZES", (64,))
    with stamina.set_testing(True, attempts=100, cap=True):
        yield


@pytest.fixture(scope="module")
def running(tiny):
    with MockServer(tiny) as server:
        yield server


@pytest.fixture
def server(running, tiny):
    running.faults.clear()
    running.requests.clear()
    running.listing = [{"id": tiny, "owned_by": "vllm"}]
    return running


@pytest.fixture
def engine(server, tiny):
    with closing(RemoteEngine(ModelOptions(tiny, url=server.url, api_key="key"))) as engine:
        server.requests.clear()
        yield engine


def all_scores(score):
    def change(reply):
        for choice in reply["choices"]:
            step = choice["logprobs"]["top_logprobs"][-1]
            step.update(dict.fromkeys(step, score))

    return change


def ended_by(reason):
    return lambda reply: reply["choices"][0].update(finish_reason=reason)


def cut_to_one_token(reply):
    for choice in reply["choices"]:
        choice["finish_reason"] = "length"
        del choice["logprobs"]["tokens"][1:]


def only_exclamation_marks(reply):
    for choice in reply["choices"]:
        choice["logprobs"]["tokens"] = ["token_id:0"] * 5


def test_agrees_with_generate_over_several_requests(engine, tiny_verdicts, monkeypatch):
    monkeypatch.setattr(remote, "VLLM_PROMPTS_PER_REQUEST", 7)
    assert_agree(engine.answer(CELLS), tiny_verdicts)
    assert engine.answer([]) == []


def test_what_is_sent(engine, server, tiny, tiny_verdicts):
    engine.answer(CELLS * 2)
    (path, headers, first), (_, _, second) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/completions", "Bearer key")
    assert first["prompt"] == sorted(Chat(ModelOptions(tiny)).encode(CELLS))
    assert (first["max_tokens"], second["max_tokens"], first["temperature"]) == (1, 5, 0)
    assert first["repetition_penalty"] == second["repetition_penalty"] == 1.1
    assert 0 < len(second["prompt"]) <= sum(verdict.margin is None for verdict in tiny_verdicts)


def test_a_server_that_names_tokens_by_their_text(server, tiny, tiny_verdicts):
    server.listing = [{"id": tiny}]
    with closing(RemoteEngine(ModelOptions(tiny, url=f"{server.url}/v1/"))) as engine:
        verdicts = engine.answer(CELLS)
    assert not any("logprob_token_ids" in (body or {}) for *_, body in server.requests)
    pairs = zip(verdicts, tiny_verdicts, strict=True)
    assert_agree(verdicts, [exact._replace(margin=found.margin and exact.margin) for found, exact in pairs])


def test_other_subjects_are_read_by_words_in_every_engine(random_model):
    model = random_model(favoured=["Yes", "No", ".", ",", " animal", "<|im_end|>"], repetition_penalty=3.0)
    cells = [*CELLS[:4], *((of_any_subject(item), question) for item, question in CELLS)]
    options = ModelOptions(model, device="cpu")
    expected = ReferenceEngine(options, 12).answer(cells)
    assert {verdict.parsed for verdict in expected[4:]} == {True, False}
    assert_agree(TransformersEngine(options).answer(cells), expected)
    with MockServer(model) as server, closing(RemoteEngine(ModelOptions(model, url=server.url))) as engine:
        assert_agree(engine.answer(cells), expected)


def test_tokens_may_be_named_as_the_vocabulary_spells_them(engine, server, tiny):
    spelt = Chat(ModelOptions(tiny)).tokenizer.tokenize(" eyes animal")
    server.faults.append(lambda reply: reply["choices"][0]["logprobs"].update(tokens=spelt))
    assert spelt[0].startswith("Ġ") and engine.write(["Hello"], 2) == [" eyes animal"]


def test_passing_faults_are_retried(engine, server, tiny_verdicts):
    server.faults.extend([500, "drop", ended_by("abort")])
    assert_agree(engine.answer(CELLS), tiny_verdicts)


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([503] * 4, "replied 503"),
        ([500] * 4, "replied 500.*It went wrong"),
        ([401], "replied 401"),
        ([307], "replied 307"),
        (["drop"] * 4, "did not answer"),
        ([b"\xff<html>"], "cannot be read"),
        ([b"[]"], "cannot be read"),
        ([lambda reply: reply["choices"].pop()], "cannot be read"),
        ([lambda reply: reply["choices"][0].update(logprobs=None)], "cannot be read"),
        ([lambda reply: reply["choices"][0]["logprobs"].update(tokens=[])], "cannot be read"),
        ([lambda reply: reply["usage"].update(prompt_tokens=1)], "read 1 prompt tokens"),
        ([all_scores(math.nan)], "not finite"),
        ([all_scores(None)], "not finite"),
        ([all_scores(-9999.0)], "not finite"),
        ([None, all_scores(math.nan)], "not finite"),
        ([only_exclamation_marks], "prints only"),
        ([ended_by("error")] * 4, "finish_reason 'error'"),
        ([None, *[cut_to_one_token] * 4], "cut off a reply after 1 tokens"),
        ([lambda reply: reply.update(model="another")], "now answers as 'another'"),
    ],
)
def test_a_fault_is_an_error_and_the_next_call_works(engine, server, tiny_verdicts, faults, message):
    server.faults.extend(faults)
    with pytest.raises(EngineFailure, match=message):
        engine.answer(CELLS)
    assert {path for path, *_ in server.requests} == {"/v1/completions"}
    assert_agree(engine.answer(CELLS), tiny_verdicts)


def test_a_slow_server_fails_the_start_up_check(server, tiny, monkeypatch):
    monkeypatch.setattr(model_server, "TIMEOUT", httpx.Timeout(0.5))
    server.faults.append(lambda reply: time.sleep(1))
    with pytest.raises(EngineFailure, match=r"start-up check failed.*ReadTimeout"):
        RemoteEngine(ModelOptions(tiny, url=server.url))


def test_a_dead_server_is_named_without_its_password(tiny):
    with MockServer(tiny) as server:
        engine = RemoteEngine(ModelOptions(tiny, url=server.url.replace("//", "//me:secret@")))
    with pytest.raises(EngineFailure, match=f"at {server.url}/v1 did not answer"):
        engine.answer(CELLS)


def test_a_slow_server_gets_small_batches(server, tiny, monkeypatch):
    monkeypatch.setattr(remote, "BATCH_SIZES", (2, 4))
    server.faults.extend([None] + [lambda reply: time.sleep(1)] * 2)
    assert RemoteEngine(ModelOptions(tiny, url=server.url)).batch_size == 2


def test_the_served_model_must_be_the_named_one(server, tiny):
    server.listing = [{"id": "other"}]
    with pytest.raises(InvalidInput, match="serves 'other'"):
        RemoteEngine(ModelOptions(tiny, url=server.url))
    server.listing.append({"id": "alias", "root": f"/weights/{tiny.rpartition('/')[2]}", "owned_by": "vllm"})
    RemoteEngine(ModelOptions(tiny, url=server.url)).close()
    assert server.requests[-1][2]["model"] == "alias"


@pytest.mark.parametrize("url", [None, "", "127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_bad_url(tiny, url):
    with pytest.raises(InvalidInput, match="needs its server's URL"):
        RemoteEngine(ModelOptions(tiny, url=url))


def test_settings_that_a_server_would_not_apply(server, altered):
    model = altered(no_repeat_ngram_size=2)
    server.listing = [{"id": model}]
    with pytest.raises(InvalidInput, match="sets no_repeat_ngram_size"):
        RemoteEngine(ModelOptions(model, url=server.url))


def test_through_the_oracle_a_fault_is_503_until_the_server_is_well(server, services, tiny, tiny_verdicts):
    oracle = services.oracle(
        "--model", tiny, "--remote-url", server.url, "--engine-patience", 1, engine="remote"
    )
    at = next(at for at, verdict in enumerate(tiny_verdicts) if verdict.yes)
    cell = dict(zip(("item", "question"), CELLS[at], strict=True))
    server.faults.extend([ended_by("abort")] * 4)
    assert "finish_reason 'abort'" in oracle.call("/ask", cell, status=503)["message"]
    server.faults.extend([all_scores(-9999.0)] * 1000)
    assert oracle.call("/ask", cell, status=503)["code"] == "engine_failure"
    oracle.call("/readyz", status=503)
    wait_until(lambda: len(server.faults) < 995)  # probes are a second apart, so its patience has run out
    server.faults.clear()
    wait_until(lambda: oracle.events("engine_recovered"))
    assert oracle.call("/ask", cell)["answer"] == "yes"
