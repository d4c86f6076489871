"""From what has been said, in names, to the next move and the candidates."""

from functools import lru_cache

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.person import ANSWERS, person_problem
from wilkins_solver.games.loop import move_named, name_of
from wilkins_solver.games.transcript import Advice, Said, Setup
from wilkins_solver.games.wire import Candidate, Proposal
from wilkins_solver.planning.belief import belief_after, item_chances, leading_items
from wilkins_solver.planning.policy import choose_move
from wilkins_solver.planning.problem import Step, entropy_bits
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.plans.strategy import Playbook

CANDIDATES_SHOWN = 5
CACHED_POSITIONS = 8192  # games share their openings
GIVE_UP_AT = 0.999  # that the item is not listed; lower, and careless players who could be helped are not
HEDGES = frozenset(ANSWERS[1:-1])


def is_person(setup: Setup, said: tuple[Said, ...]) -> bool:
    """Only people hedge, whatever the session was started for."""
    return setup.person or any(reply in HEDGES for _, _, reply in said)


def named(table: Table, leaders: list[tuple[int, float]]) -> tuple[Candidate, ...]:
    """Rounded, since they are stored with every turn."""
    return tuple(Candidate(table.items[item], float(f"{chance:.5g}")) for item, chance in leaders)


class Adviser:
    def __init__(self, playbooks: Playbooks) -> None:
        self._playbooks = playbooks
        self._person_problem = lru_cache(2)(person_problem)
        self.advise = lru_cache(CACHED_POSITIONS)(self._advise)

    def table(self, setup: Setup) -> Table:
        return self._playbooks.open(setup.strategy).table

    def position(self, setup: Setup, said: tuple[Said, ...]) -> tuple[Playbook, list[Step]]:
        """What the planner plays from, and the steps so far. A second answer replaces the first."""
        book, words = self._playbooks.open(setup.strategy), ["no", "yes"]
        if is_person(setup, said):
            book, words = Playbook(book.table, self._person_problem(book.table, setup.slip)), list(ANSWERS)
        outcomes = {
            move_named(book.table, kind, text): words.index(reply)
            if kind == "ask"
            else int(reply == "correct")
            for kind, text, reply in said
        }
        return book, [Step(*each) for each in outcomes.items()]

    def _advise(self, setup: Setup, said: tuple[Said, ...], left: float) -> Advice:
        book, steps = self.position(setup, said)
        problem, belief = book.problem, belief_after(book.problem, steps)
        chances, stranger = item_chances(problem, belief), None
        if is_person(setup, said) and not setup.hidden:
            stranger = abs(1 - float(problem.by_item(belief).sum()))
        is_hopeless = (stranger or 0) >= GIVE_UP_AT
        move = None if is_hopeless else choose_move(problem, book.policy, steps, problem.spent(steps) + left)
        return Advice(
            Proposal(move.kind, name_of(book.table, move)) if move else None,
            named(book.table, leading_items(problem, belief, CANDIDATES_SHOWN)),
            stranger and round(stranger, 4),
            round(float(2 ** entropy_bits(chances)), 2) if chances.any() else 0.0,
        )
