"""The contest's rules, and what a player sees of a game."""

import string
from dataclasses import dataclass
from typing import Protocol

ROUNDS = 20
MOVE_SECONDS = 60
QUESTION_LENGTH = 750
GUESS_LENGTH = 100
HANDSHAKE = "Is it Agent Alpha?"
IGNORED_IN_GUESSES = str.maketrans("", "", string.punctuation + " ")


@dataclass(frozen=True)
class View:
    """A game so far. Players keep nothing between moves, so one player can sit in many games."""

    questions: tuple[str, ...] = ()
    answers: tuple[bool, ...] = ()
    guesses: tuple[str, ...] = ()  # all wrong, or the game would be over
    deadline: float = float("inf")  # for this move, by `time.monotonic`

    @property
    def replies(self) -> list[tuple[str, bool]]:
        return list(zip(self.questions, self.answers, strict=False))

    def has_guessed(self, word: str) -> bool:
        return any(same_keyword(word, guess) for guess in self.guesses)


class Guesser(Protocol):
    """Each move is None when the player has nothing to offer."""

    def ask(self, view: View) -> str | None: ...

    def guess(self, view: View) -> str | None: ...


def keyword_key(word: str) -> str:
    """What the contest compares. It drops "the" even inside a word."""
    return word.lower().replace("the", "").translate(IGNORED_IN_GUESSES)


def same_keyword(one: str, other: str) -> bool:
    short, long = sorted((keyword_key(one), keyword_key(other)), key=len)
    return long == short or (len(short) >= 3 and long in (short + "s", short + "es"))
