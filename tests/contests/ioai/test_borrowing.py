"""Both hand-ins use the model that the Interactor has loaded, and leave it as it was."""

from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModelForCausalLM

from tests.contests.ioai.recorded import construct
from tests.oracle.engines.cells import CELLS, ITEMS, QUESTIONS, assert_agree
from wilkins.contests.ioai.export import building_source
from wilkins.contests.ioai.short.loaded import loaded_model
from wilkins.contests.ioai.short_export import short_building_source
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.transformers import TransformersEngine


def state(model):
    tensors = dict(model.named_parameters()) | dict(model.named_buffers())
    held = {
        name: (each.data_ptr(), each.dtype, each.requires_grad, each.tolist())
        for name, each in tensors.items()
    }
    return held, model.training, model.config.to_dict(), model.generation_config.to_dict()


def test_only_a_living_model_of_that_name_is_found(tiny_model):
    hidden = {"anywhere": [AutoModelForCausalLM.from_pretrained(tiny_model)]}
    assert loaded_model(tiny_model) is hidden["anywhere"][0]
    assert loaded_model("another/model") is None
    hidden["anywhere"].append(hidden)  # so that only the collector can free it
    del hidden
    assert loaded_model(tiny_model) is None


@pytest.mark.parametrize("write", [short_building_source, building_source])
def test_no_second_copy_is_loaded_and_the_first_is_unchanged(tiny_model, monkeypatch, write):
    model = AutoModelForCausalLM.from_pretrained(tiny_model, dtype="float32")
    prompt = torch.arange(5, 25)[None]
    before, scores, uses = state(model), model(prompt).logits, []
    model.get_input_embeddings().register_forward_hook(lambda *_: uses.append(1))
    monkeypatch.setattr(
        AutoModelForCausalLM, "from_pretrained", lambda *_, **__: pytest.fail("a second copy")
    )
    monkeypatch.setattr("threading.Thread.start", lambda self: None)  # no plan is needed here
    construct(write(tiny_model, 400), SimpleNamespace(items=ITEMS, questions=QUESTIONS[:1]))
    assert uses and state(model) == before and torch.equal(model(prompt).logits, scores)


def test_the_engine_gives_the_same_answers_on_a_borrowed_model(tiny_model):
    options = ModelOptions(tiny_model, device="cpu")
    model = AutoModelForCausalLM.from_pretrained(tiny_model, dtype="float32")
    borrowing, owning = TransformersEngine(options, model), TransformersEngine(options)
    assert_agree(borrowing.answer(CELLS), owning.answer(CELLS))
    assert borrowing.identity == owning.identity
    assert TransformersEngine(options, model.half()).identity.dtype == "float16"
