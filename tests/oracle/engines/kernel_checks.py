"""What `test_tuned.py` runs, each check in a fresh process."""

import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import torch
import triton
from transformers import AutoConfig, AutoModelForCausalLM
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction

from tests.oracle.engines.cells import CELLS, assert_agree
from wilkins.contests.ioai.export import building_source
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.random_weights import QWEN_3B_SHAPE
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_oracle.engines.tree import tuned
from wilkins_oracle.engines.tree.decoder import BRANCH_BLOCK, TIP_BLOCK
from wilkins_oracle.engines.tree.layers import PlainLayer, Queries
from wilkins_oracle.engines.tree.projections import Projection

SOME_CELLS = CELLS[2:14:3]


def engine_on(model, borrowed=None, **options):
    return TransformersEngine(ModelOptions(model, device="cpu", **options), borrowed)


def kind_of_layers(engine):
    (kind,) = {type(layer).__name__ for layer in engine.generator.decoder.layers}
    return kind


def agree(first, *others):
    for model, dtype, tolerance in [
        (first, "float16", 0.1),
        *((each, "auto", 1e-3) for each in (first, *others)),
    ]:
        fast, plain = (engine_on(model, dtype=dtype, plain_layers=choice) for choice in (False, True))
        assert (kind_of_layers(fast), kind_of_layers(plain)) == ("TunedLayer", "PlainLayer"), fast.notices
        assert_agree(fast.answer(SOME_CELLS), plain.answer(SOME_CELLS), tolerance)


def storages(engine):
    """The address and size of all the memory that holds the layers' matrices."""
    decoder = engine.generator.decoder
    parts = [each for layer in (*decoder.layers, *decoder.plain_layers) for each in vars(layer).values()]
    tensors = [
        each for part in parts for each in getattr(part, "__dict__", {}).values() if torch.is_tensor(each)
    ]
    return {
        (each.untyped_storage().data_ptr(), each.untyped_storage().nbytes())
        for each in tensors
        if each.ndim == 2
    }


def share_weights(name):
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    matrices = [each for each in model.model.layers.parameters() if each.ndim == 2]
    before = [(each.data_ptr(), each.clone()) for each in matrices]
    own, borrowing = engine_on(name), engine_on(name, model)
    assert kind_of_layers(own) == kind_of_layers(borrowing) == "TunedLayer"
    assert_agree(borrowing.answer(SOME_CELLS), own.answer(SOME_CELLS))
    assert sum(size for _, size in storages(own)) == sum(each.nbytes for each in matrices)
    assert {place for place, _ in storages(borrowing)} == {place for place, _ in before}
    assert all(torch.equal(now, values) for now, (_, values) in zip(matrices, before, strict=True))


def fall_back(model):
    expected, attend = engine_on(model, plain_layers=True).answer(SOME_CELLS), tuned.TunedLayer._attend

    def unmasked(self, queries, nodes, memory):
        return attend(self, queries, replace(nodes, end=nodes.end + 1000), memory)

    def wrong_for_tips(self, queries, nodes, memory):
        return attend(self, queries, nodes, memory) * (nodes.numbers.shape[1] != TIP_BLOCK)

    def broken(*_):
        raise RuntimeError("out of shared memory")

    faults = {unmasked: "strayed", wrong_for_tips: "strayed", broken: "out of shared memory"}
    for fault, said in (faults | {lambda _, queries, *rest: queries * torch.nan: "strayed"}).items():
        with patch.object(tuned.TunedLayer, "_attend", fault):
            engine = engine_on(model)
            assert kind_of_layers(engine) == "PlainLayer" and said in engine.notices[0], engine.notices
            assert_agree(engine.answer(SOME_CELLS), expected)


def hand_in(model, folder):
    """A file has the tuned layers. Code that Triton cannot read, or no Triton at all, gets the plain ones."""
    (path := Path(folder, "hand_in.py")).write_text(building_source(model, 60))

    def layers_in(names):
        return kind_of_layers(names["TransformersEngine"](names["ModelOptions"](model, device="cpu")))

    with patch.dict(sys.modules, triton=None):
        exec(compile(path.read_text(), "<cell>", "exec"), without := {"__name__": "without"})
        assert layers_in(without) == "PlainLayer"
    exec(compile(path.read_text(), path, "exec"), whole := {"__name__": "whole"})
    assert layers_in(whole) == "TunedLayer"


def compile_for_cards():
    """Run real layers on a stand-in for the driver, which compiles each kernel as its launch would."""
    compiled, launch = [], JITFunction.run
    shapes = {"qwen2": {}, "smollm3": {"num_key_value_heads": 4, "no_rope_layers": [0]}, "qwen3": {}}
    for capability in (80, 90):
        driver = SimpleNamespace(
            get_current_device=lambda capability=capability: capability,
            get_current_stream=lambda device: 0,
            get_current_target=lambda capability=capability: GPUTarget("cuda", capability, 32),
        )
        triton.runtime.driver.set_active(driver)

        def compile_only(self, *arguments, capability=capability, **options):
            compiled.append((capability, launch(self, *arguments, **options | {"warmup": True})))

        with patch.object(JITFunction, "run", compile_only):
            for family, own in shapes.items():
                config = AutoConfig.for_model(family, **QWEN_3B_SHAPE | own | {"num_hidden_layers": 1})
                for block in (BRANCH_BLOCK, TIP_BLOCK) if family == "qwen2" else (BRANCH_BLOCK,):
                    _launch_layer(config, block)
    assert len({kernel.name for _, kernel in compiled}) == 4
    for _, kernel in compiled:
        assert kernel.asm["cubin"] and kernel.metadata.shared <= 99 << 10  # the least that an Ampere card has
        assert ("mma" in kernel.asm["ptx"]) == (kernel.name == "attend_kernel")
    assert any("wgmma" in kernel.asm["ptx"] for capability, kernel in compiled if capability == 90)


def _launch_layer(config, block):
    with torch.device("meta"), torch.inference_mode():
        layer = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).model.layers[0]
        twin, groups = tuned.TunedLayer(PlainLayer(layer, Projection), False), config.num_key_value_heads
        hidden, turns, memory = (
            torch.empty(shape, dtype=torch.bfloat16)
            for shape in [(32, 2048), (32, 1, 128), (99, 2, groups, 128)]
        )
        slots, keys = torch.empty(32, dtype=torch.int64), torch.empty(32 // block, 96, dtype=torch.int64)
        nodes = Queries(slots, turns, turns, slots.view(-1, block), keys, keys, keys, 16 // groups)
        twin.advance(hidden, twin.remember(hidden, nodes, memory), nodes, memory)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
