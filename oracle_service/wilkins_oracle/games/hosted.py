"""The Interactor. A game is a ledger of turns, so a retry is free and any replica can go on with it."""

import secrets
from dataclasses import asdict, dataclass, replace

from wilkins_oracle.batcher import Priority
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.oracle import Oracle
from wilkins_shared.errors import Conflict, EngineFailure, GameOver, InvalidInput, TurnConflict, UnknownCell
from wilkins_shared.game import Referee, Rules
from wilkins_shared.logs import log_event
from wilkins_shared.storage.ledger import Ledger
from wilkins_shared.tables.names import name_key
from wilkins_shared.wire import GameState, MoveKind, MoveReply, Reply, Turn


@dataclass(frozen=True)
class Header:
    item: str
    budget: int
    move_cost: float
    oracle_id: str
    store_id: str


@dataclass(frozen=True)
class Game:
    id: str
    header: Header
    turns: list[Turn]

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
            queries_used=turn,
            remaining_budget=int(then.referee.remaining),
            done=then.referee.done,
        )


class Games:
    def __init__(self, oracle: Oracle, ledger: Ledger, metrics: OracleMetrics) -> None:
        self._oracle = oracle
        self._ledger = ledger
        self._metrics = metrics

    def start(self, item: str | None, game_id: str | None, budget: int | None) -> GameState:
        info, items = self._oracle.info(), self._oracle.pools().items
        hidden = secrets.choice(items.names) if item is None else items.spelling(item)
        header = Header(hidden, budget or info.budget, info.move_cost, info.oracle_id, info.store_id)
        game = Game(game_id or secrets.token_hex(12), header, [])
        self._ledger.start(game.id, asdict(header))
        return game.state()

    def state(self, game_id: str) -> GameState:
        return self._read(game_id).state()

    def move(self, game_id: str, kind: MoveKind, text: str, turn: int | None) -> MoveReply:
        pools = self._oracle.pools()
        while True:  # again only after losing a race for a turn, and a game has few turns
            game = self._read(game_id)
            if turn is not None and _was_played(game, turn, kind, text):
                return game.reply_to(turn)
            name = pools.for_move(kind).spelling(text)
            _check_turn(game, turn)
            played = Turn(kind=kind, text=name, reply=self._reply(game.header, kind, name))
            game = replace(game, turns=[*game.turns, played])
            if self._ledger.append(game_id, len(game.turns), played.model_dump(), closes=game.referee.done):
                if game.referee.done:
                    self._metrics.scores.observe(game.referee.score)
                    log_event(
                        "game_over",
                        game_id=game_id,
                        moves=len(game.turns),
                        score=round(game.referee.score, 4),
                    )
                return game.reply_to(len(game.turns))

    def _read(self, game_id: str) -> Game:
        header, *turns = self._ledger.read(game_id)
        return Game(game_id, Header(**header), [Turn(**turn) for turn in turns])

    def _reply(self, header: Header, kind: MoveKind, name: str) -> Reply:
        if kind == "guess":
            return "correct" if name_key(name) == name_key(header.item) else "wrong"
        if header.oracle_id != self._oracle.info().oracle_id:
            raise Conflict(
                f"This game began under oracle {header.oracle_id}, which is no longer the one here."
            )
        # An engine's own message may name the hidden item, so it goes no further.
        try:
            (verdict,) = self._oracle.answer([(header.item, name)], Priority.GAME)
        except InvalidInput:
            raise UnknownCell(
                f"The oracle has no answer to {name!r} in this game. It cost nothing."
            ) from None
        except EngineFailure:
            raise EngineFailure("The engine failed or timed out, at no cost. POST /ask shows why.") from None
        return "yes" if verdict.yes else "no"


def _was_played(game: Game, turn: int, kind: MoveKind, text: str) -> bool:
    if turn > len(game.turns):
        return False
    stored = game.turns[turn - 1]
    return (stored.kind, name_key(stored.text)) == (kind, name_key(text))


def _check_turn(game: Game, turn: int | None) -> None:
    due = len(game.turns) + 1
    if turn is not None and turn < due:
        raise TurnConflict(f"Turn {turn} was played with another move.", next_turn=due)
    if game.referee.done:
        raise GameOver("The game is over.")
    if turn is not None and turn > due:
        raise TurnConflict(f"Turn {turn} skips ahead: the next is {due}.", next_turn=due)
