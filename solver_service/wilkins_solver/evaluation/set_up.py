"""What a file's set-up ran and cost, and whether that would fit the contest's time."""

from dataclasses import asdict, dataclass
from typing import Any

from wilkins_shared.phrases import listed, noun_for

CONTEST_SECONDS = 20 * 60
# The organisers' Interactor runs Qwen2.5-3B once over a cell's prompt, and once over its answer.
PASSES_A_CELL, TOKENS_A_CELL = 2, 62
T4_PASS_SECONDS = 0.02  # to read 6.2 GB of weights at 320 GB a second
T4_TOKENS_A_SECOND = 4300  # an entrant's 70 whole prompts a second, in batches
METHOD = (
    f"{1000 * T4_PASS_SECONDS:g} ms for each pass of Qwen2.5-3B and 1 s for each {T4_TOKENS_A_SECOND:,} "
    f"tokens, where a cell is {PASSES_A_CELL} passes and {TOKENS_A_CELL} tokens"
)


@dataclass(frozen=True)
class SetUpCost:
    cells: int  # distinct ones, asked through Interactors of its own
    passes: int = 0  # of the model that it borrowed
    pass_tokens: int = 0
    has_own_model: bool = False  # whose work cannot be seen

    @property
    def model_calls(self) -> int:
        return self.cells + self.passes

    @property
    def tokens(self) -> int:
        return TOKENS_A_CELL * self.cells + self.pass_tokens

    @property
    def t4_seconds_estimate(self) -> float:
        return T4_PASS_SECONDS * (PASSES_A_CELL * self.cells + self.passes) + self.tokens / T4_TOKENS_A_SECOND

    @property
    def fits_contest(self) -> bool | None:
        """None if what could be counted fits, but not all could be."""
        if self.t4_seconds_estimate > CONTEST_SECONDS:
            return False
        return None if self.has_own_model else True

    def to_dict(self) -> dict[str, Any]:
        derived = ("model_calls", "tokens", "t4_seconds_estimate", "fits_contest")
        return asdict(self) | {name: getattr(self, name) for name in derived} | {"method": METHOD}

    def notes(self, name: str) -> list[str]:
        verdict = "over" if self.fits_contest is False else "within"
        counted = (
            f"{name} was set up with {self.model_calls:,} model calls and {self.tokens:,} tokens: "
            f"an estimated {self.t4_seconds_estimate / 60:,.1f} minutes on a T4, "
            f"{verdict} the contest's {CONTEST_SECONDS // 60}."
        )
        unseen = f"{name} loads a model of its own, whose time on a T4 is not estimated."
        return [counted] * bool(self.model_calls) + [unseen] * self.has_own_model


@dataclass(frozen=True)
class LeftOut:
    """A notebook's code cells that did not run, counted from 1 among all its cells."""

    cells: list[int]
    parts_of: list[int]

    def notes(self, name: str) -> list[str]:
        kinds = {"": self.cells, "parts of ": self.parts_of}
        phrases = [
            f"{kind}{noun_for(len(numbers), 'cell')} {', '.join(map(str, numbers))}"
            for kind, numbers in kinds.items()
            if numbers
        ]
        return [f"{name} ran only what it needs. Left out: {listed(phrases)}."] if phrases else []


def method_notes(costs: list[SetUpCost | None]) -> list[str]:
    return [f"The estimate for a T4 takes {METHOD}."] * any(cost and cost.model_calls for cost in costs)
