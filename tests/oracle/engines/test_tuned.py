"""The tuned layers, with no GPU: run by Triton's interpreter, and compiled for two cards.

Triton chooses between the two as it is imported, so each check is a process of its own: see `kernel_checks`.
"""

import importlib.util

import httpx
import pytest

from tests.oracle.engines.cells import CELLS, FAMILIES
from tests.support.paths import CHECKOUT
from tests.support.services import run_module
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.random_weights import TINY_SHAPE
from wilkins_oracle.engines.transformers import TransformersEngine

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="Triton is not installed")


def check(name, *arguments, interpret=True):
    options = {"cwd": CHECKOUT, "env": {"TRITON_INTERPRET": "1"} if interpret else {}, "with_model": True}
    result = run_module("tests.oracle.engines.kernel_checks", name, *arguments, **options)
    assert result.returncode == 0, result.stderr[-3000:]


def test_they_give_the_plain_layers_answers_for_every_family(tiny, random_model):
    check("agree", tiny, *(random_model(family=name, shape=TINY_SHAPE | FAMILIES[name]) for name in FAMILIES))


def test_weights_are_never_held_twice_and_a_borrowed_model_stays_as_it_was(tiny):
    check("share_weights", tiny)


def test_kernels_that_stray_or_fail_give_way_to_the_plain_layers(tiny):
    check("fall_back", tiny)


def test_they_compile_for_tensor_cores_on_an_a100_and_an_h100():
    check("compile_for_cards", interpret=False)


def test_the_hand_in_has_them_and_works_without_them(tiny, tmp_path):
    check("hand_in", tiny, tmp_path)


def test_the_oracle_says_why_it_keeps_the_plain_layers(random_model, services):
    model = random_model(shape=TINY_SHAPE | {"head_dim": 24})
    oracle = services.oracle("--model", model, engine="transformers", env={"TRITON_INTERPRET": "1"})
    (notice,) = httpx.get(f"{oracle.url}/info").json()["notices"]
    assert "plain layers" in notice and "head size, 24" in notice and notice in oracle.log
    (expected,) = TransformersEngine(ModelOptions(model, device="cpu")).answer(CELLS[:1])
    reply = oracle.call("/ask", dict(zip(("item", "question"), CELLS[0], strict=True)))
    assert (reply["answer"] == "yes", reply["margin"]) == (
        expected.yes,
        pytest.approx(expected.margin, abs=1e-3),
    )
