"""Replies to a game's moves from someone's Interactor class.

The ledger is the truth, and an instance only a cache of it: one that is missing is made again by replay.
"""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, astuple
from typing import Any, TypeVar

from wilkins_oracle.batcher import MAX_WAITING, POLL_SECONDS
from wilkins_oracle.batches import Abandoned
from wilkins_oracle.engines.base import Identity
from wilkins_oracle.games.hosted import Game, check_origin
from wilkins_oracle.games.instances import ClassFailure, Instances
from wilkins_oracle.settings import InteractorSettings
from wilkins_shared.child_process import ChildProcess
from wilkins_shared.errors import Conflict, EngineFailure, InvalidInput, NotReady, Overloaded, WilkinsError
from wilkins_shared.logs import log_event
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import HostedTurn, MoveKind, OracleInfo, Reply

RELOAD_WAIT_SECONDS = 15.0  # how long a caller waits for the class to load again
RETRY_SECONDS = (0.25, 30.0)  # the first and the longest pause between tries to load it again

Key = tuple[object, ...]  # an id alone may be used again, once its game has expired
Result = TypeVar("Result")


class ClassHost:
    """One worker thread makes every call, in order of arrival, since instances may share a model."""

    def __init__(self, settings: InteractorSettings, store_id: str) -> None:
        self._settings = settings
        self._store_id = store_id
        self._name = settings.code.name
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="interactor")
        self._seats = threading.Semaphore(MAX_WAITING)
        self._closed = threading.Event()
        self._child: ChildProcess | None = None
        self._is_loading = True
        # By each live instance, the idlest first.
        self._played: OrderedDict[Key, list[HostedTurn]] = OrderedDict()

    def start(self) -> None:
        """Load the class, and from then on load it again whenever its process ends."""
        try:
            self._load()
        except WilkinsError:
            if not self._closed.is_set():
                raise
        threading.Thread(target=self._supervise, name="supervisor", daemon=True).start()

    def info(self) -> OracleInfo:
        return self._info

    def pools(self) -> Pools:
        return self._settings.pools

    def begin(self, game: Game, budget: int | None, gone: threading.Event) -> None:
        if game.header.open:
            raise InvalidInput(f"{self._name} takes only its pools' moves. An open game needs an oracle.")

        def create() -> None:
            if _key(game) not in self._played:  # if it is, the ledger will refuse the id
                self._create(game, budget)

        self._in_turn(create, gone)

    def reply(self, game: Game, kind: MoveKind, name: str, gone: threading.Event) -> Reply:
        return self._in_turn(lambda: self._reply(game, kind, name), gone)

    def check(self) -> None:
        if not self._is_up():
            raise NotReady(f"{self._name} is being loaded again.", progress={"stage": "loading"})

    def close(self) -> None:
        self._closed.set()
        if self._child:
            self._child.kill()

    def _in_turn(self, work: Callable[[], Result], gone: threading.Event) -> Result:
        def run() -> Result:
            self._revive()
            return work()

        if not self._seats.acquire(blocking=False):
            raise Overloaded(f"The queue is at its limit of {MAX_WAITING} requests.")
        outcome, since = self._worker.submit(run), time.monotonic()
        try:
            while not wait([outcome], POLL_SECONDS).done:
                if gone.is_set():
                    raise Abandoned("The caller has hung up.")
                if self._is_loading and time.monotonic() - since > RELOAD_WAIT_SECONDS:
                    self.check()
            return outcome.result()
        finally:
            outcome.cancel()
            self._seats.release()

    def _reply(self, game: Game, kind: MoveKind, name: str) -> Reply:
        check_origin(game, self._info)
        played = self._played.get(_key(game))
        if played and played[:-1] == game.turns and (played[-1].kind, played[-1].text) == (kind, name):
            return played[-1].reply  # the instance has made this move, but its reply never reached the ledger
        self._catch_up(game)
        reply = self._play(game, kind, name)
        if game.referee.after([reply]).done:
            self._drop(_key(game))
        return reply

    def _catch_up(self, game: Game) -> None:
        played = self._played.get(_key(game))
        if played is None or played != game.turns[: len(played)]:
            self._create(game, None if game.header.budget == self._info.budget else game.header.budget)
            played = []
        for number, turn in enumerate(game.turns[len(played) :], start=len(played) + 1):
            with suppress(InvalidInput):
                if self._play(game, turn.kind, turn.text) == turn.reply:
                    continue
            self._drop(_key(game))
            log_event("replay_differs", logging.WARNING, game_id=game.id, turn=number)
            raise Conflict(
                f"This game was replayed into a new {self._name}, and the replies differ at turn {number}. "
                "It cannot go on with that instance, and this move cost nothing.",
                turn=number,
            )

    def _create(self, game: Game, budget: int | None) -> None:
        self._drop(_key(game))
        if len(self._played) >= self._settings.max_instances:
            self._drop(next(iter(self._played)))
        self._call("create", _key(game), name_key(game.header.item), budget)
        self._played[_key(game)] = []

    def _play(self, game: Game, kind: MoveKind, name: str) -> Reply:
        try:
            reply = self._call("move", _key(game), kind, name_key(name))
        except EngineFailure:
            self._drop(_key(game))  # it may have charged for the move
            raise
        self._played[_key(game)].append(HostedTurn(kind=kind, text=name, reply=reply))
        self._played.move_to_end(_key(game))
        return reply

    def _drop(self, key: Key) -> None:
        if self._played.pop(key, None) is not None:
            with suppress(EngineFailure):
                self._call("drop", key)

    def _call(self, method: str, *arguments: object) -> Any:
        assert self._child is not None
        try:
            return self._child.call(self._settings.call_timeout, method, *arguments)
        except EngineFailure as error:
            if isinstance(error, ClassFailure):
                log_event("class_failed", logging.ERROR, message=error.message, said=error.for_log)
            raise EngineFailure(f"{error.message} It cost nothing.") from None

    def _is_up(self) -> bool:
        return not self._is_loading and self._child is not None and self._child.is_alive

    def _load(self) -> None:
        settings, self._is_loading = self._settings, True
        self._played.clear()
        if self._child:
            self._child.kill()
        items, questions = (
            list(map(name_key, pool.names)) for pool in (self.pools().items, self.pools().questions)
        )
        self._child = child = ChildProcess(Instances(settings.code, items, questions), self._name)
        if self._closed.is_set():
            child.kill()
        revision, rules = child.call(settings.load_timeout, "load")
        identity = Identity("interactor", self._name, revision)
        self._info = OracleInfo(
            oracle_id=identity.oracle_id, store_id=self._store_id, **asdict(identity), **asdict(rules)
        )
        self._is_loading = False

    def _revive(self) -> None:
        if self._is_up():
            return
        try:
            self._load()
        except WilkinsError as error:
            log_event("class_not_loaded", logging.ERROR, message=error.message)
            raise EngineFailure(f"{self._name} cannot be loaded again. The service's log says why.") from None
        log_event("class_reloaded")

    def _supervise(self) -> None:
        first, longest = RETRY_SECONDS
        pause = first
        while not self._closed.wait(pause):
            failed = not self._is_up() and self._worker.submit(self._revive).exception()
            pause = min(2 * pause, longest) if failed else first


def _key(game: Game) -> Key:
    """Of plain values: to unpickle a `Header`, the class's process would import the whole service."""
    return game.id, *astuple(game.header)
