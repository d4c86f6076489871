"""Drop-ins for the contest's Interactor: one in this process, one hosted by an oracle."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

from wilkins_shared.cells import CellSource
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import GameOver, InvalidInput, NotInPool, UnknownCell
from wilkins_shared.game import Referee, Rules
from wilkins_shared.tables.names import MAX_NAME_LENGTH, name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import MoveKind

Prices = Callable[[str, str], float]  # of a move, from its kind and text
Relay = Callable[[str, str], str]  # makes a move elsewhere, and returns its reply


class BaseInteractor(ABC):
    """A bad move raises `ValueError` and costs nothing. A move after the end raises `RuntimeError`."""

    _pools: Pools

    def __init__(
        self, rules: Rules, history: list[tuple[str, str, str]], prices: Prices | None = None
    ) -> None:
        self.rules = rules
        self.history = history  # kind, text, reply
        self.reply_seconds = 0.0  # spent on the moves in the history
        self._prices = prices

    def ask(self, question: str) -> str:
        return self._move("ask", question)

    def guess(self, animal: str) -> str:
        return self._move("guess", animal)

    def is_done(self) -> bool:
        return self._referee().done

    def remaining_budget(self) -> float:
        return self._referee().remaining

    def score(self) -> float:
        return self._referee().score

    @property
    def budget(self) -> int:
        return self.rules.budget

    @property
    def cost(self) -> float:
        return self.rules.move_cost

    @property
    def queries_used(self) -> int:
        return len(self.history)

    @property
    def solved(self) -> bool:
        return self._referee().solved

    @cached_property
    def animals_pool(self) -> set[str]:
        """Stripped and in lowercase, as in the contest. Changing it changes no rule."""
        return set(map(name_key, self._pools.items.names))

    @cached_property
    def questions_pool(self) -> set[str]:
        return set(map(name_key, self._pools.questions.names))

    def _referee(self) -> Referee:
        costs = [self._prices(kind, text) for kind, text, _ in self.history] if self._prices else None
        return Referee(self.rules).after((reply for _, _, reply in self.history), costs)

    def _move(self, kind: MoveKind, text: str) -> str:
        if not isinstance(text, str):
            raise InvalidInput(f"A move must be a string, not {type(text).__name__}.")
        if len(text.strip()) > MAX_NAME_LENGTH:
            raise NotInPool(f"A move is at most {MAX_NAME_LENGTH} characters long.")
        started = time.monotonic()
        reply = self._reply(kind, text.strip())
        self.reply_seconds += time.monotonic() - started
        self.history.append((kind, name_key(text), reply))
        return reply

    @abstractmethod
    def _reply(self, kind: MoveKind, text: str) -> str: ...


class LocalInteractor(BaseInteractor):
    """Hides `item`, and answers for it from `source`. Only the contest takes an unparsed reply for a no."""

    def __init__(
        self,
        item: str,
        pools: Pools,
        source: CellSource,
        rules: Rules | None = None,
        *,
        prices: Prices | None = None,
        reads_words: bool = False,
    ) -> None:
        super().__init__(rules or Rules(), [], prices)
        self._item = pools.items.spelling(item)
        self._pools = pools
        self._source, self._reads_words = source, reads_words

    def _reply(self, kind: MoveKind, text: str) -> str:
        name = self._pools.for_move(kind).spelling(text)
        if self.is_done():
            raise GameOver("The game is over.")
        if kind == "guess":
            return "correct" if name == self._item else "wrong"
        (verdict,) = self._source.answer([(self._item, name)])
        if self._reads_words and not verdict.parsed:
            raise UnknownCell(f"The oracle has no answer to {name!r} in this game. It cost nothing.")
        return "yes" if verdict.yes else "no"


class RelayedInteractor(BaseInteractor):
    """Stands for a new game that another thread or process keeps."""

    def __init__(self, rules: Rules, pools: Pools, relay: Relay, prices: Prices | None = None) -> None:
        super().__init__(rules, [], prices)
        self._pools = pools
        self._relay = relay

    def _reply(self, kind: MoveKind, text: str) -> str:
        return self._relay(kind, text)


class RemoteInteractor(BaseInteractor):
    """Joins the oracle's game `game_id`, or starts one that hides `item`, or a random item."""

    def __init__(
        self,
        oracle: str | OracleClient,
        game_id: str | None = None,
        *,
        item: str | None = None,
        budget: int | None = None,
        token: str | None = None,
    ) -> None:
        if game_id is not None and (item is not None or budget is not None):
            raise InvalidInput(
                "A game that exists has its item and budget: give game_id, or those, not both."
            )
        self._client = oracle if isinstance(oracle, OracleClient) else OracleClient(oracle, token)
        game = self._client.new_game(item, budget) if game_id is None else self._client.game(game_id)
        history = [(str(turn.kind), name_key(turn.text), str(turn.reply)) for turn in game.history]
        super().__init__(Rules(game.budget, game.move_cost), history)
        self.game_id = game.id
        self.oracle_id = game.oracle_id
        self.store_id = game.store_id

    @cached_property
    def _pools(self) -> Pools:  # type: ignore[override]  # fetched only if a solution reads them
        return self._client.pools()

    def _reply(self, kind: MoveKind, text: str) -> str:
        return self._client.move(self.game_id, self.queries_used + 1, kind, text).answer
