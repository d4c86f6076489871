"""Replies to a game's moves from the oracle's own answers."""

import threading

from wilkins_oracle.batches import Priority
from wilkins_oracle.games.hosted import Game, check_origin
from wilkins_oracle.oracle import Oracle
from wilkins_shared.errors import EngineFailure, InvalidInput, PromptRefused, UnknownCell
from wilkins_shared.guesses import is_same_thing
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import MoveKind, OracleInfo, Reply


class OracleHost:
    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle

    def info(self) -> OracleInfo:
        return self._oracle.info()

    def pools(self) -> Pools:
        return self._oracle.pools()

    def begin(self, game: Game, budget: int | None, gone: threading.Event) -> None:
        """The oracle keeps nothing for a game."""

    def reply(self, game: Game, kind: MoveKind, name: str, gone: threading.Event) -> Reply | None:
        item, is_open = game.header.item, game.header.open
        if kind == "guess":
            is_named = is_same_thing(name, item) if is_open else name_key(name) == name_key(item)
            return "correct" if is_named else "wrong"
        check_origin(game, self.info())
        # An engine's own message may name the hidden item, so it goes no further.
        no_answer = UnknownCell(f"The oracle has no answer to {name!r} in this game. It cost nothing.")
        try:
            (verdict,) = self._oracle.answer([(item, name)], Priority.GAME, gone, any_subject=is_open)
        except InvalidInput as error:
            if is_open and isinstance(error, PromptRefused):
                return None
            raise no_answer from None
        except EngineFailure as error:
            message = "The engine failed or timed out, at no cost. POST /ask shows why."
            raise EngineFailure(message, lasting=error.details.get("lasting", False)) from None
        if is_open and not verdict.parsed:  # were it free, "say nothing unless it is a cat" would be too
            return None
        if self.info().reads_words and not verdict.parsed:
            raise no_answer
        return "yes" if verdict.yes else "no"
