"""The rules of a game, and the four calls through which one is played."""

from dataclasses import dataclass
from typing import Protocol

from wilkins_shared.errors import InvalidInput

MAX_BUDGET = 200
ID_PATTERN = r"^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}$"  # of a game or a session


@dataclass(frozen=True)
class Rules:
    """The defaults are those of the IOAI animal game."""

    budget: int = 15
    move_cost: float = 0.02

    def __post_init__(self) -> None:
        if not 1 <= self.budget <= MAX_BUDGET:
            raise InvalidInput(f"The budget must be from 1 to {MAX_BUDGET} moves, not {self.budget}.")
        if not 0 <= self.move_cost < 1:
            raise InvalidInput(f"The move cost must be at least 0 and under 1, not {self.move_cost}.")

    def score(self, solved: bool, moves: int) -> float:
        return max(0.0, solved - self.move_cost * moves)


class Interactor(Protocol):
    """Hides one item and charges for every move."""

    def ask(self, question: str) -> str:
        """Return "yes" or "no"."""

    def guess(self, animal: str) -> str:
        """Return "correct", which ends the game, or "wrong"."""

    def is_done(self) -> bool: ...

    def remaining_budget(self) -> int: ...
