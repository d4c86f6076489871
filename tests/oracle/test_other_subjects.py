"""/write and `any_subject`, on a real process in front of a mock chat server."""

import pytest

from tests.oracle.engines.mock_chat import MockChat
from wilkins import OracleClient
from wilkins_shared.errors import CannotWrite, InvalidInput, Unauthorized


@pytest.fixture(scope="module")
def server():
    with MockChat() as server:
        yield server


@pytest.fixture(scope="module")
def oracle(module_services, server):
    return module_services.oracle("--remote-url", server.url, "--token", "sesame", engine="chat")


@pytest.fixture
def client(oracle):
    with OracleClient(oracle.url, "sesame") as client:
        yield client


def prompts_for(server, client, cells, **options):
    server.requests.clear()
    client.answer(cells, **options)
    return [body["messages"][0]["content"] for body in server.bodies]


def test_each_prompt_gets_its_own_text(client):
    assert client.write(["b", "a", "b"]) == ["You said: b", "You said: a", "You said: b"]


@pytest.mark.parametrize(
    ("prompts", "tokens"), [([], 8), (["a"] * 17, 8), (["a" * 4001], 8), ([" "], 8), (["a"], 129), (["a"], 0)]
)
def test_writing_has_limits(client, prompts, tokens):
    with pytest.raises(InvalidInput):
        client.write(prompts, tokens)


def test_writing_needs_the_token(oracle):
    with OracleClient(oracle.url, "wrong") as client, pytest.raises(Unauthorized):
        client.write(["a"])


def test_an_engine_that_cannot_write_says_so(services):
    with (
        OracleClient(services.oracle().url) as client,
        pytest.raises(CannotWrite, match="stub engine cannot"),
    ):
        client.write(["a"])


def test_only_an_item_outside_the_pools_gets_the_general_prompt(server, client):
    cells = [("Kettle", "is it hot?"), ("lion", "is it cold?")]
    asked = prompts_for(server, client, cells, any_subject=True)
    assert {("kettle" in prompt, "animal" in prompt) for prompt in asked} == {(True, False), (False, True)}
    (again,) = prompts_for(server, client, cells)  # the two prompts' answers are stored apart
    assert "The animal is: kettle" in again
    assert prompts_for(server, client, cells, any_subject=True) == []


def test_an_operators_template_stands(services, server):
    template = "Say yes or no of the plant {item}: {question}"
    oracle = services.oracle("--remote-url", server.url, "--template", template, engine="chat")
    with OracleClient(oracle.url) as client:
        asked = prompts_for(server, client, [("oak", "is it tall?")], any_subject=True)
    assert asked == ["Say yes or no of the plant oak: is it tall?"]
