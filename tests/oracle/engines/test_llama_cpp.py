"""Both engines that use a model server, against llama.cpp's real one."""

import os
import shutil
from contextlib import ExitStack, closing

import pytest

from benchmarks.engine_models import write_gguf
from benchmarks.engine_servers import llama_server
from tests.oracle.engines.cells import CELLS, SMOL, assert_agree
from wilkins_oracle.engines import remote
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.remote import RemoteEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import Unavailable

KEY = "sk-4f9Qz7Lm2Xv8Rb1T"


@pytest.fixture
def llama_cpp(tmp_path):
    """Serves a model, and returns the URL."""
    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    if program is None:
        pytest.skip("llama.cpp is not installed: put llama-server on the PATH, or its path in LLAMA_SERVER")
    pytest.importorskip("gguf", reason="llama.cpp's weights are written with the gguf package")

    def serve(model):
        weights = write_gguf(model, tmp_path / "model.gguf")
        running.callback(weights.unlink)
        return running.enter_context(llama_server(program, weights, model, tmp_path / "log"))

    with ExitStack() as running:
        yield serve


def test_remote_agrees_with_generate(llama_cpp, random_model, monkeypatch):
    monkeypatch.setattr(remote, "BATCH_SIZES", (64,))
    model = random_model(family="llama", repetition_penalty=1.3)
    expected = ReferenceEngine(ModelOptions(model, device="cpu")).answer(CELLS)
    with closing(RemoteEngine(ModelOptions(model, url=llama_cpp(model)))) as engine:
        assert_agree(engine.answer(CELLS), expected, tolerance=0.01)


@pytest.mark.model
def test_a_chat_oracle_agrees_with_generate(llama_cpp, services, monkeypatch):
    monkeypatch.setenv("LLAMA_API_KEY", KEY)
    arguments = "--model", SMOL, "--remote-url", llama_cpp(SMOL), "--remote-key"
    with pytest.raises(Unavailable, match=r"replied 401.*Invalid API Key"):
        services.oracle(*arguments, "wrong", engine="chat")

    client = OracleClient(services.oracle(*arguments, KEY, engine="chat").url)
    expected = ReferenceEngine(ModelOptions(SMOL, device="cpu")).answer(CELLS)
    assert {verdict.margin is None for verdict in expected} == {True, False}
    assert_agree(client.answer(CELLS), expected, tolerance=0.03)
    prompts = ["Name three fruits.", "What is the capital of France?"]
    assert client.write(prompts, 8) == TransformersEngine(ModelOptions(SMOL, device="cpu")).write(prompts, 8)
