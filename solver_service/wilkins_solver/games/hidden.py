"""Who hides the item when the caller makes the moves: the oracle if there is one, or else the table."""

from wilkins_shared.errors import Conflict, TurnConflict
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


class OracleHider:
    def __init__(self, host: Host, table: Table) -> None:
        self._host = host
        self._oracle = host.client
        self._table = table

    def hide(self, budget: int | None) -> GameState:
        _, fit = self._host.meet(self._table)
        with using_own_token(self._oracle):
            return self._oracle.new_game(fit.item_to_hide(), budget)

    def play(self, game_id: str, turn: int, move: Proposal) -> Said:
        """The move that the oracle has for `turn`: another, if a race or a crash put one there first."""
        with using_own_token(self._oracle):
            try:
                return move.kind, move.text, self._oracle.move(game_id, turn, move.kind, move.text).answer
            except TurnConflict:
                history = self._oracle.game(game_id).history
        if len(history) < turn:
            raise Conflict("The oracle has lost turns of this game.")
        return history[turn - 1].kind, history[turn - 1].text, history[turn - 1].reply

    def reveal(self, game_id: str) -> str | None:
        with using_own_token(self._oracle):
            return self._oracle.game(game_id).item
