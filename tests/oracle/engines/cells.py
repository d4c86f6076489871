"""What the engines' tests ask, and how they compare the answers."""

import pytest

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FAMILIES = {  # each with what sets it apart
    "llama": {"attention_bias": True, "mlp_bias": True, "num_attention_heads": 4, "num_key_value_heads": 4},
    "mistral": {"num_attention_heads": 6, "head_dim": 32},
    "qwen3": {"head_dim": 64},
    "smollm3": {"no_rope_layers": [0, 1], "use_cache": False},
}
ITEMS = ["lion", "Sea Otter", "sea urchin", "black-footed ferret"]
QUESTIONS = [
    "is it a mammal?",
    "is it a mammal",
    "Is it a bird? ",
    "does it live in water?",
    "does it live in water for most of its life, and come onto land only to breed?",
    "can it fly?",
    "why?",
    "describe its diet.",
]
CELLS = [(item, question) for item in ITEMS for question in QUESTIONS]
WORDS = [f" {text.lower()}" for text in ITEMS + QUESTIONS] + ["Its", " eyes", "Not", "es", "y", "Well"]


def assert_agree(found, expected, tolerance=1e-3):
    assert [(v.yes, v.parsed) for v in found] == [(v.yes, v.parsed) for v in expected]
    assert [v.margin for v in found] == pytest.approx([v.margin for v in expected], abs=tolerance)
