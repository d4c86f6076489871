"""The instances of someone's Interactor class. This runs in a child process, which may be killed."""

import hashlib
import re
import unicodedata
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from wilkins_shared.errors import EngineFailure, InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.user_code import UserCode

REPLIES = {"ask": ("yes", "no"), "guess": ("correct", "wrong")}
MOST_QUOTED = 300  # characters of the class's own message


class Description(NamedTuple):
    revision: str
    rules: Rules


class ClassFailure(EngineFailure):
    """What the class itself said goes in `for_log`, since a player could learn the item from it."""

    def __init__(self, message: str, for_log: str = "") -> None:
        super().__init__(message)
        self.for_log = for_log


class Instances:
    """Every name here is in lowercase, as the organisers give them."""

    def __init__(self, code: UserCode, items: list[str], questions: list[str]) -> None:
        self._code = code
        self._items, self._questions = items, questions
        self._live: dict[Hashable, Any] = {}

    def load(self) -> Description:
        """Import the class and make one instance, which loads any model and shows the class's own rules."""
        self._class, name = self._code.load(), self._code.name
        with self._code.blamed(f"{name}(gold_animal=, animals_pool=, questions_pool=) failed"):
            sample = self._instance(self._items[0])
        for method in REPLIES:
            if not callable(getattr(sample, method, None)):
                raise InvalidInput(f"{name} is not an Interactor: it has no method {method}.")
        with self._code.blamed(f"{name}'s budget or cost cannot be used"):
            rules = Rules(int(_budget(sample, Rules.budget)), float(getattr(sample, "cost", Rules.move_cost)))
        return Description(f"sha256:{hashlib.sha256(self._code.path.read_bytes()).hexdigest()[:40]}", rules)

    def create(self, key: Hashable, item: str, budget: int | None) -> None:
        with self._calling(f"{self._code.name}()"):
            self._live[key] = self._instance(item) if budget is None else self._with_budget(item, budget)

    def move(self, key: Hashable, kind: str, text: str) -> str:
        call = f"{self._code.name}.{kind}()"
        with self._calling(call):
            reply = getattr(self._live[key], kind)(text)
            if isinstance(reply, str) and (word := reply.strip().lower()) in REPLIES[kind]:
                return word
            quoted = self._censored(repr(reply))
        wanted = " or ".join(map(repr, REPLIES[kind]))
        raise ClassFailure(f"{call} must return {wanted}, but gave another {type(reply).__name__}.", quoted)

    def drop(self, key: Hashable) -> None:
        self._live.pop(key, None)

    def _instance(self, item: str, **more: int) -> Any:
        items, questions = list(self._items), list(self._questions)  # an instance may change its own
        return self._class(gold_animal=item, animals_pool=items, questions_pool=questions, **more)

    def _with_budget(self, item: str, budget: int) -> Any:
        try:
            instance = self._instance(item, budget=budget)
            if _budget(instance, budget) == budget:
                return instance
        except TypeError as error:
            if "budget" not in str(error):
                raise
        raise ValueError(f"It does not take a budget of {budget}.")

    @contextmanager
    def _calling(self, call: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InvalidInput(f"{call} refused, at no cost: {self._censored(str(error))}") from None
        except BaseException as error:
            message = f"{call} raised {type(error).__name__}{self._code.place_of(error)}."
            raise ClassFailure(message, self._censored(str(error))) from None

    def _censored(self, text: str) -> str:
        """Without any item's name. To strike out only the hidden one would tell a guesser which it is."""
        text = unicodedata.normalize("NFC", text[: 10 * MOST_QUOTED])
        lowered = text.lower()
        for name in sorted((name for name in self._items if name in lowered), key=len, reverse=True):
            text = re.sub(rf"\b\w*?{re.escape(name)}\w*|{re.escape(name)}", "…", text, flags=re.IGNORECASE)
        return text[:MOST_QUOTED]


def _budget(instance: Any, default: int) -> Any:
    if hasattr(instance, "remaining_budget"):
        return instance.remaining_budget()
    return getattr(instance, "budget", default)
