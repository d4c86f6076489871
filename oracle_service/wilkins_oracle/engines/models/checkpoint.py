"""Finds a model's files, on the Hugging Face hub or in a folder, and pins the version found."""

import hashlib
import json
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.weights import find_file, loading
from wilkins_shared.errors import InvalidInput

DTYPE_NAMES = {
    **dict.fromkeys(("float32", "fp32", "float"), "float32"),
    **dict.fromkeys(("float16", "fp16", "half"), "float16"),
    **dict.fromkeys(("bfloat16", "bf16"), "bfloat16"),
    "auto": "auto",
}
MODEL_FILE_SUFFIXES = (".safetensors", ".bin", ".json", ".jinja")
# Generation settings that change a greedy reply and that only `generate` applies, with their idle values.
GENERATE_ONLY_SETTINGS = {
    "bad_words_ids": None,
    "begin_suppress_tokens": None,
    "encoder_no_repeat_ngram_size": 0,
    "encoder_repetition_penalty": 1,
    "exponential_decay_length_penalty": None,
    "forced_bos_token_id": None,
    "forced_eos_token_id": None,
    "guidance_scale": 1,
    "min_length": 0,
    "min_new_tokens": 0,
    "no_repeat_ngram_size": 0,
    "sequence_bias": None,
    "suppress_tokens": None,
}


class Checkpoint:
    """One version of a model. `revision` is its commit, or for a folder a hash of its files."""

    def __init__(self, options: ModelOptions) -> None:
        self.name = options.model
        folder = Path(options.model).expanduser()
        with loading(self.name):
            if folder.is_dir():
                self.source, self.commit = str(folder), None
                self.config = _read_settings(folder / "config.json")
                self.revision = _hash_of_model_files(folder)
            elif folder.is_absolute() or options.model.startswith("."):
                raise FileNotFoundError("there is no folder of that name")
            else:
                config = Path(cached_file(options.model, "config.json", revision=options.revision))
                self.source, self.commit = options.model, config.parent.name
                self.config = _read_settings(config)
                self.revision = config.parent.name
            self.generation = self._generation_settings()

    def _generation_settings(self) -> dict[str, Any]:
        path = find_file(self.source, self.commit, "generation_config.json")
        return self.config if path is None else _read_settings(path)

    @property
    def repetition_penalty(self) -> float:
        return float(self.generation.get("repetition_penalty") or 1)

    @property
    def end_tokens(self) -> list[int]:
        tokens = self.generation.get("eos_token_id")
        return [tokens] if isinstance(tokens, int) else sorted(tokens or [])

    @property
    def generate_only_settings(self) -> dict[str, Any]:
        found = {name: self.generation.get(name) for name in GENERATE_ONLY_SETTINGS}
        return {
            name: value
            for name, value in found.items()
            if value not in (None, [], GENERATE_ONLY_SETTINGS[name])
        }


def dtype_name(dtype: str) -> str:
    """One spelling for each precision, since the spelling goes into the oracle's identity."""
    if dtype.lower() not in DTYPE_NAMES:
        raise InvalidInput(f"The dtype must be auto, float32, float16 or bfloat16, not {dtype!r}.")
    return DTYPE_NAMES[dtype.lower()]


def _read_settings(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _hash_of_model_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in MODEL_FILE_SUFFIXES:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:40]}"
