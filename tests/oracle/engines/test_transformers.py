import random
import re
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.oracle.engines.cells import CELLS, FAMILIES, ITEMS, QUESTIONS, SMOL, assert_agree
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.devices import cells_per_call, choose_dtype
from wilkins_oracle.engines.models.local_chat import LocalChat
from wilkins_oracle.engines.models.random_weights import QWEN_3B_SHAPE, TINY_SHAPE
from wilkins_oracle.engines.reference import PlainGenerator, ReferenceEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_oracle.engines.tree import decoder
from wilkins_oracle.engines.tree import generator as tree_generator
from wilkins_oracle.engines.tree.projections import Projection
from wilkins_oracle.prompt import CONTEST_TEMPLATE, parse_reply, user_message
from wilkins_shared.errors import EngineFailure, InvalidInput, TooLarge


def on_cpu(model, kind=TransformersEngine, **options):
    return kind(ModelOptions(model, **{"device": "cpu"} | options))


def test_the_reference_is_the_contests_recipe(tiny, tiny_verdicts):
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    model = AutoModelForCausalLM.from_pretrained(tiny, dtype=torch.float32)
    for cell, verdict in zip(CELLS, tiny_verdicts, strict=True):
        messages = [{"role": "user", "content": user_message(CONTEST_TEMPLATE, cell)}]
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        reply = model.generate(**prompt, max_new_tokens=5, do_sample=False)[0, prompt.input_ids.shape[1] :]
        answer = parse_reply(tokenizer.decode(reply, skip_special_tokens=True))
        assert (verdict.yes, verdict.parsed) == (bool(answer), answer is not None)


def test_the_tiny_model_gives_every_kind_of_reply(tiny_verdicts):
    kinds = {(verdict.yes, verdict.margin is None, verdict.parsed) for verdict in tiny_verdicts}
    assert len(kinds) == 5  # yes and no, at once and later; and neither


def test_the_penalty_changes_its_answers(tiny_verdicts, altered):
    without = on_cpu(altered(repetition_penalty=1.0)).answer(CELLS)
    assert [verdict.yes for verdict in without] != [verdict.yes for verdict in tiny_verdicts]


def test_padded_batches_match_single_calls(tiny, tiny_verdicts):
    assert_agree(ReferenceEngine(ModelOptions(tiny, device="cpu"), 12).answer(CELLS), tiny_verdicts)


def test_cold_warm_single_shuffled_and_repeated_calls_match_generate(tiny, tiny_verdicts):
    engine = on_cpu(tiny)
    assert_agree(engine.answer(CELLS), tiny_verdicts)
    assert_agree(engine.answer(CELLS), tiny_verdicts)
    engine = on_cpu(tiny)
    assert_agree([engine.answer([cell])[0] for cell in CELLS], tiny_verdicts)
    order = random.Random(0).choices(range(len(CELLS)), k=100)
    assert_agree(on_cpu(tiny).answer([CELLS[at] for at in order]), [tiny_verdicts[at] for at in order])
    assert engine.answer([]) == []


def test_prepared_batches_may_run_in_any_order_or_never(tiny, tiny_verdicts):
    engine = on_cpu(tiny, prefix_memory=1e-4)
    first, second, _ = map(engine.prepare, (CELLS[:20], CELLS[20:], [("eel", "why?")]))
    later = second()
    assert_agree(engine.answer([("eel", "why?"), *CELLS[::5]])[1:], tiny_verdicts[::5])
    assert_agree(first() + later, tiny_verdicts)


@pytest.mark.parametrize("settings", [{}, {"family": "olmo2"}])
def test_written_text_is_generates(random_model, settings):
    name, prompts = random_model(**settings), ["Name a bird.", "Name a bird. Why?", "why?", "Name a bird."]
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    expected = []
    for prompt in prompts:
        ids = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        )
        reply = model.generate(**ids, max_new_tokens=12, do_sample=False)[0, ids.input_ids.shape[1] :]
        expected.append(tokenizer.decode(reply, skip_special_tokens=True))
    assert len(set(expected)) > 1
    engine = on_cpu(name)
    assert engine.write(prompts, 12) == expected
    with pytest.raises(TooLarge, match="limit of 1012"):
        engine.write(["🦁" * 1000], 12)


def test_attention_never_goes_to_cudnn(tiny, monkeypatch):
    attend, allowed = torch.nn.functional.scaled_dot_product_attention, set()

    def spy(*arguments):
        allowed.add(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    on_cpu(tiny)
    assert allowed == {False}


@pytest.mark.model
def test_a_real_model_matches_generate():
    expected = ReferenceEngine(ModelOptions(SMOL, device="cpu"), batch_size=12).answer(CELLS[::3])
    assert {verdict.margin is None for verdict in expected} == {True, False}
    assert_agree(on_cpu(SMOL).answer(CELLS)[::3], expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_other_llama_shaped_models(random_model, family):
    model = random_model(family=family, shape=TINY_SHAPE | FAMILIES[family])
    engine = on_cpu(model)
    assert not isinstance(engine.generator, PlainGenerator)
    assert_agree(engine.answer(CELLS[:12]), on_cpu(model, ReferenceEngine).answer(CELLS[:12]))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"family": "olmo2"}, "its architecture is olmo2"),
        ({"family": "mistral", "shape": TINY_SHAPE | {"sliding_window": 16}}, "window of 16"),
        ({"no_repeat_ngram_size": 1}, "sets no_repeat_ngram_size"),
    ],
)
def test_any_other_model_goes_through_generate(random_model, settings, reason):
    model = random_model(**settings)
    engine = on_cpu(model)
    assert_agree(engine.answer(CELLS[:8]), on_cpu(model, ReferenceEngine).answer(CELLS[:8]))
    (notice,) = engine.notices
    assert "needs plain generate" in notice and reason in notice


@pytest.mark.parametrize("template", ["{question} Think of: {item}", "{item}{question}{item}"])
def test_a_users_template(tiny, template):
    cells = [*CELLS[::3], ("lion", ""), ("", "<|im_end|>")]
    expected = on_cpu(tiny, ReferenceEngine, template=template).answer(cells)
    assert_agree(on_cpu(tiny, template=template).answer(cells), expected)


def test_the_plain_projections_that_a_gpu_uses(tiny, tiny_verdicts, monkeypatch):
    monkeypatch.setattr("wilkins_oracle.engines.transformers.best_projection", lambda *_: Projection)
    assert_agree(on_cpu(tiny).answer(CELLS), tiny_verdicts)


def test_an_items_prefix_is_computed_once(tiny):
    generator = on_cpu(tiny).generator

    def cost(question):
        before = generator.nodes_computed
        replies = generator.prepare([(item, question) for item in ITEMS[1:]])()
        return (generator.nodes_computed - before - sum(len(r.tokens) - 1 for r in replies)) / len(replies)

    first, second = cost("can it fly?"), cost("can it fly?")
    assert second == 9  # the question's four tokens and the five that open the reply
    assert first > second + 15


def test_little_memory_changes_no_answer(tiny, monkeypatch):
    cells = [(f"{item} {number}", QUESTIONS[number % 8]) for number in range(40) for item in ITEMS]
    expected = on_cpu(tiny).answer(cells)
    monkeypatch.setattr(tree_generator, "free_bytes", lambda device: 1 << 20)
    engine = on_cpu(tiny)
    assert engine.generator.stems.capacity < 1300 and engine.generator.pass_nodes < 64
    for _ in range(2):
        assert_agree(engine.answer(cells), expected)


@pytest.mark.parametrize("gigabytes", [0, 1e-4])
def test_prefix_memory_bounds_the_cache_and_changes_no_answer(tiny, tiny_verdicts, gigabytes):
    engine = on_cpu(tiny, prefix_memory=gigabytes)
    stems, slot_bytes = engine.generator.stems, engine.generator.decoder.slot_bytes
    engine.answer([(f"beast {number}", "why?") for number in range(40)])
    for _ in range(2):
        assert_agree(engine.answer(CELLS), tiny_verdicts)
        stems.trim()
        kept = len(stems) * slot_bytes
        assert 0.5 * gigabytes * 1e9 <= kept <= gigabytes * 1e9
    assert (stems.capacity - stems.scratch_room) * slot_bytes <= gigabytes * 1e9


def test_backs_off_when_memory_runs_out(tiny, tiny_verdicts, monkeypatch):
    engine, run = on_cpu(tiny), decoder.TreeDecoder.run

    def run_within_limit(self, plan):
        if len(plan.tokens) > limit:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")
        return run(self, plan)

    monkeypatch.setattr(decoder.TreeDecoder, "run", run_within_limit)
    limit = 70
    assert_agree(engine.answer(CELLS), tiny_verdicts)
    limit = 0
    with pytest.raises(EngineFailure, match="too little free memory"):
        engine.answer([("eel", "why?")])
    limit = 70
    assert_agree(engine.answer(CELLS), tiny_verdicts)


@pytest.mark.parametrize("kind", [TransformersEngine, ReferenceEngine])
def test_an_overflow_fails_at_start_up(overflows_in_float16, kind):
    assert on_cpu(overflows_in_float16, kind).identity.dtype == "float32"
    with pytest.raises(EngineFailure, match=r"start-up check failed.*bfloat16"):
        on_cpu(overflows_in_float16, kind, dtype="float16")


def test_nan_is_an_error_and_spoils_no_later_call(tiny, tiny_verdicts, altered):
    (token,) = AutoTokenizer.from_pretrained(tiny).encode("~")
    engine = on_cpu(altered(lambda weights: weights["model.embed_tokens.weight"][token].fill_(torch.nan)))
    with pytest.raises(EngineFailure, match="not finite"):
        engine.answer([*CELLS, ("lion", "~")])
    assert_agree(engine.answer(CELLS), tiny_verdicts)


def test_two_spellings_of_a_dtype_are_one_oracle(tiny):
    short, long, default = (on_cpu(tiny, dtype=dtype).identity for dtype in ("BF16", "bfloat16", "auto"))
    assert short == long != default


@pytest.mark.parametrize(
    ("capability", "dtype", "cells"), [((7, 5), "float16", 1024), ((9, 0), "bfloat16", 4096)]
)
def test_choices_for_a_gpu(monkeypatch, capability, dtype, cells):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert choose_dtype("auto", torch.device("cuda")) == dtype
    assert cells_per_call(QWEN_3B_SHAPE, torch.device("cuda")) == cells


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dtype": "int4"}, "not 'int4'"),
        ({"device": "gpu"}, "'gpu' cannot"),
        ({"device": "cuda:99"}, "'cuda:99'"),
    ],
)
def test_bad_options(tiny, options, message):
    with pytest.raises(InvalidInput, match=message):
        on_cpu(tiny, **options)


@pytest.mark.parametrize(
    "file", ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json"]
)
def test_a_truncated_file(altered, file):
    path = Path(altered(), file)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InvalidInput, match="cannot be loaded"):
        on_cpu(str(path.parent))


def test_missing_weights_and_folders(altered, tmp_path):
    incomplete = altered(lambda weights: weights.pop("model.norm.weight"))
    for load in (on_cpu, LocalChat):
        with pytest.raises(InvalidInput, match=re.escape("lack the weights model.norm.weight")):
            load(incomplete)
    with pytest.raises(InvalidInput, match="no folder"):
        on_cpu(str(tmp_path / "absent"))
