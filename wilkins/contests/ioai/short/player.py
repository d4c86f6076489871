"""Playing a game: keep a belief about the hidden animal, and update it by Bayes' rule after each reply."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The replies so far, such as "yyn", and the move to make then, such as ("ask", "can it fly?").
Plan = dict[str, tuple[str, str]]


def tidy(pool: Iterable[str]) -> tuple[str, ...]:
    """The names as the Interactor spells them, each once, in a fixed order."""
    return tuple(sorted({name.strip().lower() for name in pool} - {""}))


def entropy(chance: Array) -> Array:
    """The bits of doubt in an event with this chance: 1 for a fair coin, and 0 for a certainty."""
    chance = np.clip(chance, 1e-12, 1 - 1e-12)
    return -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)


class Player:
    """`yes[animal, question]` is the chance of a yes. Besides, any answer flips with chance `noise`."""

    def __init__(
        self, animals: tuple[str, ...], questions: tuple[str, ...], yes: Array, noise: float, plan: Plan
    ) -> None:
        self.animals, self.questions, self.plan = animals, questions, plan
        self.prior = np.ones(len(animals))
        # No chance is ever 0, so one surprising answer makes an animal less likely but cannot lose it.
        noise = max(noise, 1e-9)
        self.yes = yes * (1 - noise) + (1 - yes) * noise
        self.doubt = entropy(self.yes)

    def solve(self, interactor: Any) -> None:
        belief, replies = self.prior.copy(), ""
        unasked = np.ones(len(self.questions), bool)  # asking again would only bring the same answer
        while not interactor.is_done() and belief.any():
            belief /= belief.sum()
            moves_left = interactor.remaining_budget()
            kind, name = self.plan.get(replies) or self.best_move(belief, unasked, moves_left)
            if kind == "ask" and moves_left <= 1:  # only a guess can still win
                kind, name = "guess", self.animals[belief.argmax()]
            if kind == "ask":
                column, said_yes = self.questions.index(name), interactor.ask(name) == "yes"
                # Bayes' rule: weigh each animal by the chance that it would have given this answer.
                belief *= self.yes[:, column] if said_yes else 1 - self.yes[:, column]
                unasked[column] = False
            else:
                said_yes = interactor.guess(name) == "correct"
                belief[self.animals.index(name)] = 0
            replies += "y" if said_yes else "n"

    def best_move(self, belief: Array, unasked: Array, moves_left: int) -> tuple[str, str]:
        # What a question tells is our doubt about its answer, less the doubt that would be left even if we
        # knew the animal. So the best one splits the belief in half, and does it with cells that we trust.
        bits = (entropy(belief @ self.yes) - belief @ self.doubt) * unasked
        # A guess is a question too, "is it this one?", and when it is right it also saves a move.
        # With two moves left, a question can at best tell two animals apart, so guess them both.
        lead = belief.max()
        if moves_left <= 2 or entropy(lead) + lead * bits.max() >= bits.max():
            return "guess", self.animals[belief.argmax()]
        return "ask", self.questions[bits.argmax()]
