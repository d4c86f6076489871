"""A stand-in for tests. It knows nothing: each answer is a hash of the cell."""

import hashlib
import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wilkins_oracle.engines.base import Identity
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput

WIDEST_MARGIN = 6.0
FAULTS = ("crash", "hang", "nan", "unparsed", "flip")
HANG_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Faults:
    """What a script holds.

    Each batch takes `delay` seconds. A `fault` makes it "crash", "hang" until the script changes, give "nan"
    margins, give "unparsed" replies, or "flip" every answer, as a GPU may for another batch shape.
    """

    fault: str | None = None
    delay: float = 0

    @classmethod
    def parse(cls, script: object) -> "Faults":
        if not isinstance(script, dict):
            raise InvalidInput('A script is an object, such as {"fault": "crash", "delay": 0.5}.')
        if unknown := script.keys() - {"fault", "delay"}:
            raise InvalidInput(f"The stub has no setting {min(unknown)!r}: use fault or delay.")
        faults = cls(**script)
        if faults.fault not in (None, *FAULTS):
            raise InvalidInput(f"The stub has no fault {faults.fault!r}: use one of {', '.join(FAULTS)}.")
        if not (isinstance(faults.delay, int | float) and 0 <= faults.delay < math.inf):
            raise InvalidInput(f"The stub's delay is a number of seconds, not {faults.delay!r}.")
        return faults


class StubEngine:
    """`script` is a JSON file of `Faults`, read before every batch, so that a test can switch them."""

    batch_size = 1024

    def __init__(self, seed: int = 0, script: Path | None = None) -> None:
        self.identity = Identity("stub", f"stub for tests, seed {seed}")
        self._seed = seed
        self._script = script
        self._read_script(InvalidInput)

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        while (faults := self._read_script(EngineFailure)).fault == "hang":
            time.sleep(HANG_POLL_SECONDS)
        time.sleep(faults.delay)
        margins = [self._margin(item, question) for item, question in cells]
        match faults.fault:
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

    def _read_script(self, failure: type[Exception]) -> Faults:
        try:
            text = self._script.read_bytes() if self._script else b""
            return Faults.parse(json.loads(text or b"{}"))
        except FileNotFoundError:
            return Faults()
        except (OSError, ValueError) as error:
            raise failure(f"Cannot use the script {self._script}. {error}") from error

    def _margin(self, item: str, question: str) -> float:
        digest = hashlib.blake2b(f"{self._seed}\n{item}\n{question}".encode(), digest_size=2).digest()
        return (int.from_bytes(digest) - 0x7FFF - 0.5) / 0x8000 * WIDEST_MARGIN
