"""The policy graph as the contest spells it, and how it plays."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from wilkins.contests.labyrinth.contract import SCORE_PER_COST, Contract
from wilkins.contests.labyrinth.instance import UNREAD, Cases, Floats, Ints
from wilkins_shared.errors import InvalidInput
from wilkins_solver.planning.policy import OFF_PLAN, Policy


@dataclass(frozen=True, slots=True)
class Ask:
    probe: int
    children: tuple[int, ...]  # red, amber, green


@dataclass(frozen=True, slots=True)
class Guess:
    candidates: tuple[int, ...]


class Strategy(NamedTuple):
    nodes: Sequence[Ask | Guess]
    root: int = 0


@dataclass(frozen=True)
class Score:
    cases: int
    score: float  # out of 100
    standard_error: float
    identification_rate: float

    @classmethod
    def of(cls, spent: Floats) -> "Score":
        """`spent` is each case's cost, NaN where it was not solved."""
        points = np.nan_to_num(100 * (1 - SCORE_PER_COST * spent))
        error = points.std() / np.sqrt(len(points))
        return cls(len(points), float(points.mean()), float(error), float(np.isfinite(spent).mean()))


class Scores(NamedTuple):
    overall: Score
    splits: dict[str, Score]

    def facts(self) -> dict[str, Any]:
        return {**asdict(self.overall), "splits": {name: asdict(part) for name, part in self.splits.items()}}

    def table(self) -> str:
        rows = [*self.splits.items(), ("all", self.overall)] if len(self.splits) > 1 else self.splits.items()
        width = max(len("split"), *map(len, self.splits))
        lines = [
            f"{name:{width}} {part.cases:7,} {part.score:7.2f} ± {part.standard_error:4.2f}"
            f" {part.identification_rate:11.1%}"
            for name, part in rows
        ]
        return "\n".join([f"{'split':{width}}   cases   score         identified", *lines])


def from_policy(policy: Policy) -> Strategy:
    """Each run of guesses becomes one list, and nodes that are exactly alike become one node."""
    numbers: dict[Ask | Guess, int] = {}
    renumbered: dict[int, int] = {}

    def number(node: int) -> int:
        if node not in renumbered:
            renumbered[node] = numbers.setdefault(translate(node), len(numbers))
        return renumbered[node]

    def translate(node: int) -> Ask | Guess:
        if not policy.guesses[node]:
            return Ask(int(policy.indices[node]), tuple(map(number, policy.children[node].tolist())))
        candidates = []
        while node != OFF_PLAN:
            candidates.append(int(policy.indices[node]))
            node = policy.children[node, 0]
        return Guess(tuple(candidates))

    root = number(0)
    return Strategy(list(numbers), root)


def score_cases(strategy: Strategy, cases: Cases, costs: Ints, contract: Contract) -> Scores:
    """The strategy must have been validated."""
    spent = np.full(len(cases.targets), np.nan)
    prices = costs.tolist()
    for case, (target, colours) in enumerate(
        zip(cases.targets.tolist(), cases.colours.tolist(), strict=True)
    ):
        node, total = strategy.nodes[strategy.root], 0
        while isinstance(node, Ask):
            if colours[node.probe] == UNREAD:
                raise InvalidInput(f"Case {case + 1} has no reading for probe {node.probe}, which is asked.")
            total += prices[node.probe]
            node = strategy.nodes[node.children[colours[node.probe]]]
        if target in node.candidates:
            spent[case] = total + contract.guess_cost * (node.candidates.index(target) + 1)
    splits = np.array(cases.splits)
    return Scores(
        Score.of(spent), {name: Score.of(spent[splits == name]) for name in sorted(set(cases.splits))}
    )
