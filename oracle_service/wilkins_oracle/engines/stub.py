"""A stand-in for tests. It knows nothing: each answer is a hash of the cell."""

import hashlib
import json
import math
import time
from collections.abc import Sequence
from pathlib import Path

from wilkins_oracle.engines.base import Identity
from wilkins_shared.cells import Cell, Verdict

WIDEST_MARGIN = 6.0


class StubEngine:
    """`script` is a JSON file, read before every batch, so that a test can switch faults on and off.

    `{"delay": S}` makes each batch take S seconds. `{"fault": F}` makes it "crash", give "nan" margins,
    give "unparsed" replies, or "flip" every answer, as a GPU may for another batch shape.
    """

    batch_size = 1024

    def __init__(self, seed: int = 0, script: Path | None = None) -> None:
        self.identity = Identity("stub", f"stub for tests, seed {seed}")
        self._seed = seed
        self._script = script

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        script = json.loads(self._script.read_bytes()) if self._script and self._script.exists() else {}
        time.sleep(script.get("delay", 0))
        margins = [self._margin(item, question) for item, question in cells]
        match script.get("fault"):
            case "crash":
                raise RuntimeError(f"scripted crash on {cells[0]}")
            case "unparsed":
                return [Verdict(False, None, parsed=False) for _ in cells]
            case "nan":
                margins = [math.nan for _ in cells]
            case "flip":
                margins = [-margin for margin in margins]
        return [Verdict(margin > 0, margin) for margin in margins]

    def close(self) -> None:
        pass

    def _margin(self, item: str, question: str) -> float:
        digest = hashlib.blake2b(f"{self._seed}\n{item}\n{question}".encode(), digest_size=2).digest()
        return (int.from_bytes(digest) - 0x7FFF - 0.5) / 0x8000 * WIDEST_MARGIN
