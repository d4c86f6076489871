"""From what has been said, in names, to the next move and the candidates."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.people_planner import PeoplePlanner
from wilkins_solver.answerers.person import ANSWERS
from wilkins_solver.games.loop import name_of
from wilkins_solver.games.transcript import Advice, Said, Setup
from wilkins_solver.games.wire import Candidate, Proposal
from wilkins_solver.planning.belief import belief_after
from wilkins_solver.planning.policy import choose_move
from wilkins_solver.planning.problem import Move, Step, entropy_bits
from wilkins_solver.plans.playbooks import Playbooks

CANDIDATES_SHOWN = 5
CACHED_POSITIONS = 8192  # games share their openings
HEDGES = frozenset(ANSWERS[1:-1])


def is_person(setup: Setup, said: tuple[Said, ...]) -> bool:
    """Only people hedge, whatever the session was started for."""
    return setup.person or any(reply in HEDGES for _, _, reply in said)


def leading(table: Table, chances: NDArray[np.float64], limit: int) -> tuple[Candidate, ...]:
    order = np.argsort(-chances, kind="stable")[:limit].tolist()
    rounded = ((item, float(f"{chances[item]:.5g}")) for item in order)  # they are stored with every turn
    return tuple(Candidate(table.items[item], chance) for item, chance in rounded if chance > 0)


class Adviser:
    def __init__(self, playbooks: Playbooks) -> None:
        self._playbooks = playbooks
        self.advise = lru_cache(CACHED_POSITIONS)(self._advise)
        self.people = lru_cache(2)(PeoplePlanner)

    def table(self, setup: Setup) -> Table:
        return self._playbooks.open(setup.strategy).table

    def chances(self, setup: Setup, said: tuple[Said, ...]) -> NDArray[np.float64]:
        """[item]: its probability."""
        book = self._playbooks.open(setup.strategy)
        steps = _graded_steps(book.table, said)
        if is_person(setup, said):
            return self.people(book.table, setup.slip).opinion(steps).chances
        return belief_after(book.problem, _plain_steps(steps))

    def _advise(self, setup: Setup, said: tuple[Said, ...], left: float) -> Advice:
        book = self._playbooks.open(setup.strategy)
        steps, stranger = _graded_steps(book.table, said), None
        if is_person(setup, said):
            people = self.people(book.table, setup.slip)
            opinion = people.opinion(steps)
            chances, stranger = opinion.chances, None if setup.hidden else round(opinion.stranger, 4)
            move = (
                None if opinion.is_hopeless and not setup.hidden else people.next_move(steps, opinion, left)
            )
        else:
            steps = _plain_steps(steps)
            chances = belief_after(book.problem, steps)
            move = choose_move(book.problem, book.policy, steps, book.problem.spent(steps) + left)
        return Advice(
            Proposal(move.kind, name_of(book.table, move)) if move else None,
            leading(book.table, chances, CANDIDATES_SHOWN),
            stranger,
            round(float(2 ** entropy_bits(chances)), 2) if chances.any() else 0.0,
        )


def _graded_steps(table: Table, said: tuple[Said, ...]) -> list[Step]:
    """A second answer to a question replaces the first."""
    outcomes = {}
    for kind, text, reply in said:
        if kind == "ask":
            outcomes[Move(kind, table.question_pool.index(text))] = ANSWERS.index(reply)
        else:
            outcomes[Move(kind, table.item_pool.index(text))] = int(reply == "correct")
    return [Step(move, outcome) for move, outcome in outcomes.items()]


def _plain_steps(steps: list[Step]) -> list[Step]:
    return [Step(move, min(outcome, 1)) for move, outcome in steps]
