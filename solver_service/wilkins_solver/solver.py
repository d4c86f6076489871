"""The public `Solver`: a table's names on one side, the planner's indices on the other."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from operator import itemgetter

from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Interactor, Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.yes_no import table_problem
from wilkins_solver.games.loop import REPLY_WORDS, PlayedGame, move_named, play_game, step_from_reply
from wilkins_solver.planning.belief import belief_after, leading_items
from wilkins_solver.planning.explanation import Reasons
from wilkins_solver.planning.policy import Policy, choose_move
from wilkins_solver.planning.problem import Move, Step


@dataclass(frozen=True)
class MoveReason:
    """Why this move: how it divides the candidates. For a guess, yes means correct."""

    kind: str
    text: str
    chance_of_yes: float
    bits: float  # what the reply is expected to tell; 1 at most
    planned: bool  # chosen by the look-ahead, not greedily
    if_yes: list[tuple[str, float]]  # the items that would then lead
    if_no: list[tuple[str, float]]


@dataclass(frozen=True)
class WeighedTurn:
    turn: int  # from 1
    kind: str
    text: str
    reply: str
    chance: float


@dataclass(frozen=True)
class ItemStanding:
    """Why not this item: where it stands, and the replies that count against it."""

    item: str
    probability: float
    rank: int  # from 1
    against: list[WeighedTurn]  # each with the chance of that reply if this were the item; worst first


class Solver:
    """Plays games from a table. It is deterministic, and one Solver can play many games at once.

    `noise` is the chance that any cell differs from the table, and `margin_noise` the standard deviation of
    the other oracle's margin around the table's. With `lookahead` a plan is compiled on first use, unless
    `policy` brings one; without it every move is greedy.
    """

    def __init__(
        self,
        table: Table,
        noise: float = 0.02,
        margin_noise: float = 0.0,
        *,
        rules: Rules = Rules(),  # noqa: B008  # it is frozen
        lookahead: bool = True,
        policy: Policy | None = None,
    ) -> None:
        _check_settings(table, noise, margin_noise, rules)
        self.table = table
        self.noise = float(noise)
        self.margin_noise = float(margin_noise)
        self.rules = rules
        self.lookahead = lookahead
        self.problem = table_problem(table, self.noise, self.margin_noise, rules)
        self._policy = self._fitting(policy)
        self._planning = threading.Lock()

    @property
    def policy(self) -> Policy | None:
        """The plan, compiled in the calling thread on first use."""
        if self._policy is None and self.lookahead:
            from wilkins_solver.planning.tree.compiler import compile_policy

            with self._planning:
                if self._policy is None:
                    self._policy = compile_policy(self.problem)
        return self._policy

    def with_policy(self, policy: Policy | None) -> "Solver":
        """A Solver that shares this one's arrays and follows `policy`; with None, a greedy one."""
        twin = object.__new__(type(self))
        vars(twin).update(
            vars(self),
            lookahead=policy is not None,
            _policy=self._fitting(policy),
            _planning=threading.Lock(),
        )
        return twin

    def solve(self, interactor: Interactor, steps: Sequence[Step] = ()) -> PlayedGame:
        """Play one game to its end. `steps` are the moves that it has already seen."""
        return play_game(self.table, self.problem, self.policy, interactor, self._checked(steps))

    def next_move(self, steps: Sequence[Step] = (), budget: float | None = None) -> Move | None:
        """The move after `steps`, or None if the game is over. `budget` replaces that of the rules."""
        return choose_move(self.problem, self.policy, self._checked(steps), budget)

    def candidates(self, steps: Sequence[Step] = (), limit: int = 5) -> list[tuple[str, float]]:
        """The likeliest items after `steps`, with their probabilities."""
        belief = belief_after(self.problem, self._checked(steps))
        return self._named(leading_items(self.problem, belief, _checked_limit(limit)))

    def why(self, steps: Sequence[Step] = (), move: Move | None = None, limit: int = 3) -> MoveReason | None:
        """What `move`, by default the next one, would do. None if the game is over."""
        steps = self._checked(steps)
        move = move or self.next_move(steps)
        if move is None:
            return None
        text = self.text(move)
        reasons = self._reasons(steps)
        (yes, if_yes, if_no), bits = reasons.effect(move, _checked_limit(limit)), reasons.bits(move)
        planned = self.policy is not None and self.policy.lookup(steps) == move
        return MoveReason(move.kind, text, yes, bits, planned, self._named(if_yes), self._named(if_no))

    def why_not(self, steps: Sequence[Step], item: str) -> ItemStanding:
        """Where `item` stands after `steps`, and the replies that count against it."""
        reasons, index = self._reasons(steps), self.table.item_pool.index(item)
        against = sorted(reasons.against(index), key=itemgetter(1))
        name, chance = self.table.items[index], float(reasons.chances[index])
        return ItemStanding(name, chance, reasons.rank(index), self._weighed(reasons.steps, against))

    def doubtful_answers(self, steps: Sequence[Step], above: float = 0.25) -> list[WeighedTurn]:
        """The answers that look wrong, each with the chance that it differs from the hidden item's row."""
        reasons = self._reasons(steps)
        return self._weighed(reasons.steps, sorted(reasons.doubts(above), key=itemgetter(1), reverse=True))

    def text(self, move: Move) -> str:
        """The question or the item, as the table spells it."""
        names = {"ask": self.table.questions, "guess": self.table.items}.get(move.kind, [])
        if not (isinstance(move.index, Integral) and 0 <= move.index < len(names)):
            raise InvalidInput(f"This table has no move {tuple(move)}.")
        return names[move.index]

    def step(self, kind: str, text: str, reply: str) -> Step:
        """The step for one entry of an Interactor's history."""
        return step_from_reply(move_named(self.table, kind, text), reply)

    def _fitting(self, policy: Policy | None) -> Policy | None:
        if policy is not None and not (isinstance(policy, Policy) and policy.fits(self.problem)):
            raise InvalidInput("The policy was not compiled for this table.")
        return policy

    def _reasons(self, steps: Sequence[Step]) -> Reasons:
        steps = self._checked(steps)
        return Reasons(self.problem, steps, belief_after(self.problem, steps), self.table.allows)

    def _named(self, leaders: list[tuple[int, float]]) -> list[tuple[str, float]]:
        return [(self.table.items[item], chance) for item, chance in leaders]

    def _weighed(self, steps: Sequence[Step], chances: list[tuple[int, float]]) -> list[WeighedTurn]:
        turns = []
        for position, chance in chances:
            move, outcome = steps[position]
            reply = REPLY_WORDS[move.kind][outcome]
            turns.append(WeighedTurn(position + 1, move.kind, self.text(move), reply, chance))
        return turns

    def _checked(self, steps: Sequence[Step]) -> list[Step]:
        try:
            checked = [Step(Move(*move), outcome) for move, outcome in steps]
        except (TypeError, ValueError) as error:
            raise InvalidInput("Steps are pairs of a move and its outcome: see Solver.step.") from error
        for move, outcome in checked:
            self.text(move)
            if outcome not in (0, 1):
                raise InvalidInput(f"An outcome is 1 (yes, correct) or 0 (no, wrong), not {outcome!r}.")
        return [Step(move, int(outcome)) for move, outcome in checked]

    def __repr__(self) -> str:
        return f"<Solver for {self.table!r}, noise={self.noise}, margin_noise={self.margin_noise}>"


def _checked_limit(limit: int) -> int:
    if limit < 0:
        raise InvalidInput(f"The limit must be at least 0, not {limit}.")
    return limit


def _check_settings(table: object, noise: object, margin_noise: object, rules: object) -> None:
    if not isinstance(table, Table):
        raise InvalidInput(f"A Solver needs a Table, not {type(table).__name__}: see Table.load.")
    if not isinstance(rules, Rules):
        raise InvalidInput(f"The rules must be Rules, not {type(rules).__name__}.")
    check_noise(noise, margin_noise)


def check_noise(noise: object, margin_noise: object) -> None:
    if not (isinstance(noise, Real) and 0 <= float(noise) < 0.5):
        raise InvalidInput(f"The noise must be at least 0 and under 0.5, not {noise!r}.")
    if not (isinstance(margin_noise, Real) and 0 <= float(margin_noise) < math.inf):
        raise InvalidInput(f"The margin noise must be a number of at least 0, not {margin_noise!r}.")
