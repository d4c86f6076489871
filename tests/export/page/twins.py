"""Plays the same games on an exported page and in Python, as the served page would."""

import json
import math
from dataclasses import asdict, replace
from typing import NamedTuple

from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.styles import ANSWERS, DONT_KNOW
from wilkins_solver.games.explanation import explain
from wilkins_solver.games.loop import move_named
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import ChoiceProposal, NewSession, Proposal, plain_reply
from wilkins_solver.planning.information import information

TURN = """async ([route, body, item]) => {
  const api = modules["player/api.js"];
  const state = await (route ? api.sendTurn(null, route, body) : api.startSession());
  return JSON.stringify([state, await api.explain(state, item)]);
}"""


class Turn(NamedTuple):
    session: Session  # Python's, before it gives way to the page's move
    state: dict
    explanation: dict
    page_state: dict
    page_explanation: dict
    page_move: Proposal | None

    @property
    def agrees(self):
        return self.session.advice.move == self.page_move


def twin_game(page, actions, table, rng, budget=20, carelessness=0.25, identify=False):
    """Yields each turn. Where the two differ, Python takes the page's move, so that the game goes on."""
    secret = table.items[rng.integers(len(table.items))]
    session = Session(
        "", actions.begin(NewSession(person=True, choices=True, identify=identify, budget=budget))
    )
    route = body = None
    while True:
        asked_about = table.items[rng.integers(len(table.items))]
        state, explanation = json.loads(page.evaluate(TURN, [route, body, asked_about]))
        move = state["move"] and _proposal(**state["move"])
        reasons = explain(actions.adviser, session, asked_about)
        turn = Turn(session, asdict(session.state()), asdict(reasons), state, explanation, move)
        yield turn
        if not turn.agrees:
            session = _with_move(session, move)
        if session.done:
            return
        route, body, action = _next_action(actions, table, session, secret, rng, carelessness)
        session = session.after(actions.judge(session, action))


def worth(actions, session, move):
    """By Python's reckoning: a question's bits for its cost, or a guess's chance."""
    here = actions.adviser.positions.after(session.header.setup, session.said, session.told)
    index = move_named(here.table, move.kind, move.text, choices=True).index
    if move.kind == "guess":
        return here.problem.by_item(here.belief)[index]
    return information(here.problem, here.belief)[index] / here.problem.question_costs[index]


def _proposal(kind, text, options=None):
    return ChoiceProposal(kind, text, tuple(options)) if options else Proposal(kind, text)


def _with_move(session, move):
    *earlier, last = session.entries
    last = replace(last, advice=replace(last.advice, move=move))
    return Session.of(session.id, session.header, (*earlier, last))


def _next_action(actions, table, session, secret, rng, carelessness):
    """A player who mostly tells the truth, but also hedges, errs, measures, volunteers and takes back."""
    move, luck = session.advice.move, rng.random() / carelessness
    if luck < 0.15 and session.history:
        return "undo", {}, Action("undo")
    if luck < 0.3 or (session.header.setup.identifies and session.turn < 3 and luck < 2):
        covered = {question for trait in table.traits for question in trait.questions}
        question = str(rng.choice([text for text in table.askable_pool.names if text not in covered]))
        answer = _any_answer(table, question, rng)
        action = Action("fact", "ask", question, plain_reply(answer))
        return "facts", {"question": question, "answer": answer}, action
    if move.kind == "guess":
        answer = "yes" if move.text == secret and luck > 1 else "no"
    elif luck < 1:
        answer = DONT_KNOW if luck < 0.55 else _any_answer(table, move.text, rng)
    else:
        answer = actions.true_reply(session, table, secret, move)
    return "answers", {"answer": answer}, Action("answer", answer=plain_reply(answer))


def _any_answer(table, question, rng):
    trait = table.trait_named(question)
    if trait is None:
        return str(rng.choice([*ANSWERS, "yes"]))
    if isinstance(trait, Choice):
        return rng.choice(trait.options, 2).tolist() if rng.random() < 0.5 else str(rng.choice(trait.options))
    ends = [end for end in (*trait.low, *trait.high) if math.isfinite(end)]
    value = rng.choice(ends) * rng.choice([-1 if trait.is_signed else 0.1, 0.9, 1, 1, 3])
    return f"{value:.2f}" if rng.random() < 0.7 else f"{value:.2f}–{value + 2:.2f}"
