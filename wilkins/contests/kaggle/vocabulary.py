"""Every keyword that the alphabetical search can find, with a weight for how likely it is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput

VOCABULARY_HEADER = "wilkins vocabulary 1"
DIGIT_ZERO = ord("0")
MOST_SHARED = 40


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]  # lowercase, in Python's order
    weights: NDArray[np.float64]

    @classmethod
    def parse(cls, data: bytes) -> "Vocabulary":
        header, rarities, shared, *endings = data.decode().split("\n")
        if header != VOCABULARY_HEADER:
            raise InvalidInput(f"A vocabulary starts with {VOCABULARY_HEADER!r}, not {header[:40]!r}.")
        words, word = [], ""
        for length, ending in zip(shared.encode(), endings, strict=True):
            word = word[: length - DIGIT_ZERO] + ending
            words.append(word)
        return cls(words, 0.5 ** (np.frombuffer(rarities.encode(), np.uint8) - float(DIGIT_ZERO)))


def pack_vocabulary(weights: Mapping[str, float]) -> bytes:
    """The stored form, laid out to compress well.

    After the header come two lines with a character for each word, counted from "0": how many halvings its
    weight is below the heaviest, and how many letters it shares with the word before. Then the rest of each
    word, one a line.
    """
    words, heaviest = sorted(weights), max(weights.values())
    rarities, shared, endings = [], [], []
    for before, word in zip(["", *words], words, strict=False):
        length = next(n for n in range(min(len(before), MOST_SHARED), -1, -1) if before[:n] == word[:n])
        rarities.append(chr(DIGIT_ZERO + min(round(math.log2(heaviest / weights[word])), 70)))
        shared.append(chr(DIGIT_ZERO + length))
        endings.append(word[length:])
    return "\n".join([VOCABULARY_HEADER, "".join(rarities), "".join(shared), *endings]).encode()
