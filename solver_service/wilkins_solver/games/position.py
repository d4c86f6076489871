"""A session as the planner sees it: a problem, the steps taken in it, and the belief that follows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.cases.answerer import PastCases
from wilkins_solver.answerers.choices import Choices, Options
from wilkins_solver.answerers.gates import Gates, gates, settled_parts
from wilkins_solver.answerers.likeness import Likeness
from wilkins_solver.answerers.person import person_problem
from wilkins_solver.answerers.styles import ANSWERS, DONT_KNOW
from wilkins_solver.games.loop import move_named, name_of
from wilkins_solver.games.transcript import Said, Setup
from wilkins_solver.games.wire import ChoiceProposal, Proposal
from wilkins_solver.planning.belief import belief_after, item_chances
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Chances, Move, Problem, Step
from wilkins_solver.plans.playbooks import Playbooks

HEDGES = frozenset(ANSWERS[1:-1])
RECENT_POSITIONS = 8  # a turn's explanation is asked for right after it


def is_person(setup: Setup, said: tuple[Said, ...]) -> bool:
    """Only people hedge, whatever the session was started for."""
    return setup.person or any(reply in HEDGES for _, _, reply in said)


@dataclass(frozen=True)
class Position:
    table: Table
    steps: list[Step]
    replies: dict[int, str]  # the latest to each question
    gates: Gates
    problem: Problem
    belief: NDArray[np.float64]
    policy: Policy | None = None
    options: Options = field(default_factory=dict)
    option_chances: Callable[[int], Chances] | None = None  # for a trait, [item, option]

    @property
    def barred(self) -> list[int]:
        return [*self.replies, *self.gates.closed, *self.gates.waiting]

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
        self.past_cases = lru_cache(2)(PastCases)
        self.choices = lru_cache(2)(Choices)
        self.likeness = lru_cache(2)(Likeness)
        self.after = lru_cache(RECENT_POSITIONS)(self._after)

    def table(self, setup: Setup) -> Table:
        return self._edition(setup.edition) if setup.edition else self._playbooks.open(setup.strategy).table

    def _after(self, setup: Setup, said: tuple[Said, ...], told: int) -> Position:
        """The first `told` of what was `said` came unasked, at the start."""
        table, with_person = self.table(setup), is_person(setup, said)
        latest = {move_named(table, kind, text, choices=True): reply for kind, text, reply in said}
        replies = {move.index: reply for move, reply in latest.items() if move.kind == "ask"}
        steps = _steps(table, latest, ANSWERS if with_person else ("no", "yes"), setup.identifies)
        chosen = {move.index: latest[move] for move, _ in steps if _is_trait(table, move)}
        gated = gates(table, replies, choices=setup.choices, person=setup.person or setup.hidden)
        if setup.identifies and not setup.choices:
            gated.closed.update(settled_parts(table, replies))
        position = partial(Position, table, steps, replies, gated)

        if setup.identifies and table.cases:
            past = self.past_cases(table, table.cases, setup.slip)
            opening = (table.askable_pool.index(text) for _, text, _ in said[:told])
            signs = {question for question in opening if replies[question] == "yes"}
            problem = past.problem(chosen, signs, choices=setup.choices)
            belief = belief_after(problem, steps)
            options = past.options if setup.choices else {}
            return position(problem, belief, None, options, partial(past.option_chances, belief=belief))

        if with_person:
            yes_no, policy, slip = self._person_problem(table, setup.slip), None, setup.slip
        else:
            book = self._playbooks.open(setup.strategy)
            yes_no, policy, slip = book.problem, book.policy, setup.strategy.noise
        if not (setup.choices and table.traits):
            return position(yes_no, belief_after(yes_no, steps), policy)
        # The ranges to offer depend on the belief, which depends only on what has been answered.
        choices = self.choices(table)
        belief = belief_after(choices.problem(yes_no, slip, {}, chosen), steps)
        chances = item_chances(yes_no, belief)
        options = {question: trait.options(chances) for question, trait in choices.traits.items()}
        problem = choices.problem(yes_no, slip, options, chosen)
        return position(
            problem, belief, None, options, lambda each: choices.chances(each, options[each], slip)
        )


def _is_trait(table: Table, move: Move) -> bool:
    return move.kind == "ask" and move.index >= len(table.questions)


def _steps(table: Table, replies: dict[Move, str], words: tuple[str, ...], identifies: bool) -> list[Step]:
    """Someone who thinks of an item shrugs at its doubtful cells. Someone with a specimen just cannot see."""
    steps = []
    for move, reply in replies.items():
        if move.kind == "guess":
            steps.append(Step(move, int(reply == "correct")))
        elif reply != DONT_KNOW or not (identifies or _is_trait(table, move)):
            steps.append(Step(move, 1 if _is_trait(table, move) else words.index(reply)))
    return steps
