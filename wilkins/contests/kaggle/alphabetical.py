"""Bisection of the vocabulary by probability mass, for partners who answer the handshake with yes."""

import re
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from wilkins.contests.kaggle.game import HANDSHAKE, ROUNDS, View
from wilkins.contests.kaggle.vocabulary import Vocabulary

ORDER_QUESTION = 'Does the keyword (in lowercase) precede "{}" in alphabetical order?'
ORDER_PATTERN = re.compile(re.escape(ORDER_QUESTION).replace(r"\{\}", "(.*)"))
# No keyword precedes the first, and every keyword that could be found precedes the second.
BEFORE_ALL, AFTER_ALL = "0", "zzzz"
SUSPICIOUS_RUN = 6  # an honest partner opens with this many equal answers in one game of 32


class AlphabeticalPlayer:
    """It has no move once the partner declines, contradicts itself, or leaves no word between its answers."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words, self.weights = vocabulary.words, vocabulary.weights

    def ask(self, view: View) -> str | None:
        if not view.questions:
            return HANDSHAKE
        left = self._candidates(view)
        if not len(left):
            return None
        opening = view.answers[1:]
        if len(opening) == SUSPICIOUS_RUN and len(set(opening)) == 1:
            # Bisection alone never exposes a partner who always says the same.
            return ORDER_QUESTION.format(BEFORE_ALL if opening[0] else AFTER_ALL)
        return ORDER_QUESTION.format(self.words[self._pivot(left, ROUNDS - len(view.questions))])

    def guess(self, view: View) -> str | None:
        left = self._candidates(view)
        while len(left):
            best = int(np.argmax(self.weights[left]))
            if not view.has_guessed(self.words[left[best]]):
                return self.words[left[best]]
            left = np.delete(left, best)
        return None

    def _candidates(self, view: View) -> NDArray[np.int64]:
        """The positions of the words that fit every answer, less the wrong guesses and their plurals."""
        if view.replies[:1] != [(HANDSHAKE, True)]:
            return np.arange(0)
        start, stop = 0, len(self.words)
        for question, yes in view.replies[1:]:
            if found := ORDER_PATTERN.fullmatch(question):
                cut = bisect_left(self.words, found[1])
                start, stop = (start, min(stop, cut)) if yes else (max(start, cut), stop)
        is_left = np.ones(max(0, stop - start), bool)
        for guess in view.guesses:
            for word in (guess, guess + "s", guess + "es", guess.removesuffix("s")):
                at = bisect_left(self.words, word)
                if start <= at < stop and self.words[at] == word and view.has_guessed(word):
                    is_left[at - start] = False
        return start + np.flatnonzero(is_left)

    def _pivot(self, left: NDArray[np.int64], rounds: int) -> int:
        """The word with half of the mass before it, counting only words that there is time to reach."""
        reachable = 2 ** (max(rounds, 1) + 1) - 2  # each answer doubles the branches, and each has a guess
        if len(left) > reachable:
            left = np.sort(left[np.argpartition(-self.weights[left], reachable)[:reachable]])
        if len(left) == 1:
            return int(left[0])
        mass = np.cumsum(self.weights[left])
        return int(left[1 + np.argmin(np.abs(mass[:-1] - mass[-1] / 2))])
