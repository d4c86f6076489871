"""The rules of a game, its one referee, and the four calls through which it is played."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from wilkins_shared.errors import InvalidInput

MAX_BUDGET = 200
COST_TOLERANCE = 1e-9  # fractional costs do not add up exactly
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

    def score(self, solved: bool, moves: float) -> float:
        return max(0.0, solved - self.move_cost * moves)


@dataclass(frozen=True)
class Referee:
    """Keeps the budget and the score of one game. A move costs 1, unless a table prices its question."""

    rules: Rules
    spent: float = 0
    solved: bool = False

    def after(self, replies: Iterable[str], costs: Iterable[float] | None = None) -> "Referee":
        replies = list(replies)
        spent = self.spent + (len(replies) if costs is None else sum(costs))
        return Referee(self.rules, spent, self.solved or "correct" in replies)

    @property
    def remaining(self) -> float:
        return max(0, self.rules.budget - self.spent)

    @property
    def done(self) -> bool:
        """Whether the item is found, or no guess can be paid for."""
        return self.solved or self.remaining + COST_TOLERANCE < 1

    @property
    def score(self) -> float:
        return self.rules.score(self.solved, self.spent)


class Interactor(Protocol):
    """Hides one item and charges for every move."""

    def ask(self, question: str) -> str:
        """Return "yes" or "no"."""

    def guess(self, animal: str) -> str:
        """Return "correct", which ends the game, or "wrong"."""

    def is_done(self) -> bool: ...

    def remaining_budget(self) -> float: ...
