import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from tests.oracle.engines.cells import CELLS, WORDS
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.random_weights import write_random_model
from wilkins_oracle.engines.reference import ReferenceEngine

# Besides the labels: words that settle a reply late, two ways or never, and the end token.
FAVOURED = ["Yes", "yes", "No", "no", "Its", " eyes", "y", "es", "Well", " animal", " a", "<|im_end|>"]


@pytest.fixture(scope="session")
def random_model(tmp_path_factory):
    def write(**settings):
        settings = {"favoured": FAVOURED, "repetition_penalty": 1.1} | settings
        return str(write_random_model(tmp_path_factory.mktemp("model"), WORDS, **settings))

    return write


@pytest.fixture(scope="session")
def tiny(random_model):
    """A tiny random Qwen2 with a repetition penalty."""
    return random_model()


@pytest.fixture(scope="session")
def tiny_verdicts(tiny):
    return ReferenceEngine(ModelOptions(tiny, device="cpu")).answer(CELLS)


@pytest.fixture
def altered(tiny, tmp_path):
    """A copy of the tiny model, with its weights or generation settings changed."""

    def copy(change_weights=lambda weights: None, **generation):
        folder = shutil.copytree(tiny, tmp_path / "altered")
        weights = {name: each.clone() for name, each in load_file(folder / "model.safetensors").items()}
        change_weights(weights)
        save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
        settings = folder / "generation_config.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | generation))
        return str(folder)

    return copy


@pytest.fixture
def overflows_in_float16(altered):
    def enlarge(weights):
        for name in ("up", "gate"):
            weights[f"model.layers.0.mlp.{name}_proj.weight"] *= 1000

    return altered(enlarge)
