"""Finds and loads a model's weights. It imports torch late, since an exported agent may lack it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from wilkins_shared.errors import EngineFailure, InvalidInput, WilkinsError, needs_extra

WEIGHT_FILES = ("*.safetensors", "*.json", "*.jinja", "*.txt", "*.model", "LICENSE*")


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Report whatever the loaders raise for missing or broken files as one clear error."""
    try:
        yield
    except (WilkinsError, ModuleNotFoundError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:400] or type(error).__name__
        raise InvalidInput(f"The model {model!r} cannot be loaded: {cause}") from error


def load_weights(model: str, revision: str | None, device: str, dtype: str) -> Any:
    import torch
    from transformers import AutoModelForCausalLM

    with loading(model):
        load = _widening_loader(model, revision) if dtype == "float32" else None
        load = load or partial(AutoModelForCausalLM.from_pretrained, model, revision=revision)
        loaded, report = load(dtype=dtype, output_loading_info=True)
        loaded.name_or_path = model
        if report["missing_keys"]:  # transformers would fill them with random numbers
            raise ValueError(f"its files lack the weights {min(report['missing_keys'])}")
    try:
        return loaded.to(device).eval()
    except torch.cuda.OutOfMemoryError as error:
        raise EngineFailure(f"The model {model!r} in {dtype} does not fit on {device}.") from error


def _widening_loader(model: str, revision: str | None) -> Callable[..., Any] | None:
    """A `from_pretrained` that reads one tensor at a time into float32, for a model in plain safetensors.

    transformers keeps every file mapped until it has converted them all, which takes half as much again.
    """
    from safetensors import safe_open
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig, GenerationConfig

    config, find = AutoConfig.from_pretrained(model, revision=revision), partial(find_file, model, revision)
    index = find("model.safetensors.index.json")
    names = set(json.loads(index.read_bytes())["weight_map"].values()) if index else {"model.safetensors"}
    paths = list(filter(None, map(find, sorted(names))))
    is_plain = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not config.sub_configs
    if not is_plain or hasattr(config, "quantization_config") or len(paths) < len(names):
        return None
    weights = {}
    for path in paths:
        for name in safe_open(path, "pt").keys():  # noqa: SIM118 (it is no dict)
            weights[name] = safe_open(path, "pt").get_tensor(name).float()
    generation = find("generation_config.json")
    return partial(
        MODEL_FOR_CAUSAL_LM_MAPPING[type(config)].from_pretrained,
        None,
        config=config,
        state_dict=weights,
        generation_config=generation and GenerationConfig.from_pretrained(generation.parent),
    )


def find_file(model: str, revision: str | None, name: str) -> Path | None:
    """A model's file, downloaded if need be. None if it has no such file."""
    from transformers.utils import cached_file

    path = cached_file(
        model,
        name,
        revision=revision,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return None if path is None else Path(path)


def model_files(model: str) -> list[Path]:
    """What it takes to load `model` with no network. A Hugging Face name is downloaded."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        with needs_extra("transformers"), loading(model):
            from huggingface_hub import snapshot_download

            folder = Path(snapshot_download(model, allow_patterns=list(WEIGHT_FILES), ignore_patterns="*/*"))
    files = sorted({path for pattern in WEIGHT_FILES for path in folder.glob(pattern)})
    if folder / "config.json" not in files or not any(path.suffix == ".safetensors" for path in files):
        raise InvalidInput(f"The model {model!r} needs a config.json and .safetensors weights.")
    return files
