"""What every engine offers the oracle."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Protocol, runtime_checkable

from wilkins_oracle.prompt import MAX_REPLY_TOKENS, checked_template, user_message
from wilkins_shared.cells import Cell, CellSource, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput

DEFAULT_MODEL = "Qwen/Qwen2.5-3B-Instruct"
PROBE_CELLS = (("lion", "is it a mammal?"), ("great white shark", "can it fly?"))
PLAIN_CELLS = (*PROBE_CELLS, ("eagle", "is it a bird?"), ("cow", "is it a fish?"), ("cat", "is it a pet?"))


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
    url: str | None = field(default=None, repr=False)  # a model server's, which may hold a key
    api_key: str | None = field(default=None, repr=False)
    prefix_memory: float | None = None  # gigabytes for items' prefixes; None is a quarter of what is free
    plain_layers: bool = False  # on a GPU too, in place of the tuned ones


class Engine(CellSource, Protocol):
    """Answers cells from one thread at a time, and raises `EngineFailure` when it cannot."""

    identity: Identity
    batch_size: int  # the most cells in one call, and so the longest that a game turn waits

    def close(self) -> None: ...


@runtime_checkable
class Preparer(Protocol):
    """An engine with work to do before its device can start."""

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Verdict]]:
        """Safe from any thread at any time. The result is called as `answer` would be, or never."""


@runtime_checkable
class Writer(Protocol):
    """An engine that can also write free text."""

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        """The greedy reply to each prompt, which is one user message."""


class ModelEngine(Engine, Writer, Protocol):
    """An engine that has a language model behind it."""


def notices_of(engine: Engine) -> list[str]:
    """What an operator should know of how the engine runs. Only some engines have anything to say."""
    return list(getattr(engine, "notices", ()))


def check_at_start_up(engine: Engine) -> None:
    """Ask two plain questions now, so that a model that overflows never gets to serve."""
    try:
        engine.answer(PROBE_CELLS)
    except EngineFailure as error:
        engine.close()
        raise EngineFailure(f"The start-up check failed. {error.message}", **error.details) from error


def answering_plainly(engine: ModelEngine, template: str | None = None) -> ModelEngine:
    """The engine, unless its model thinks aloud or rambles, which would fill a store with answers of no."""
    if any(verdict.margin is not None for verdict in engine.answer(PROBE_CELLS)):
        return engine
    messages = [user_message(checked_template(template), cell) for cell in PLAIN_CELLS]
    replies = engine.write(messages, MAX_REPLY_TOKENS)
    if any(re.search(r"(?i)(yes|no)\b", reply) for reply in replies):
        return engine
    engine.close()
    raise InvalidInput(
        f"The model {engine.identity.model!r} replies neither yes nor no to {len(replies)} plain questions. "
        f"Asked if a lion is a mammal, it begins {replies[0]!r}. Use an instruct model that answers at once."
    )
