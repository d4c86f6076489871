"""A chat model that cannot cost the game, however it fails: by raising, hanging or never loading."""

import logging
import threading
import time
from collections.abc import Callable

from wilkins.contests.kaggle.game import MOVE_SECONDS

Messages = list[dict[str, str]]
ChatModel = Callable[[Messages, int, float, float], str]  # messages, most tokens, temperature, seconds


class TimedChat:
    """Loads the model in the background, and waits for it only until each move's deadline."""

    def __init__(self, load: Callable[[], ChatModel]) -> None:
        self._model: ChatModel | None = None
        self._busy = self._start(lambda: setattr(self, "_model", load()))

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
