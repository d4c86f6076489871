"""What a "don't know" says about the player: they may not be able to answer similar questions either."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_solver.answerers.styles import DONT_KNOW

MOST_ALIKE = 30
LEAST_LIKENESS = 0.05
SHRUG_WEIGHT = 8  # a "don't know" counts for so many answers

_WORD = re.compile(r"[^\W\d_]{3,}")


class Likeness:
    """Two questions are alike if they share rare words, or if the same past cases left them blank.

    Questions are numbered as in `Table.askable_pool`.
    """

    def __init__(self, table: Table) -> None:
        headed = {part: trait.text for trait in table.traits for part in trait.questions}
        firsts = {trait.text: trait.after or "" for trait in table.traits}
        subjects = [headed.get(text, text) for text in table.askable_pool.names]
        words = {text: set(_WORD.findall(f"{text} {firsts.get(text, '')}".lower())) for text in subjects}
        counts = Counter(word for found in words.values() for word in found)
        self._weights = [
            _unit({word: math.log(len(words) / counts[word]) for word in sorted(words[text])})
            for text in subjects
        ]
        columns = [
            *range(len(table.questions)),
            *(table.question_pool.index(t.questions[0]) for t in table.traits),
        ]
        self._blanks = _standardised(table.cases.answers[:, columns] == UNKNOWN) if table.cases else None
        self.alike = lru_cache(None)(self._alike)

    def answerable(self, replies: Mapping[int, str]) -> NDArray[np.float64]:
        """[question]: how likely it is to get an answer, after these replies."""
        answers, shrugs = np.ones(len(self._weights)), np.zeros(len(self._weights))
        if DONT_KNOW in replies.values():
            for question, reply in replies.items():
                for other, likeness in self.alike(question):
                    (shrugs if reply == DONT_KNOW else answers)[other] += likeness
        return answers / (answers + SHRUG_WEIGHT * shrugs)

    def _alike(self, question: int) -> list[tuple[int, float]]:
        own = self._weights[question].items()
        cosines = np.array(
            [sum(weight * other.get(word, 0.0) for word, weight in own) for other in self._weights]
        )
        if self._blanks is not None:
            cosines = np.maximum(cosines, self._blanks[:, question] @ self._blanks)
        nearest = np.argsort(-cosines, kind="stable")[:MOST_ALIKE].tolist()
        return [
            (other, round(float(cosines[other]), 2)) for other in nearest if cosines[other] >= LEAST_LIKENESS
        ]


def _unit(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values()) or 1
    return {word: weight / length for word, weight in weights.items()}


def _standardised(blanks: NDArray[np.bool_]) -> NDArray[np.float32] | None:
    """So that the product of two columns is their correlation."""
    if not blanks.any():
        return None
    centred = blanks - blanks.mean(axis=0, dtype=np.float32)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
