"""The Interactor. A game is a ledger of turns, so a retry is free and any replica can go on with it."""

import hashlib
import secrets
import threading
from dataclasses import asdict, dataclass, replace
from typing import Protocol

from prometheus_client import Histogram

from wilkins_shared.errors import Conflict, GameOver, InvalidInput, TurnConflict
from wilkins_shared.game import Referee, Rules
from wilkins_shared.logs import log_event
from wilkins_shared.storage.ledger import Ledger
from wilkins_shared.tables.names import Pool, name_key, one_line
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import GameState, HostedTurn, MoveKind, MoveReply, NewGame, OracleInfo, Reply


@dataclass(frozen=True)
class Header:
    item: str
    budget: int
    move_cost: float
    oracle_id: str
    store_id: str
    open: bool = False


@dataclass(frozen=True)
class Game:
    id: str
    header: Header
    turns: list[HostedTurn]

    @property
    def referee(self) -> Referee:
        return Referee(Rules(self.header.budget, self.header.move_cost)).after(t.reply for t in self.turns)

    def state(self) -> GameState:
        shown = asdict(self.header)
        if not self.referee.done:
            del shown["item"]
        return GameState(
            id=self.id,
            queries_used=len(self.turns),
            remaining_budget=int(self.referee.remaining),
            solved=self.referee.solved,
            done=self.referee.done,
            score=self.referee.score,
            history=self.turns,
            **shown,
        )

    def reply_to(self, turn: int) -> MoveReply:
        """The reply that `turn` got, whatever has happened since."""
        then = replace(self, turns=self.turns[:turn])
        return MoveReply(
            answer=then.turns[-1].reply,
            unparsed=then.turns[-1].unparsed,
            queries_used=turn,
            remaining_budget=int(then.referee.remaining),
            done=then.referee.done,
        )


class Host(Protocol):
    """Who replies to moves. `gone` is set once the caller has hung up. No error may name the hidden item."""

    def info(self) -> OracleInfo: ...

    def pools(self) -> Pools: ...

    def begin(self, game: Game, budget: int | None, gone: threading.Event) -> None:
        """Prepare for a new game, or refuse it. `budget` is the caller's, if one was set."""

    def reply(self, game: Game, kind: MoveKind, name: str, gone: threading.Event) -> Reply | None:
        """None only in an open game, if the judge said neither yes nor no."""


class Games:
    def __init__(self, host: Host, ledger: Ledger, scores: Histogram) -> None:
        self.host = host
        self._ledger = ledger
        self._scores = scores

    def start(self, wanted: NewGame, gone: threading.Event) -> GameState:
        info, hidden = self.host.info(), _hidden_item(wanted, self.host.pools().items)
        budget = wanted.budget or info.budget
        header = Header(hidden, budget, info.move_cost, info.oracle_id, info.store_id, wanted.open)
        game = Game(wanted.id or secrets.token_hex(12), header, [])
        self.host.begin(game, wanted.budget, gone)
        self._ledger.start(game.id, asdict(header))
        return game.state()

    def state(self, game_id: str) -> GameState:
        return self._read(game_id).state()

    def move(
        self, game_id: str, kind: MoveKind, text: str, turn: int | None, gone: threading.Event
    ) -> MoveReply:
        pools = self.host.pools()
        while True:  # again only after losing a race for a turn, and a game has few turns
            game = self._read(game_id)
            if turn is not None and turn <= len(game.turns) and _is_move(game.turns[turn - 1], kind, text):
                return game.reply_to(turn)
            name = _spelling(text, pools.for_move(kind), game.header.open)
            _check_turn(game, turn)
            played = self._play(game, kind, name, gone)
            game = replace(game, turns=[*game.turns, played])
            referee, moves = game.referee, len(game.turns)
            if self._ledger.append(game_id, moves, played.model_dump(exclude_none=True), closes=referee.done):
                if referee.done:
                    self._scores.observe(referee.score)
                    log_event("game_over", game_id=game_id, moves=moves, score=round(referee.score, 4))
                return game.reply_to(moves)

    def _play(self, game: Game, kind: MoveKind, name: str, gone: threading.Event) -> HostedTurn:
        # The store may forget an answer about text outside the pools, but the game does not.
        if game.header.open and (same := [each for each in game.turns if _is_move(each, kind, name)]):
            return same[0]
        reply = self.host.reply(game, kind, name, gone)
        return HostedTurn(kind=kind, text=name, reply=reply or "no", unparsed=None if reply else True)

    def _read(self, game_id: str) -> Game:
        header, *turns = self._ledger.read(game_id)
        return Game(game_id, Header(**header), [HostedTurn(**turn) for turn in turns])


def check_origin(game: Game, info: OracleInfo) -> None:
    if game.header.oracle_id != info.oracle_id:
        raise Conflict(
            f"This game began under oracle {game.header.oracle_id}, which is no longer the one here, "
            "so the replies could differ."
        )


def _hidden_item(wanted: NewGame, items: Pool) -> str:
    if wanted.seed is None:
        return _spelling(wanted.item or secrets.choice(items.names), items, wanted.open)
    if wanted.item is not None:
        raise InvalidInput("Give an item, or a seed that picks one, but not both.")
    # A draw by hash depends neither on the pool's order nor on Python's generator.
    return min(
        items.names, key=lambda name: hashlib.sha256(f"{wanted.seed} {name_key(name)}".encode()).digest()
    )


def _spelling(text: str, pool: Pool, is_open: bool) -> str:
    return one_line(text) if is_open and text not in pool else pool.spelling(text)


def _is_move(stored: HostedTurn, kind: MoveKind, text: str) -> bool:
    return stored.kind == kind and name_key(stored.text) in (name_key(text), name_key(one_line(text)))


def _check_turn(game: Game, turn: int | None) -> None:
    due = len(game.turns) + 1
    if turn is not None and turn < due:
        raise TurnConflict(f"Turn {turn} was played with another move.", next_turn=due)
    if game.referee.done:
        raise GameOver("The game is over.")
    if turn is not None and turn > due:
        raise TurnConflict(f"Turn {turn} skips ahead: the next is {due}.", next_turn=due)
