import json
import os
from types import SimpleNamespace

import psutil
import pytest
from typer.testing import CliRunner

from tests.support.services import wait_until
from wilkins.cli import app
from wilkins_oracle.check.agreement import Agreement
from wilkins_oracle.check.speed import _gpu_use
from wilkins_oracle.engines.models import random_weights, weights
from wilkins_oracle.engines.models.joining import Joiner
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.stub import StubEngine
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import InvalidInput


def check(*flags):
    return CliRunner().invoke(app, ["oracle", "check", "--seconds=0.3", "--device=cpu", *flags])


@pytest.fixture
def no_download(monkeypatch):
    def refuse(model):
        raise InvalidInput("There is no network.")

    monkeypatch.setattr(weights, "model_files", refuse)


def test_without_weights_it_makes_random_ones_and_says_so(no_download, monkeypatch):
    monkeypatch.setattr(random_weights, "QWEN_3B_SHAPE", random_weights.TINY_SHAPE)
    monkeypatch.setattr(random_weights, "QWEN_3B_WEIGHTS", 1e6)
    result = check("--engine=transformers")
    assert result.exit_code == 0
    assert "RANDOM WEIGHTS" in result.stdout and "answers agree" in result.stdout
    assert len(result.stdout.splitlines()) == 10


def test_a_small_machine_is_told_so_before_it_runs_out_of_memory(no_download, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8e9))
    assert "needs 16 GB of memory" in check("--engine=transformers").exception.message


def test_another_missing_model_is_an_error(tmp_path):
    assert "no folder" in check("--engine=transformers", f"--model={tmp_path / 'absent'}").exception.message


def test_an_engine_unlike_generate_fails(tiny, monkeypatch):
    answer = ReferenceEngine.answer
    opposite = lambda self, cells: [Verdict(not v.yes, 5.0) for v in answer(self, cells)]  # noqa: E731
    monkeypatch.setattr(ReferenceEngine, "answer", opposite)
    result = check("--engine=transformers", f"--model={tiny}")
    assert (result.exit_code, "FAILED" in result.stdout) == (1, True)


def test_a_fault_in_joining_token_ids_fails(tiny, monkeypatch):
    encode = Joiner.encode
    monkeypatch.setattr(Joiner, "passes_trial", lambda self: True)
    monkeypatch.setattr(Joiner, "encode", lambda self, cells: [ids[9:] for ids in encode(self, cells)])
    assert check("--engine=transformers", f"--model={tiny}").exit_code == 1


def test_a_machine_with_no_time_to_spare_still_compares_a_dozen_cells(tiny):
    report = json.loads(check("--engine=transformers", f"--model={tiny}", "--seconds=0.1", "--json").stdout)
    assert report["against_generate"]["cells"] >= 12


def test_a_margin_far_off_fails_though_the_answer_stands():
    assert not Agreement.of([Verdict(True, 2.0)], [Verdict(True, 2.5)], "float32").holds


def test_a_full_disk_is_named(no_download, monkeypatch):
    def fail(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr(random_weights, "QWEN_3B_WEIGHTS", 1e6)
    monkeypatch.setattr(random_weights, "write_random_model", fail)
    assert "TMPDIR" in check("--engine=transformers").exception.message


def test_answers_that_depend_on_the_batch_fail(monkeypatch):
    assert check("--engine=stub").exit_code == 0
    monkeypatch.setattr(StubEngine, "answer", lambda self, cells: [Verdict(len(cells) > 1, 5.0)] * len(cells))
    assert check("--engine=stub").exit_code == 1


@pytest.mark.parametrize(
    ("margin", "dtype", "holds"),
    [(0.01, "float32", True), (0.3, "float32", False), (0.3, "bfloat16", True), (2, "bfloat16", False)],
)
def test_rounding_may_turn_a_near_tie(margin, dtype, holds):
    assert Agreement.of([Verdict(True, margin)], [Verdict(False, -0.01)], dtype).holds == holds


def test_the_busiest_gpu_is_read_from_a_stand_in_for_the_driver(tmp_path, monkeypatch):
    script = tmp_path / "nvidia-smi"
    script.write_text(f"#!/bin/sh\nprintf '0, 0\\n1, 90\\n0, [N/A]\\n1, 70\\n'\ntouch {tmp_path}/said\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with _gpu_use() as percents:
        wait_until((tmp_path / "said").exists)
    assert percents == {"0": [0], "1": [90, 70]}
