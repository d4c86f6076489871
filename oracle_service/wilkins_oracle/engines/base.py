"""What every engine offers the oracle."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Protocol

from wilkins_shared.cells import CellSource

DEFAULT_MODEL = "Qwen/Qwen2.5-3B-Instruct"
PROBE_CELLS = (("lion", "is it a mammal?"), ("great white shark", "can it fly?"))


@dataclass(frozen=True)
class Identity:
    """Everything that decides an engine's answers. Stored answers are keyed by its hash."""

    engine: str
    model: str
    revision: str | None = None
    dtype: str | None = None
    prompt: str | None = None
    decoding: str | None = None

    @property
    def oracle_id(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class ModelOptions:
    model: str = DEFAULT_MODEL
    revision: str | None = None
    dtype: str = "auto"
    device: str = "auto"
    template: str | None = None  # with {item} and {question}; None is the contest's prompt
    url: str | None = None  # the remote engine's server
    api_key: str | None = None
    prefix_memory: float | None = None  # gigabytes for items' prefixes; None is a quarter of what is free


class Engine(CellSource, Protocol):
    """Answers cells from one thread at a time, and raises `EngineFailure` when it cannot."""

    identity: Identity
    batch_size: int  # the most cells in one call, and so the longest that a game turn waits

    def close(self) -> None: ...
