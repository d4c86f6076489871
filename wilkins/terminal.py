"""A solve session for a person at a terminal."""

from contextlib import closing

from prometheus_client import CollectorRegistry

from wilkins_shared.errors import Conflict, InvalidInput
from wilkins_shared.metrics import score_histogram
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.states import OR
from wilkins_solver.answerers.styles import ANSWERS
from wilkins_solver.games.actions import Actions
from wilkins_solver.games.explanation import Clash, Standing, explain
from wilkins_solver.games.sessions import Sessions, SessionStore
from wilkins_solver.games.transcript import Action
from wilkins_solver.games.wire import (
    AnyReply,
    Candidate,
    ChoiceProposal,
    NewSession,
    Outcome,
    SessionState,
    plain_reply,
)
from wilkins_solver.games.wording import subject_of
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.service import DATABASE_FILE
from wilkins_solver.settings import SolverSettings

REPLIES: dict[object, AnyReply] = {
    **{word: word for word in ANSWERS},
    **dict(zip(("n", "pn", "?", "p", "y"), ANSWERS, strict=True)),
    "correct": "correct",
    "wrong": "wrong",
}
CONCLUSIONS: dict[Outcome | None, str] = {
    "identified": "It is most likely {leader}.",
    "undecided": "These answers do not settle it.",
    "none_of_these": "It is probably none of those I know ({absent:.0%}). The nearest:",
}
WORTH_SHOWING = 0.01
HELP = """Answer y (yes), p (probably), ? (don't know), pn (probably not) or n (no).
Where there are options, type one, its place in the list or several places (1,3).
For a number, type a measurement or a range (15-30). Or type:
  undo                      take back the last answer
  tell QUESTION = ANSWER    volunteer a fact, or change an answer, for free
  why                       what this question is for
  why not NAME              what counts against it
  quit"""


def play_in_terminal(table: Table, settings: SolverSettings, identify: bool = False) -> None:
    with (
        closing(Database.open(None, settings.data_dir / DATABASE_FILE)) as database,
        closing(Playbooks(table, settings)) as playbooks,
    ):
        store = SessionStore(database, settings.retention)
        sessions = Sessions(Actions(playbooks, settings, None), store, score_histogram(CollectorRegistry()))
        request = NewSession(person=True, choices=True, identify=identify, budget=settings.rules.budget)
        TerminalGame(sessions, table, request).play()


class TerminalGame:
    def __init__(self, sessions: Sessions, table: Table, request: NewSession) -> None:
        self._sessions = sessions
        self._table = table
        self._session = sessions.start(request)
        self._identifies = request.identify

    def play(self) -> None:
        known = f"the {len(self._table.items):,} {subject_of(self._table.questions)}s I know"
        _say(f"Let us see which of {known} you have." if self._identifies else f"Think of one of {known}.")
        print(HELP)
        while self._session.item is None:
            line = _read(self._prompt())
            if line is None or line.lower() in ("q", "quit") or (self._session.done and not line):
                return
            try:
                self._obey(line)
            except (InvalidInput, Conflict) as error:
                _say(f"  {error}")
        self._conclude(self._session.item)

    def _prompt(self) -> str:
        state = self._session.state()
        absent = state.none_of_these or 0.0
        print()
        if state.move is None and self._identifies:
            self._tell_conclusion(state)
            return "Add a fact with tell, undo, name it if you find out, or press Enter to leave: "
        if state.move is None:
            verdict = "I am out of moves." if state.outcome == "out_of_moves" else "None of these fits."
            return f"{verdict} What was it? "
        if state.history:
            doubt = f"; none of these {absent:.0%}" if absent >= 0.2 else ""
            _say(f"    {_listed(state.candidates[:3])}{doubt}")
        move, number = state.move, f"{state.queries_used + 1:2}."
        text = move.text if move.kind == "ask" else f"my guess: {self._in_full(move.text)}?"
        text = f"{text[0].upper()}{text[1:]}" if text.endswith("?") else f"{text}:"  # a label is no sentence
        if tip := self._table.notes.help.get(move.text) if move.kind == "ask" else None:
            _say(f"    {tip}")
        if not isinstance(move, ChoiceProposal):
            return f"{number} {text} "
        _say(f"{number} {text}")
        is_listed = isinstance(self._table.trait_named(move.text), Choice)
        for place, option in enumerate(move.options, 1):
            _say(f"    {f'{place})' if is_listed else '-'} {option}")
        return "    Which? "

    def _obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if line.lower() in ("u", "undo"):
            self._act(Action("undo"))
        elif word.lower() == "tell" and "=" in rest:
            question, _, answer = rest.rpartition("=")
            self._act(Action("fact", "ask", question, self._reply(question, answer)))
        elif line.lower().startswith("why not "):
            _say(f"  {_verdict(self._standing(line[len('why not ') :]))}")
        elif self._session.done:
            self._act(Action("item", text=line))
        elif line.lower() == "why":
            self._tell_why()
        else:
            move = self._session.advice.move
            self._act(
                Action("answer", answer=self._reply(move.text if move and move.kind == "ask" else None, line))
            )

    def _reply(self, question: str | None, typed: str) -> AnyReply:
        word, trait = str(plain_reply(typed)), question and self._table.trait_named(question)
        if not trait and word not in REPLIES:
            raise InvalidInput("Answer y, p, ?, pn or n; or type undo, tell QUESTION = ANSWER, why or quit.")
        if not trait or word == "?":
            return REPLIES[word]
        options = trait.options if isinstance(trait, Choice) else ()
        by_place = {str(place): option for place, option in enumerate(options, 1)}
        names = (
            [word] if word in map(plain_reply, options) or not options else map(str.strip, word.split(","))
        )
        return OR.join(name if name in options else by_place.get(name, name) for name in names)

    def _act(self, action: Action) -> None:
        self._session = self._sessions.act(self._session.id, self._session.turn, action)

    def _tell_why(self) -> None:
        explanation = explain(self._sessions.actions.adviser, self._session)
        for branch in explanation.branches:
            _say(f"  {branch.option} ({branch.chance:.0%}) points to {_listed(branch.leaders)}.")
        if split := explanation.split:
            _say(f"  Yes ({split.chance_of_yes:.0%}) points to {_listed(split.if_yes)}.")
            _say(f"  No points to {_listed(split.if_no)}.")

    def _standing(self, item: str) -> Standing | None:
        return explain(self._sessions.actions.adviser, self._session, item).standing

    def _conclude(self, item: str) -> None:
        if self._session.referee.solved:
            _say(f"Found it: {self._in_full(item)}, on move {self._session.state().queries_used}.")
            self._describe(item)
        elif item in self._table.item_pool:
            _say(_verdict(self._standing(item)))
            self._describe(item)
        else:
            _say(f"{item} is not in my table.")

    def _tell_conclusion(self, state: SessionState) -> None:
        explanation = explain(self._sessions.actions.adviser, self._session)
        leader, *others = state.candidates
        _say(CONCLUSIONS[state.outcome].format(leader=leader.item, absent=state.none_of_these))
        for each in (leader, *(other for other in others if other.probability >= WORTH_SHOWING)):
            _say(f"  {_percent(each.probability):>4}  {self._in_full(each.item)}")
            self._describe(each.item, indent=8)
        for clash in explanation.conflicts:
            _say(f"  Against {leader.item}:{_clash(clash)}")
        for contrast in explanation.tells_apart:
            sides = f"{contrast.leader} for {leader.item}, {contrast.runner_up} for {others[0].item}"
            _say(f"  To be surer, check {contrast.question!r}: {sides}.")

    def _in_full(self, item: str) -> str:
        second_name = self._table.notes.second_names.get(item)
        return f"{item} ({second_name})" if second_name else item

    def _describe(self, item: str, indent: int = 2) -> None:
        for note in filter(
            None, (self._table.notes.descriptions.get(item), self._table.notes.links.get(item))
        ):
            _say(" " * indent + note)


def _verdict(standing: Standing | None) -> str:
    if standing is None or standing.guessed:
        return "You said that this guess was wrong."
    return f"{standing.item} is number {standing.rank} on my list.{''.join(map(_clash, standing.against))}"


def _clash(clash: Clash) -> str:
    return f" To {clash.question!r} you said {clash.reply}, and I have {clash.expected}."


def _percent(chance: float) -> str:
    """Rounding must not turn a chance into a certainty."""
    return f"{min(chance, 0.99):.0%}"


def _listed(candidates: tuple[Candidate, ...]) -> str:
    return ", ".join(f"{each.item} {each.probability:.0%}" for each in candidates) or "nothing"


def _read(prompt: str) -> str | None:
    try:
        return input(_printable(prompt)).strip()
    except EOFError:
        print()
        return None


def _say(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A name from a table must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
