"""Who hides the item when the caller makes the moves: the oracle if there is one, or else the table."""

import hashlib
import json
import secrets
from contextlib import suppress
from typing import NamedTuple

from wilkins_shared.errors import Conflict, InvalidInput, NotFound, TurnConflict
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.wire import GameState
from wilkins_solver.answerers.styles import ANSWERS, GRADES
from wilkins_solver.games.hosts import Host, using_own_token
from wilkins_solver.games.transcript import Said
from wilkins_solver.games.wire import AnyReply, Proposal


def table_reply(table: Table, secret: str, move: Proposal) -> AnyReply:
    if move.kind == "guess":
        return "correct" if move.text == secret else "wrong"
    cell = table.item_pool.index(secret), table.question_pool.index(move.text)
    chance = 0.5 if table.answers[cell] == UNKNOWN else float(table.answers[cell])
    if table.probabilities is not None and table.probabilities[cell] >= 0:
        chance = float(table.probabilities[cell])
    return ANSWERS[int(abs(GRADES - chance).argmin())]


class Hiding(NamedTuple):
    game: GameState
    item: str  # the solver picks it, and so can reveal it whatever becomes of the oracle
    pools: str  # a digest of the oracle's


class OracleHider:
    def __init__(self, host: Host, table: Table) -> None:
        self._host = host
        self._oracle = host.client
        self._table = table

    def hide(self, budget: int | None) -> Hiding:
        _, match = self._host.meet(self._table)
        item = secrets.choice(match.items.shared)
        with using_own_token(self._oracle):
            return Hiding(self._oracle.new_game(item, budget), item, _digest(match.pools))

    def play(self, game_id: str, pools: str | None, turn: int, move: Proposal) -> Said:
        """The move that the oracle has for `turn`: another, if a race or a crash put one there first."""
        with using_own_token(self._oracle):
            try:
                return move.kind, move.text, self._oracle.move(game_id, turn, move.kind, move.text).answer
            except TurnConflict:
                history = self._oracle.game(game_id).history
            except (Conflict, NotFound) as error:
                raise _changed(error.message) from error
            except InvalidInput as error:
                if pools in (None, _digest(self._oracle.pools())):
                    raise
                raise _changed("The oracle's pools have changed since this game began.") from error
        if len(history) < turn:
            raise _changed("The oracle has lost turns of this game.")
        return history[turn - 1].kind, history[turn - 1].text, history[turn - 1].reply

    def reveal(self, game_id: str) -> str | None:
        """For a stored session whose item the oracle picked."""
        with using_own_token(self._oracle), suppress(NotFound):
            return self._oracle.game(game_id).item
        return None


def _changed(message: str) -> Conflict:
    return Conflict(message, cause="oracle_changed")


def _digest(pools: Pools) -> str:
    return hashlib.sha256(json.dumps([pools.items.names, pools.questions.names]).encode()).hexdigest()[:16]
