"""The agent that the contest calls. Whatever it is sent and whatever fails, its move is legal and in time."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from wilkins.contests.kaggle.alphabetical import AlphabeticalPlayer
from wilkins.contests.kaggle.game import (
    GUESS_LENGTH,
    HANDSHAKE,
    MOVE_SECONDS,
    QUESTION_LENGTH,
    Guesser,
    View,
    keyword_key,
)
from wilkins.contests.kaggle.spelling import answer_by_rule
from wilkins.contests.kaggle.table_player import TablePlayer
from wilkins.contests.kaggle.timed_model import TimedModel

Result = TypeVar("Result")

TIME_SHARE = 0.8  # of a move's time limit that the model may use
# One of each for every round, so that even the last resort never repeats itself.
STOCK_TOPICS = (
    "man-made,alive,a place,edible,found indoors,bigger than a person,made of metal,electric,a tool,worn,"
    "used daily,found in a kitchen,soft,made of wood,expensive,used for fun,a liquid,a vehicle,a plant,round"
)
STOCK_GUESSES = "chair,dog,apple,car,book,phone,tree,cup,shoe,saw,lamp,egg,bus,pen,ball,fan,door,hat,key,bed"


@dataclass(frozen=True)
class Agent:
    """Plays either role with the players that it is given, and passes over any that fails."""

    alphabet: AlphabeticalPlayer | None = None
    table: TablePlayer | None = None
    model: TimedModel | None = None
    spells: bool = True  # answers questions on spelling by rule
    shakes_hands: bool = True

    def __call__(self, obs: Mapping[str, Any], cfg: Mapping[str, Any] | None = None) -> str:
        view = _view(obs, cfg or {})
        if obs.get("turnType") == "ask":
            return self.ask(view)
        if obs.get("turnType") == "guess":
            return self.guess(view)
        question = view.questions[-1] if view.questions else ""
        return "yes" if self.answer(str(obs.get("keyword", "")), question, view.deadline) else "no"

    def ask(self, view: View) -> str:
        question = _first(partial(player.ask, view) for player in self._guessers(view))
        stock = [f"Is it {topic}?" for topic in STOCK_TOPICS.split(",")]
        return (question or min(stock, key=view.questions.count))[:QUESTION_LENGTH]

    def guess(self, view: View) -> str:
        guess = _first(partial(player.guess, view) for player in self._guessers(view))
        return (guess or min(STOCK_GUESSES.split(","), key=view.has_guessed))[:GUESS_LENGTH]

    def answer(self, keyword: str, question: str, deadline: float) -> bool:
        if keyword_key(question) == keyword_key(HANDSHAKE):
            return self.shakes_hands and self.spells
        sources = [partial(answer_by_rule, keyword, question)] if self.spells else []
        if self.model:
            sources.append(partial(self.model.answer, keyword, question, deadline))
        if self.table:
            sources.append(partial(self.table.answer, keyword, question))
        return bool(_first(sources))  # most things are not what a question asks

    def _guessers(self, view: View) -> Iterable[Guesser]:
        if self.alphabet:
            yield self.alphabet
        if self.table and self.model and _first([partial(self.table.is_refuted, view)]):
            yield from (self.model, self.table)
        else:
            yield from filter(None, (self.table, self.model))


def _first(attempts: Iterable[Callable[[], Result | None]]) -> Result | None:
    for attempt in attempts:
        try:
            if (result := attempt()) is not None:
                return result
        except Exception:  # any move is better than a forfeit
            logging.getLogger("wilkins").exception("A player failed, so the next one moves.")
    return None


def _view(obs: Mapping[str, Any], cfg: Mapping[str, Any]) -> View:
    def texts(name: str) -> tuple[str, ...]:
        return tuple(str(text)[:QUESTION_LENGTH] for text in obs.get(name) or ())

    answers = tuple(answer.lower() == "yes" for answer in texts("answers"))
    deadline = time.monotonic() + TIME_SHARE * (cfg.get("actTimeout") or MOVE_SECONDS)
    return View(texts("questions"), answers, texts("guesses"), deadline)
