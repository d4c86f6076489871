"""Only what a model said is stored: real oracles and commands in front of a mock chat server."""

import json
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.oracle.engines.mock_chat import (
    MockChat,
    completion,
    cut_off,
    hosted_reasoner,
    instruct_model,
    refusal,
)
from tests.support.services import Service, wilkins, write_pools
from wilkins import OracleClient, Table, build_table
from wilkins_oracle.answers import AnswerStore
from wilkins_oracle.engines.chat import NO_LOGPROBS
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure, PromptRefused, Unavailable, UnknownCell
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN
from wilkins_solver.evaluation.opponents import oracle_opponent

TEMPLATE = "Say yes or no of the plant {item}: {question}"
REFUSAL = completion("I cannot know that")
UNPARSED = Verdict(False, parsed=False)


def replying(reply, to):
    """A model that is well, but for the prompts that hold `to`."""
    return lambda body: reply if to in body["messages"][-1]["content"] else instruct_model(body)


def asked(server, text):
    return sum(text in body["messages"][-1]["content"] for body in server.bodies)


@pytest.fixture(scope="module")
def running():
    with MockChat() as server:
        yield server


@pytest.fixture
def server(running):
    running.model = instruct_model
    running.faults.clear()
    running.requests.clear()
    return running


@pytest.fixture(scope="module")
def oracle(module_services, running):
    running.model = instruct_model
    return module_services.oracle("--model", "small", "--remote-url", running.url, engine="chat")


@pytest.fixture
def client(oracle):
    with OracleClient(oracle.url) as client:
        yield client


@pytest.mark.parametrize(
    ("item", "reply"),
    [
        ("erring", completion("", finish="error")),
        ("aborted", completion("No", finish="abort")),
        ("halted", cut_off("It is", 2)),
    ],
)
def test_a_broken_reply_is_retried_and_never_stored(oracle, server, item, reply):
    cell = {"item": item, "question": "can it fly?"}
    server.model = replying(reply, to=item)
    assert oracle.call("/ask", cell, status=503)["code"] == "engine_failure"
    assert asked(server, item) == 4
    server.model = replying(completion("Yes"), to=item)
    assert oracle.call("/ask", cell)["answer"] == "yes"


def test_a_passing_fault_costs_a_game_and_a_text_nothing(oracle, client, server):
    replies = iter([500, completion("", finish="abort"), completion("Yes")] * 2)
    server.model = lambda body: next(replies) if "fly" in str(body) else instruct_model(body)
    game = oracle.call("/games", {"item": "lion"})["id"]
    move = oracle.call(f"/games/{game}/ask", {"question": "can it fly?"})
    assert (move["answer"], move["queries_used"]) == ("yes", 1)
    assert client.write(["Do pigs fly?"]) == ["Yes"]


def test_a_spent_quota_is_asked_once(oracle, server):
    server.model = replying(refusal(429, "Check your plan.", "insufficient_quota"), to="pauper")
    with OracleClient(oracle.url) as patient, pytest.raises(EngineFailure, match="Check your plan"):
        patient.answer([("pauper", "is it rich?")])
    assert asked(server, "pauper") == 1


def test_a_wait_in_milliseconds_is_obeyed(client, server):
    times, replies = [], iter([refusal(429, "Slow down.", **{"retry-after-ms": "1200"}), completion("Yes")])
    server.model = lambda body: (
        (times.append(time.monotonic()), next(replies))[1] if "hasty" in str(body) else instruct_model(body)
    )
    assert client.answer([("hasty", "is it quick?")]) == [Verdict(True)]
    assert times[1] - times[0] >= 1.2


def test_a_filtered_reply_is_no_answer(oracle, client, server):
    server.model = replying(completion(None, finish="content_filter"), to="adder")
    with pytest.raises(PromptRefused, match="content_filter"):
        client.answer([("adder", "is it rude?")])
    table = build_table(oracle.url, Pools.of(["adder", "bat"], ["is it rude?"]))
    assert (table.answers == UNKNOWN).tolist() == [[True], [False]]
    assert table.manifest.unparsed == 1


def test_the_contests_rule_is_only_for_the_contest(client, server):
    server.model = replying(REFUSAL, to="is it lucky")
    cells = [("lion", "is it lucky?"), ("kettle", "is it lucky?")]
    assert client.answer(cells, any_subject=True) == [UNPARSED] * 2
    assert client.answer(cells) == [Verdict(False)] * 2
    assert asked(server, "lion") == 1


def test_a_refusal_leaves_a_sheets_cell_blank(oracle, server, tmp_path):
    server.model = replying(REFUSAL, to="is it wise")
    sheet = tmp_path / "things.csv"
    sheet.write_text("name,is it wise?,is it big?\nowl,,no\nanvil,,\nsage,yes,yes\n")
    done = wilkins("table", "fill", sheet, "--oracle", oracle.url, "--out", sheet, "--json")
    assert json.loads(done.stdout)["unparsed"] == 2
    assert Table.load(sheet).blanks.tolist() == [[True, False], [True, False], [False, False]]


def test_under_a_template_a_refusal_is_no_answer_to_a_game_or_a_build(services, server, tmp_path):
    pools = write_pools(tmp_path / "pools", items=2, questions=2)
    server.model = replying(REFUSAL, to="question 1")
    oracle = services.oracle(
        "--remote-url", server.url, "--template", TEMPLATE, "--pools", pools, engine="chat"
    )
    cell = {"item": "item 0", "question": "is it question 1?"}
    assert oracle.call("/ask", cell) == {"answer": "no", "margin": None, "unparsed": True}

    game = oracle.call("/games", {"item": "item 0"})["id"]
    refused = oracle.call(f"/games/{game}/ask", {"question": cell["question"]}, status=422)
    assert (refused["code"], oracle.call(f"/games/{game}")["queries_used"]) == ("unknown_cell", 0)

    for _ in range(2):  # the second goes on from the first
        table = build_table(oracle.url, out=tmp_path / "table.npz")
        assert (table.answers == UNKNOWN).tolist() == [[False, True]] * 2
        assert table.manifest.unparsed == 2

    with OracleClient(oracle.url) as client:
        in_process = SimpleNamespace(info=client.info, pools=client.pools, answer=client.answer)
        local = oracle_opponent(in_process, None).new_game("item 0")
        with pytest.raises(UnknownCell):
            local.ask(cell["question"])
        assert local.ask("is it question 0?") in ("yes", "no") and local.queries_used == 1


@pytest.mark.parametrize(
    ("options", "stored_as", "any_subject", "stands"),
    [
        ((), "lion", False, True),
        ((), "\nthing:anvil", True, False),
        (("--template", TEMPLATE), "lion", False, False),
    ],
)
def test_an_answer_that_was_read_by_letters_stands_only_for_the_contest(
    services, server, tmp_path, options, stored_as, any_subject, stands
):
    url, cell = f"sqlite:///{tmp_path}/old.db", (stored_as.removeprefix("\nthing:"), "is it old?")
    oracle = services.oracle("--remote-url", server.url, "--database-url", url, *options, engine="chat")
    info = oracle.call("/info")
    with closing(Database(url)) as database:
        old = AnswerStore(database, info["oracle_id"], Pools.of(["lion"], ["is it old?"]), 10)
        old.settle({(stored_as, cell[1]): Verdict(False)})
    server.model = replying(completion("Yes"), to="is it old")
    with OracleClient(oracle.url) as client:
        assert client.answer([cell], any_subject=any_subject) == [Verdict(not stands)]
    assert (info["store_id"] == old.store_id) == (not options)


def test_another_model_never_answers_under_the_old_id(server, tmp_path, request):
    def start(*options):
        oracle = Service("oracle", tmp_path, "--engine", "chat", "--remote-url", server.url, *options)
        request.addfinalizer(oracle.kill)
        return oracle

    server.model = lambda body: instruct_model(body) | {"model": "small-01"}
    oracle, old, new = start("--revision", "mine"), *({"item": item, "question": "why?"} for item in "ab")
    answer = oracle.call("/ask", old)

    server.model = lambda body: instruct_model(body) | {"model": "small-02"}
    assert "now answers as 'small-02'" in oracle.call("/ask", new, status=503)["message"]
    oracle.call("/write", {"prompts": ["Hello"]}, status=503)
    oracle.call("/readyz", status=503)
    assert oracle.call("/ask", old) == answer
    oracle.kill()
    with pytest.raises(Unavailable, match="stored answers came from 'small-01'"):
        start("--revision", "mine")


def test_margins_are_read_in_any_spelling_and_their_absence_is_said_once(services, server):
    def byte_level(body):
        return completion(" No", {"ĠNo": -1, "ĠYes": -3} if body.get("logprobs") else None)

    server.model = byte_level
    oracle = services.oracle("--remote-url", server.url, engine="chat")
    assert oracle.call("/ask", {"item": "a", "question": "why?"})["margin"] == -2
    assert oracle.call("/info")["notices"] == []

    server.model = lambda body: completion("No")
    for each in (oracle, services.oracle("--remote-url", server.url, engine="chat")):
        for item in "bc":
            assert each.call("/ask", {"item": item, "question": "why?"})["margin"] is None
        assert each.call("/info")["notices"] == [NO_LOGPROBS]
        assert [event["message"] for event in each.events("notice")] == [NO_LOGPROBS]


def test_a_reasoning_model_keeps_its_limit_and_temperature(services, server):
    server.model = hosted_reasoner
    oracle = services.oracle("--remote-url", server.url, engine="chat")
    assert oracle.call("/ask", {"item": "owl", "question": "why?"})["margin"] is not None
    sent = server.bodies[-1]
    assert (sent["max_completion_tokens"], sent["temperature"], sent["reasoning_effort"]) == (5, 0, "none")


def thinks_unless_told(body):
    is_off = body.get("chat_template_kwargs") == {"enable_thinking": False}
    return instruct_model(body) if is_off else completion("<think>\nOkay, no", finish="length")


@pytest.mark.parametrize(
    ("model", "switch"), [(hosted_reasoner, "reasoning_effort"), (thinks_unless_told, "chat_template_kwargs")]
)
def test_the_kaggle_player_turns_thinking_off_and_retries(server, tmp_path, model, switch):
    broken = [completion("a stone", finish="error")]

    def guesses_a_kite(body):
        if "three things" in body["messages"][-1]["content"]:
            return broken.pop() if broken else completion("a kite")
        return model(body)

    server.model = guesses_a_kite
    (tmp_path / "words.txt").write_text("kite\n")
    team = "--guesser", "model", "--answerer", "model", "--model", "small", "--url", server.url
    done = wilkins("kaggle", "match", "--keywords", tmp_path / "words.txt", *team, "--json")
    assert json.loads(done.stdout)["mean_reward"] == 20
    assert switch in server.bodies[-1]
