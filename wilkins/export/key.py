"""A table as a numbered key: the planner's steps, with names and numbers put to them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.key_reader import Reading, answers_among, key_problem
from wilkins_solver.building.lookalikes import lookalike_groups
from wilkins_solver.planning.key import Group, Key, greedy_key, improved_key

MAX_STEPS = 10_000
MOST_CLUES = 3  # questions, for one group of look-alikes
IGNORING = (0.1, 0.3, 0.5)  # the chances under which answers are left out, in turn, while a key is too long


class Lead(NamedTuple):
    answer: str
    step: int | None  # to go to
    items: list[str]  # where there is no such step


class Clue(NamedTuple):
    """An answer that only some of a group of look-alikes can give."""

    question: str
    answer: str
    items: list[str]


class Step(NamedTuple):
    number: int
    question: str
    help: str
    leads: list[Lead]
    sources: list[int]  # the steps that lead here


@dataclass(frozen=True)
class NumberedKey:
    table: Table
    steps: list[Step]
    lookalikes: list[list[str]]  # groups that can give the same answer to every question
    clues: list[list[Clue]]  # for each of those
    mean_path: float  # in questions, under the priors
    longest_path: int
    mean_cost: float
    greedy_mean_path: float
    greedy_mean_cost: float
    ignore_below: float


def numbered_key(table: Table, ignore_below: float = 0.0) -> NumberedKey:
    """A graded cell puts its item under both answers. If the key is too long so, rare ones are left out."""
    harsher = [chance for chance in IGNORING if chance > ignore_below and _has_rarer(table, chance)]
    for chance in (ignore_below, *harsher):
        reading = key_problem(table, chance)
        if greedy := greedy_key(reading.problem, reading.waits, MAX_STEPS):
            break
    else:
        raise TooLarge(
            f"This key would be over the limit of {MAX_STEPS:,} steps. Make a key of a part of the table, or "
            "fill in its blanks, each of which puts an item under every answer."
        )
    key = improved_key(reading.problem, reading.waits, MAX_STEPS, greedy)
    lookalikes = lookalike_groups(table, chance)
    return NumberedKey(
        table,
        _steps(table, reading, key),
        [[table.items[item] for item in group] for group in lookalikes],
        [_clues(table, reading, group) for group in lookalikes],
        key.mean_path,
        key.longest_path,
        key.mean_cost,
        greedy.mean_path,
        greedy.mean_cost,
        chance,
    )


def _has_rarer(table: Table, chance: float) -> bool:
    """Whether to ignore answers under `chance` would change anything."""
    doubts = 0.5 - abs(table.chances() - 0.5)
    return bool(((doubts > 0) & (doubts < chance)).any())


def _steps(table: Table, reading: Reading, key: Key) -> list[Step]:
    numbers = {group: number for number, group in enumerate(_reading_order(key), 1)}
    steps, sources = [], defaultdict[Group, list[int]](list)
    for group, number in numbers.items():
        fork = key.forks[group]
        question = reading.questions[fork.question]
        answers = answers_among(table, question, group)
        leads = [
            Lead(answers[outcome], numbers[lead], [])
            if lead in numbers
            else Lead(answers[outcome], None, [table.items[item] for item in lead])
            for outcome, lead in fork.leads.items()
        ]
        for lead in set(fork.leads.values()):
            sources[lead].append(number)
        steps.append(
            Step(number, question.text, table.notes.help.get(question.subject, ""), leads, sources[group])
        )
    return steps


def _reading_order(key: Key) -> list[Group]:
    """Depth first, so that a branch keeps together, but a shared step follows all that lead to it."""
    awaited = Counter(lead for fork in key.forks.values() for lead in fork.leads.values())
    order, ready = [], list(key.forks)[:1]
    while ready:
        order.append(ready.pop())
        for lead in reversed(key.forks[order[-1]].leads.values()):
            awaited[lead] -= 1
            if not awaited[lead] and lead in key.forks:
                ready.append(lead)
    return order


def _clues(table: Table, reading: Reading, group: list[int]) -> list[Clue]:
    """No step can part them, but a specimen may still show what some of them never do. Best first."""
    chances = reading.problem.dense[group]  # [item, question, answer]
    ruled_out = chances.mean(axis=0) * (chances == 0).sum(axis=0)  # on average, by each answer
    best: dict[str, int] = {}  # by subject, since a number has a question for each cut
    for number in np.argsort(-ruled_out.sum(axis=1), kind="stable").tolist():
        if not ruled_out[number].any() or len(best) == MOST_CLUES:
            break
        best.setdefault(reading.questions[number].subject, number)
    names = np.array([table.items[item] for item in group])
    return [
        Clue(reading.questions[number].text, answer, names[chances[:, number, outcome] > 0].tolist())
        for number in best.values()
        for outcome, answer in enumerate(answers_among(table, reading.questions[number], group))
        if ruled_out[number, outcome]
    ]
