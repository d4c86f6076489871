"""The model player in the contest, where it must not cost the game by raising, hanging or never loading."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from wilkins.contests.kaggle.game import HANDSHAKE, MOVE_SECONDS, QUESTION_LENGTH, View, keyword_key
from wilkins.players.model import Clue, Messages, ModelPlayer

ChatModel = Callable[[Messages, int, float, float], str]  # messages, most tokens, temperature, seconds


class TimedModel:
    """Loads the model in the background, and waits for it only until each move's deadline."""

    def __init__(self, load: Callable[[], ChatModel]) -> None:
        self._model: ChatModel | None = None
        self._busy = self._start(lambda: setattr(self, "_model", load()))

    def ask(self, view: View) -> str | None:
        asked = set(map(keyword_key, view.questions))
        offered = self._until(view.deadline).questions(_clues(view))
        fit = (text for text in offered if len(text) <= QUESTION_LENGTH and keyword_key(text) not in asked)
        return next(fit, None)

    def guess(self, view: View) -> str | None:
        offered = self._until(view.deadline).guesses(_clues(view))
        return next((name for name in offered if not view.has_guessed(name)), None)

    def answer(self, keyword: str, question: str, deadline: float) -> bool | None:
        return self._until(deadline).answer(keyword, question)

    def reply(self, messages: Messages, max_tokens: int, temperature: float, deadline: float) -> str:
        """The model's reply, or "" if there is none in time."""
        deadline = min(deadline, time.monotonic() + MOVE_SECONDS)
        self._busy.join(max(0, deadline - time.monotonic()))
        model, seconds = self._model, deadline - time.monotonic()
        replies: list[str] = []
        if model is not None and seconds > 0 and not self._busy.is_alive():
            self._busy = self._start(
                lambda: replies.append(model(messages, max_tokens, temperature, seconds))
            )
            self._busy.join(seconds)
        return replies[0] if replies else ""

    def _until(self, deadline: float) -> ModelPlayer:
        return ModelPlayer(partial(self.reply, deadline=deadline))

    @staticmethod
    def _start(work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                logging.getLogger("wilkins").warning(
                    "The model failed, so play goes on without it: %s", error
                )

        thread = threading.Thread(target=guarded, daemon=True)  # a hung model must not keep the process alive
        thread.start()
        return thread


def _clues(view: View) -> list[Clue]:
    clues = []
    for turn, (question, yes) in enumerate(view.replies):
        if question != HANDSHAKE:
            clues.append(Clue("ask", question, "yes" if yes else "no"))
        clues += [Clue("guess", guess, "wrong") for guess in view.guesses[turn : turn + 1]]
    return clues
