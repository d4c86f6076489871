"""Finds and loads a model's weights. It imports torch late, since an exported agent may lack it."""

from collections.abc import Iterator
from contextlib import contextmanager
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
        loaded, report = AutoModelForCausalLM.from_pretrained(
            model, revision=revision, dtype=dtype, output_loading_info=True
        )
        if report["missing_keys"]:  # transformers would fill them with random numbers
            raise ValueError(f"its files lack the weights {min(report['missing_keys'])}")
    try:
        return loaded.to(device).eval()
    except torch.cuda.OutOfMemoryError as error:
        raise EngineFailure(f"The model {model!r} in {dtype} does not fit on {device}.") from error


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
