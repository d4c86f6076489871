"""On real vLLM. Each engine and server starts once, since that takes about a minute."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
import torch

from benchmarks.engine_servers import vllm_server
from tests.oracle.engines.cells import CELLS, ITEMS, QUESTIONS, SMOL, assert_agree
from tests.oracle.engines.mock_server import MockServer
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.remote import RemoteEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_shared.errors import EngineFailure, InvalidInput

pytestmark = pytest.mark.vllm
TOLERANCE = 0.02 if torch.cuda.is_available() else 1e-3  # GPU attention kernels round even in float32
PROMPTS = ["Name a bird.", "why?"]


@pytest.fixture(scope="module")
def written(tiny):
    return TransformersEngine(ModelOptions(tiny, device="cpu")).write(PROMPTS, 8)


def open_vllm(model, **options):
    from wilkins_oracle.engines.vllm import VllmEngine

    return VllmEngine(ModelOptions(model, **{"dtype": "float32"} | options))


def check_every_way_of_asking(engine, expected, written):
    assert_agree(engine.answer(CELLS), expected, TOLERANCE)  # cold
    assert_agree(engine.answer(CELLS), expected, TOLERANCE)  # from the prefix cache
    assert_agree([engine.answer([cell])[0] for cell in CELLS], expected, TOLERANCE)
    order = random.Random(0).choices(range(len(CELLS)), k=100)
    assert_agree(engine.answer([CELLS[at] for at in order]), [expected[at] for at in order], TOLERANCE)
    assert engine.write(PROMPTS, 8) == written


def test_vllm_knows_every_field_sent_to_its_server(tiny):
    """The server ignores a misspelt field without a word."""
    from vllm.entrypoints.openai.completion.protocol import CompletionRequest

    with MockServer(tiny) as server:
        RemoteEngine(ModelOptions(tiny, url=server.url)).close()
    body = server.requests[-1][2]
    assert body.keys() <= CompletionRequest.model_fields.keys()
    sampling = CompletionRequest(**body).to_sampling_params(body["max_tokens"], {})
    assert (sampling.temperature, sampling.repetition_penalty) == (0, 1.1)
    assert sampling.logprob_token_ids == body["logprob_token_ids"]


def test_vllm_knows_the_settings_for_a_gpu(tiny, monkeypatch):
    from vllm import EngineArgs, envs

    from wilkins_oracle.engines.vllm import ENVIRONMENT, gpu_arguments

    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (40 << 30, 80 << 30))
    arguments = EngineArgs(tiny, **gpu_arguments())
    assert (arguments.block_size, arguments.gpu_memory_utilization) == (16, 0.45)
    assert ENVIRONMENT.keys() <= envs.environment_variables.keys()


def test_a_device_that_this_vllm_lacks(tiny):
    with pytest.raises(InvalidInput, match="not 'mps'"):
        open_vllm(tiny, device="mps")


def test_embedded_it_matches_generate_until_it_dies(tiny, tiny_verdicts, written):
    before = set(psutil.Process().children(recursive=True))
    with closing(open_vllm(tiny)) as engine:
        check_every_way_of_asking(engine, tiny_verdicts, written)
        for worker in set(psutil.Process().children(recursive=True)) - before:
            if "resource_tracker" not in " ".join(worker.cmdline()):
                worker.kill()
        with pytest.raises(EngineFailure, match="vLLM failed"):
            engine.answer(CELLS)


UNGUARDED = """
from wilkins import LocalOracle

with LocalOracle(model={model!r}, engine="vllm", dtype="float32") as oracle:
    print("answers:", len(oracle.answer([(f"beast {{number}}", "why?") for number in range(600)])))
"""


@pytest.mark.parametrize(("in_a_worker", "said"), [("1", "`if __name__ == "), ("0", "answers: 600")])
def test_a_script_needs_a_main_guard_only_for_a_worker(tiny, tmp_path, in_a_worker, said):
    (script := tmp_path / "mine.py").write_text(UNGUARDED.format(model=tiny))
    environment = os.environ | {"VLLM_ENABLE_V1_MULTIPROCESSING": in_a_worker}
    result = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert said in (result.stderr[-1000:] if result.returncode else result.stdout)


def test_an_overflow_fails_at_start_up(overflows_in_float16):
    with pytest.raises(EngineFailure, match="start-up check failed"):
        open_vllm(overflows_in_float16, dtype="float16")


def test_served_it_matches_generate(tiny, tiny_verdicts, written, tmp_path):
    with (
        vllm_server(tiny, tmp_path / "log") as url,
        closing(RemoteEngine(ModelOptions(tiny, url=url))) as engine,
    ):
        check_every_way_of_asking(engine, tiny_verdicts, written)


def test_the_oracle_answers_over_http_like_the_transformers_engine(services):
    expected = TransformersEngine(ModelOptions(SMOL, device="cpu")).answer(CELLS)
    oracle = services.oracle("--model", SMOL, "--dtype", "float32", engine="vllm")
    try:
        with ThreadPoolExecutor(4) as pool:
            body = {"item": ITEMS[0], "question": QUESTIONS[0]}
            first, *duplicates = pool.map(lambda _: oracle.call("/ask", body), range(4))
        grid = oracle.call("/ask/grid", {"items": ITEMS, "questions": QUESTIONS})
    finally:
        oracle.stop()
    assert duplicates == [first] * 3
    assert (first["answer"], first["margin"]) == (grid["answers"][0][0], grid["margins"][0][0])
    assert [answer == "yes" for row in grid["answers"] for answer in row] == [v.yes for v in expected]
    margins = [margin for row in grid["margins"] for margin in row]
    assert margins == pytest.approx([verdict.margin for verdict in expected], abs=TOLERANCE)
