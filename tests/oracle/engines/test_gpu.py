"""On a GPU, with random weights in Qwen2.5-3B's shape. The same code runs on a CPU at a tiny size."""

import json
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import torch

from tests.oracle.engines.cells import CELLS, WORDS, assert_agree
from tests.support.paths import CHECKOUT
from tests.support.services import wilkins
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.random_weights import (
    LABEL_WORDS,
    QWEN_3B_SHAPE,
    TINY_SHAPE,
    write_random_model,
)
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_shared.errors import EngineFailure

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=[pytest.mark.gpu, needs_cuda])])
def device(request):
    return request.param


def margins(engine):
    with closing(engine):
        return np.array([verdict.margin for verdict in engine.answer(CELLS)], float)


def test_float32_matches_generate(device, tiny, tiny_verdicts):
    engine = TransformersEngine(ModelOptions(tiny, dtype="float32", device=device))
    assert_agree(engine.answer(CELLS), tiny_verdicts)
    assert not engine.notices or "compute capability" in engine.notices[0]  # so the tuned layers ran


def test_half_precision_strays_no_further_than_generate_does(device, tmp_path):
    shape, dtype = (QWEN_3B_SHAPE, "auto") if device == "cuda" else (TINY_SHAPE, "bfloat16")
    model = str(write_random_model(tmp_path, WORDS, shape=shape, device=device))
    exact = margins(TransformersEngine(ModelOptions(model, dtype="float32", device="cpu")))
    options = ModelOptions(model, dtype=dtype, device=device)
    ours, plain = (
        abs(margins(kind(options)) - exact).mean() for kind in (TransformersEngine, ReferenceEngine)
    )
    assert 0 < ours < 2 * plain


def test_a_float16_overflow_fails_at_start_up(device, overflows_in_float16):
    with pytest.raises(EngineFailure, match="start-up check failed"):
        TransformersEngine(ModelOptions(overflows_in_float16, dtype="float16", device=device))


def test_the_check_passes(device, tiny):
    flags = ["--engine", "transformers", "--model", tiny, "--device", device, "--dtype", "float32"]
    done = wilkins("oracle", "check", *flags, "--seconds=1", "--json", with_model=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["passed"] and not report["random_weights"]
    assert report["against_generate"]["largest_margin_difference"] < 1e-3
    assert report["speed"]["official_table_seconds"] == pytest.approx(
        822_848 / report["speed"]["cells_per_second"]
    )
    assert 0 < report["speed"]["idle_share"] < 1


def test_the_benchmarks_peer_gives_our_margins(device, random_model, tmp_path):
    model = random_model(favoured=LABEL_WORDS)
    flags = ["--model", model, "--dtype=float32", "--device", device, "--items=8", "--data", tmp_path]
    printed = subprocess.check_output([sys.executable, CHECKOUT / "benchmarks" / "engines.py", *flags])
    _, rows, budgeted = map(json.loads, printed.splitlines())
    for race in (rows, budgeted):
        assert race["answers_that_differ"] == 0 and race["largest_margin_difference"] < 1e-3
