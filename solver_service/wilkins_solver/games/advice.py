"""From what has been said, in names, to the next move and the candidates."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.styles import DONT_KNOW
from wilkins_solver.games.position import Position, Positions, is_person
from wilkins_solver.games.transcript import Advice, Said, Setup
from wilkins_solver.games.wire import Candidate
from wilkins_solver.planning.belief import item_chances, leading
from wilkins_solver.planning.identifying import identifying_question
from wilkins_solver.planning.policy import choose_move
from wilkins_solver.planning.problem import Move, entropy_bits
from wilkins_solver.plans.playbooks import Playbooks

CANDIDATES_SHOWN = 5
CACHED_POSITIONS = 8192  # games share their openings
GIVE_UP_AT = 0.999  # that the item is not listed; lower, and careless players who could be helped are not
MOST_SHRUGS = 100  # they cost nothing in an identification, which must still end


def named(table: Table, leaders: list[tuple[int, float]]) -> tuple[Candidate, ...]:
    """Rounded, since they are stored with every turn."""
    return tuple(Candidate(table.items[item], float(f"{chance:.5g}")) for item, chance in leaders)


def claimed(setup: Setup, here: Position) -> NDArray[np.float64]:
    """[item]: the chance to show. Where no guess will be checked, it leaves room for none of these."""
    return here.problem.by_item(here.belief) if setup.identifies else item_chances(here.problem, here.belief)


class Adviser:
    def __init__(self, playbooks: Playbooks) -> None:
        self.positions = Positions(playbooks)
        self.advise = lru_cache(CACHED_POSITIONS)(self._advise)

    def _advise(self, setup: Setup, said: tuple[Said, ...], told: int, left: float) -> Advice:
        here = self.positions.after(setup, said, told)
        problem, belief = here.problem, here.belief
        chances, stranger, move = item_chances(problem, belief), None, None
        if is_person(setup, said) and not setup.hidden:
            stranger = abs(1 - float(problem.by_item(belief).sum()))
        if setup.confidence is not None:
            move = self._identifying_move(here, setup.confidence, setup.budget - left, left)
        elif (stranger or 0) < GIVE_UP_AT:
            budget = problem.spent(here.steps) + left
            move = choose_move(problem, here.policy, here.steps, budget, here.barred, belief)
        return Advice(
            here.proposal(move) if move else None,
            named(here.table, leading(claimed(setup, here), CANDIDATES_SHOWN)),
            stranger and round(stranger, 4),
            round(float(2 ** entropy_bits(chances)), 2) if chances.any() else 0.0,
        )

    def _identifying_move(self, here: Position, confidence: float, spent: float, left: float) -> Move | None:
        if list(here.replies.values()).count(DONT_KNOW) >= MOST_SHRUGS:
            return None
        question = identifying_question(
            here.problem,
            here.belief,
            confidence=confidence,
            spent=spent,
            left=left,
            barred=here.barred,
            waiting=here.gates.waiting,
            answerable=self.positions.likeness(here.table).answerable(here.replies)[: here.problem.questions],
        )
        return None if question is None else Move("ask", question)
