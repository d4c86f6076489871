"""What each action of the caller's does to a session. Nothing here is stored yet."""

import secrets

from wilkins_shared.errors import Conflict, GameOver, InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import DEFAULT_SLIP, PERSON_BUDGET
from wilkins_solver.games.advice import Adviser
from wilkins_solver.games.hidden import OracleHider, table_reply
from wilkins_solver.games.transcript import Action, Entry, Header, Said, Session, Setup
from wilkins_solver.games.wire import AnyReply, NewSession, Proposal
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import SolverSettings

GUESS_REPLIES: dict[AnyReply | None, AnyReply] = {
    "yes": "correct",
    "correct": "correct",
    "no": "wrong",
    "wrong": "wrong",
}


class Referee:
    def __init__(self, playbooks: Playbooks, settings: SolverSettings, oracle: OracleHider | None) -> None:
        self.adviser = Adviser(playbooks)
        self._playbooks = playbooks
        self._oracle = oracle
        self._budget = settings.rules.budget
        rates = (settings.noise, playbooks.table.manifest.noise, DEFAULT_SLIP)
        self._slip = next(rate for rate in rates if rate is not None)

    def begin(self, request: NewSession) -> Header:
        if request.hidden and (request.person or request.oracle_id or request.store_id):
            raise InvalidInput("Wilkins gives the answers in a hidden game, so it takes only a budget.")
        oracle = self._oracle if self._playbooks.table.costs is None else None  # it charges every move alike
        game = oracle.hide(request.budget) if request.hidden and oracle else None
        usual = PERSON_BUDGET if request.person and self._budget == Rules().budget else self._budget
        budget = game.budget if game else request.budget or usual
        setup = Setup(
            self._playbooks.best(game or request), budget, self._slip, request.person, request.hidden
        )
        secret = secrets.choice(self._playbooks.table.items) if request.hidden and not game else None
        return Header(setup, self.adviser.advise(setup, (), budget), secret, game.id if game else None)

    def judge(self, session: Session, action: Action) -> Entry:
        if session.header.setup.hidden != (action.name == "move"):
            takes = "only moves" if session.header.setup.hidden else "answers, not moves"
            raise InvalidInput(f"This session takes {takes}.")
        if action.name == "undo":
            return _undo(session, action)
        table = self.adviser.table(session.header.setup)
        if action.name == "item":
            return _name_item(session, action, table)
        if (proposed := session.advice.move) is None:
            raise GameOver("The game is over.")
        move = proposed if action.kind is None else _spelt(table, Proposal(action.kind, action.text or ""))
        if action.name == "move":
            return self._hidden_move(session, action, table, move)
        said = (move.kind, move.text, _reply_to(move, action.answer))
        return self._entry(
            session, action, said, table.cost_of(move.kind, move.text) if move == proposed else 0.0
        )

    def _entry(self, session: Session, action: Action, said: Said, cost: float) -> Entry:
        setup = session.header.setup
        advice = self.adviser.advise(setup, (*session.said, said), session.referee.remaining - cost)
        return Entry(action, advice, said, cost, said[1] if said[2] == "correct" else None)

    def _hidden_move(self, session: Session, action: Action, table: Table, move: Proposal) -> Entry:
        secret, game_id = session.header.secret, session.header.game_id or ""
        if secret is not None:
            said = (move.kind, move.text, table_reply(table, secret, move))
        elif self._oracle is None:
            raise Conflict("This game is hosted by an oracle, and this solver has none.")
        else:
            said = self._oracle.play(game_id, session.turn, move)
            if said[:2] != (move.kind, move.text):
                action = Action("move", said[0], said[1])
        entry = self._entry(session, action, said, table.cost_of(*said[:2]))
        if entry.advice.move is None and entry.item is None:
            item = self._oracle.reveal(game_id) if self._oracle and secret is None else secret
            return Entry(action, entry.advice, said, entry.cost, item)
        return entry


def is_repeat(entry: Entry, action: Action) -> bool:
    """Whether `action` is the one that made `entry`, however it is spelt."""
    stored = entry.action
    if entry.said and entry.said[0] == "guess" and action.name == stored.name == "answer":
        return GUESS_REPLIES.get(action.answer) == entry.said[2]
    same_text = name_key(action.text or "") == name_key(stored.text or "")
    return same_text and (action.name, action.kind, action.answer) == (
        stored.name,
        stored.kind,
        stored.answer,
    )


def _undo(session: Session, action: Action) -> Entry:
    if session.item is not None:
        raise GameOver("The game is over, and its item is known.")
    if not session.standing:
        raise Conflict("There is nothing to undo.")
    return Entry(action, session.standing[-2].advice if len(session.standing) > 1 else session.header.advice)


def _name_item(session: Session, action: Action, table: Table) -> Entry:
    name = " ".join((action.text or "").split())
    if not name or not name.isprintable():
        raise InvalidInput("The item needs a name in printable characters.")
    name = table.item_pool.spelling(name) if name in table.item_pool else name
    if not session.done:
        raise Conflict("Name the item once the game is over.")
    if session.item not in (None, name):
        raise Conflict(f"This game's item is {session.item!r}.")
    return Entry(action, session.advice, item=name)


def _spelt(table: Table, move: Proposal) -> Proposal:
    pool = Pools.from_table(table).for_move(move.kind)
    return Proposal(move.kind, pool.spelling(move.text))


def _reply_to(move: Proposal, answer: AnyReply | None) -> AnyReply:
    if move.kind == "guess":
        if answer not in GUESS_REPLIES:
            raise InvalidInput(f"A guess is correct or wrong (yes or no), not {answer!r}.")
        return GUESS_REPLIES[answer]
    if answer is None or answer in ("correct", "wrong"):
        raise InvalidInput(f"This move is a question, and {answer!r} answers a guess.")
    return answer
