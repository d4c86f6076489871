"""From what has been said, in names, to the next move and the candidates."""

from functools import lru_cache

from wilkins_shared.tables.table import Table
from wilkins_solver.games.position import Positions, is_person
from wilkins_solver.games.transcript import Advice, Said, Setup
from wilkins_solver.games.wire import Candidate
from wilkins_solver.planning.belief import item_chances, leading_items
from wilkins_solver.planning.policy import choose_move
from wilkins_solver.planning.problem import entropy_bits
from wilkins_solver.plans.playbooks import Playbooks

CANDIDATES_SHOWN = 5
CACHED_POSITIONS = 8192  # games share their openings
GIVE_UP_AT = 0.999  # that the item is not listed; lower, and careless players who could be helped are not


def named(table: Table, leaders: list[tuple[int, float]]) -> tuple[Candidate, ...]:
    """Rounded, since they are stored with every turn."""
    return tuple(Candidate(table.items[item], float(f"{chance:.5g}")) for item, chance in leaders)


class Adviser:
    def __init__(self, playbooks: Playbooks) -> None:
        self.positions = Positions(playbooks)
        self.advise = lru_cache(CACHED_POSITIONS)(self._advise)

    def _advise(self, setup: Setup, said: tuple[Said, ...], left: float) -> Advice:
        here = self.positions.after(setup, said)
        problem, belief = here.problem, here.belief
        chances, stranger, move = item_chances(problem, belief), None, None
        if is_person(setup, said) and not setup.hidden:
            stranger = abs(1 - float(problem.by_item(belief).sum()))
        if (stranger or 0) < GIVE_UP_AT:
            move = choose_move(
                problem, here.policy, here.steps, problem.spent(here.steps) + left, here.barred
            )
        return Advice(
            here.proposal(move) if move else None,
            named(here.table, leading_items(problem, belief, CANDIDATES_SHOWN)),
            stranger and round(stranger, 4),
            round(float(2 ** entropy_bits(chances)), 2) if chances.any() else 0.0,
        )
