"""A session as the planner sees it: a problem, and the steps taken in it."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.choices import Choices, Options, barred_questions
from wilkins_solver.answerers.person import person_problem
from wilkins_solver.answerers.styles import ANSWERS, DONT_KNOW
from wilkins_solver.games.loop import name_of
from wilkins_solver.games.transcript import Said, Setup
from wilkins_solver.games.wire import ChoiceProposal, Proposal
from wilkins_solver.planning.belief import belief_after, item_chances
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Move, Problem, Step
from wilkins_solver.plans.playbooks import Playbooks

HEDGES = frozenset(ANSWERS[1:-1])


def is_person(setup: Setup, said: tuple[Said, ...]) -> bool:
    """Only people hedge, whatever the session was started for."""
    return setup.person or any(reply in HEDGES for _, _, reply in said)


def move_of(table: Table, kind: str, text: str) -> Move:
    return (
        Move("ask", table.askable_pool.index(text))
        if kind == "ask"
        else Move("guess", table.item_pool.index(text))
    )


@dataclass(frozen=True)
class Position:
    table: Table
    problem: Problem
    policy: Policy | None
    steps: list[Step]
    replies: dict[Move, str]  # the latest to each move
    barred: list[int]
    options: Options = field(default_factory=dict)

    @cached_property
    def belief(self) -> NDArray[np.float64]:
        return belief_after(self.problem, self.steps)

    def proposal(self, move: Move) -> Proposal:
        text = name_of(self.table, move)
        if move.kind == "ask" and move.index in self.options:
            return ChoiceProposal("ask", text, self.options[move.index])
        return Proposal(move.kind, text)


class Positions:
    def __init__(self, playbooks: Playbooks) -> None:
        self._playbooks = playbooks
        self._edition = lru_cache(2)(playbooks.table_named)
        self._person_problem = lru_cache(2)(person_problem)
        self.choices = lru_cache(2)(Choices)

    def table(self, setup: Setup) -> Table:
        return self._edition(setup.edition) if setup.edition else self._playbooks.open(setup.strategy).table

    def slip(self, setup: Setup, said: tuple[Said, ...]) -> float:
        return setup.slip if is_person(setup, said) else setup.strategy.noise

    def after(self, setup: Setup, said: tuple[Said, ...]) -> Position:
        table, policy = self.table(setup), None
        if is_person(setup, said):
            problem, words = self._person_problem(table, setup.slip), list[str](ANSWERS)
        else:
            book = self._playbooks.open(setup.strategy)
            problem, policy, words = book.problem, book.policy, ["no", "yes"]
        replies = {move_of(table, kind, text): reply for kind, text, reply in said}
        asked = {move.index: reply for move, reply in replies.items() if move.kind == "ask"}
        is_human = setup.person or setup.hidden
        barred = [*asked, *barred_questions(table, asked, choices=setup.choices, person=is_human)]
        steps, chosen = [], {}
        for move, reply in replies.items():
            if move.kind == "guess" or move.index < len(table.questions):
                steps.append(
                    Step(move, words.index(reply) if move.kind == "ask" else int(reply == "correct"))
                )
            elif reply != DONT_KNOW:
                steps.append(Step(move, 1))
                chosen[move.index] = reply
        if not (setup.choices and table.traits):
            return Position(table, problem, policy, steps, replies, barred)
        # The ranges to offer depend on the belief, which depends only on what has been answered.
        choices, slip = self.choices(table), self.slip(setup, said)
        answered = choices.problem(problem, slip, {}, chosen)
        chances = item_chances(answered, belief_after(answered, steps))
        options = {question: trait.options(chances) for question, trait in choices.traits.items()}
        return Position(
            table, choices.problem(problem, slip, options, chosen), None, steps, replies, barred, options
        )
