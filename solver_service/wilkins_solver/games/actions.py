"""What each action of the caller's does to a session. Nothing here is stored yet."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wilkins_shared.errors import Conflict, GameOver, InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import MoveKind
from wilkins_solver.answerers.cases.answerer import CASE_SLIP
from wilkins_solver.answerers.person import PERSON_BUDGET
from wilkins_solver.answerers.styles import ANSWERS, DEFAULT_SLIP, DONT_KNOW
from wilkins_solver.games.advice import Adviser
from wilkins_solver.games.hidden import OracleHider, table_reply
from wilkins_solver.games.position import is_person
from wilkins_solver.games.transcript import Action, Entry, Header, Said, Session, Setup
from wilkins_solver.games.wire import AnyReply, NewSession, Proposal
from wilkins_solver.planning.identifying import CONFIDENCE
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import SolverSettings

GUESS_REPLIES: dict[AnyReply | None, AnyReply] = {
    "yes": "correct",
    "correct": "correct",
    "no": "wrong",
    "wrong": "wrong",
}


class Actions:
    def __init__(self, playbooks: Playbooks, settings: SolverSettings, oracle: OracleHider | None) -> None:
        self.adviser = Adviser(playbooks)
        self._playbooks = playbooks
        self._oracle = oracle
        self._budget = settings.rules.budget
        self._noise = playbooks.table.manifest.noise if settings.noise is None else settings.noise

    def begin(self, request: NewSession) -> Header:
        if request.hidden and (request.person or request.identify or request.oracle_id or request.store_id):
            raise InvalidInput("Wilkins gives the answers in a hidden game, so it takes only a budget.")
        if request.confidence is not None and not request.identify:
            raise InvalidInput('A confidence says when to stop identifying, so it needs "identify": true.')
        table, person = self._playbooks.table, request.person or request.identify
        oracle_can_hide = table.costs is None and not (request.choices and table.traits)  # it knows neither
        hider = self._oracle if request.hidden and oracle_can_hide else None
        hiding = hider.hide(request.budget) if hider else None
        usual = PERSON_BUDGET if person and self._budget == Rules().budget else self._budget
        budget = hiding.game.budget if hiding else request.budget or usual
        if person and table.costs is not None and (cheapest := table.costs.min()) > budget:
            raise InvalidInput(
                f"A budget of {budget} pays for no question, since the cheapest costs {cheapest:g} moves. "
                "Raise the budget, or lower the table's costs."
            )
        usual_slip = CASE_SLIP if request.identify and table.cases else DEFAULT_SLIP
        setup = Setup(
            strategy=self._playbooks.best(hiding.game if hiding else request),
            budget=budget,
            slip=usual_slip if self._noise is None else self._noise,
            person=person,
            hidden=request.hidden,
            choices=request.choices,
            edition=None if table.edition == table.digest else table.edition,
            confidence=request.confidence or CONFIDENCE if request.identify else None,
        )
        advice = self.adviser.advise(setup, (), 0, budget)
        if hiding:
            return Header(setup, advice, hiding.item, hiding.game.id, hiding.pools)
        return Header(setup, advice, secrets.choice(table.items) if request.hidden else None)

    def judge(self, session: Session, action: Action) -> Entry:
        if session.header.setup.hidden != (action.name in ("move", "give up")):
            takes = "only moves" if session.header.setup.hidden else "answers, not moves"
            raise InvalidInput(f"This session takes {takes}.")
        if action.name == "undo":
            return _undo(session, action)
        setup = session.header.setup
        table = self.adviser.positions.table(setup)
        if action.name == "item":
            return _name_item(session, action, table)
        if (
            setup.identifies and action.name == "fact" and session.item is None
        ):  # it may overturn a conclusion
            fact = _spelt(table, setup, "ask", action.text or "")
            return self._entry(session, action, ("ask", fact.text, self._reply_to(table, fact, action)), 0.0)
        if (proposed := session.advice.move) is None:
            raise GameOver("The game is over.")
        if action.name == "give up":
            return Entry(action, replace(session.advice, move=None), item=self._secret(session.header))
        move = proposed if action.kind is None else _spelt(table, setup, action.kind, action.text or "")
        if action.name == "move":
            return self._hidden_move(session, action, table, move)
        said = (move.kind, move.text, self._reply_to(table, move, action))
        is_free = said[:2] != (proposed.kind, proposed.text) or (setup.identifies and said[2] == DONT_KNOW)
        return self._entry(session, action, said, 0.0 if is_free else table.cost_of(*said[:2]))

    def _reply_to(self, table: Table, move: Proposal, action: Action) -> AnyReply:
        answer = action.answer or ""
        if move.kind == "guess":
            if answer not in GUESS_REPLIES:
                raise InvalidInput(f"A guess is correct or wrong (yes or no), not {answer[:80]!r}.")
            return GUESS_REPLIES[answer]
        if table.trait_named(move.text) and answer != DONT_KNOW:
            return (
                self.adviser.positions.choices(table)
                .traits[table.askable_pool.index(move.text)]
                .spelling(answer)
            )
        if answer not in ANSWERS:
            raise InvalidInput(
                f"This question takes {', '.join(reversed(ANSWERS))}, and not {answer[:80]!r}."
            )
        return answer

    def _entry(self, session: Session, action: Action, said: Said, cost: float) -> Entry:
        found = said[1] if said[::2] == ("guess", "correct") else None
        entry = Entry(action, session.advice, said, cost, found)
        then, left = session.after(entry), session.referee.remaining - cost
        return replace(entry, advice=self.adviser.advise(session.header.setup, then.said, then.told, left))

    def _hidden_move(self, session: Session, action: Action, table: Table, move: Proposal) -> Entry:
        header = session.header
        if header.game_id is None:
            said = (move.kind, move.text, self.true_reply(session, table, header.secret or "", move))
        elif self._oracle is None:
            raise Conflict(
                "This game is hosted by an oracle, and this solver has none.", cause="oracle_changed"
            )
        else:
            said = self._oracle.play(header.game_id, header.pools, session.turn, move)
            if said[:2] != (move.kind, move.text):
                action = Action("move", said[0], said[1])
        entry = self._entry(session, action, said, table.cost_of(*said[:2]))
        return entry if entry.advice.move or entry.item else replace(entry, item=self._secret(header))

    def _secret(self, header: Header) -> str | None:
        if header.secret is None and header.game_id and self._oracle:
            return self._oracle.reveal(header.game_id)
        return header.secret

    def true_reply(self, session: Session, table: Table, secret: str, move: Proposal) -> AnyReply:
        if move.kind == "guess" or not table.trait_named(move.text):
            return table_reply(table, secret, move)
        positions, question = self.adviser.positions, table.askable_pool.index(move.text)
        options = positions.after(session.header.setup, session.said, session.told).options[question]
        trait = positions.choices(table).traits[question]
        return trait.true_option(table.item_pool.index(secret), options) or DONT_KNOW


@contextmanager
def local_actions(table: Table, noise: float | None = None) -> Iterator[Actions]:
    """For sessions that are played in this process, and stored nowhere."""
    with TemporaryDirectory(prefix="wilkins-") as folder:
        settings = SolverSettings(Path(folder), noise=noise, lookahead=False)
        with closing(Playbooks(table, settings)) as playbooks:
            yield Actions(playbooks, settings, None)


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
    if session.item is not None and not is_person(session.header.setup, session.said):
        raise GameOver("The game is over, and its item is known.")
    if session.is_named:
        return Entry(action, session.advice)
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


def _spelt(table: Table, setup: Setup, kind: MoveKind, text: str) -> Proposal:
    questions = table.askable_pool if setup.choices else table.question_pool
    return Proposal(kind, (questions if kind == "ask" else table.item_pool).spelling(text))
