"""Which of a table's questions a session may ask now, later or never."""

from collections.abc import Mapping
from typing import NamedTuple

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.states import OR


class Gates(NamedTuple):
    """Questions are numbered as in `Table.askable_pool`."""

    closed: set[int]  # bare codes, what another form covers, and what does not apply
    waiting: dict[int, int]  # each with the question that must be asked first


def gates(table: Table, replies: Mapping[int, str], *, choices: bool, person: bool) -> Gates:
    pool, unoffered, coded = table.askable_pool, set[int](), set[int]()
    for question, trait in enumerate(table.traits, len(table.questions)):
        parts = set(map(pool.index, trait.questions))
        if person and isinstance(trait, Choice) and trait.is_coded:
            coded |= {question} if choices else parts
        if choices:
            unoffered |= parts
    count = len(pool) if choices else len(table.questions)
    if len(unoffered | coded) < count:  # a table of nothing but codes is for those who know them
        unoffered |= coded
    found = Gates(set(unoffered), {})
    for question, trait in enumerate(table.traits if choices else (), len(table.questions)):
        if (first := pool.find(trait.after or "")) is None or first in unoffered:
            continue
        if first not in replies:
            found.waiting[question] = first
        elif replies[first] in trait.unless or set(replies[first].split(OR)) <= set(trait.unless):
            found.closed.add(question)
    return found


def settled_parts(table: Table, replies: Mapping[int, str]) -> set[int]:
    """The yes/no questions of a trait that could only repeat an answer, and so would count it twice."""
    settled = set[int]()
    for trait in table.traits:
        parts = [table.question_pool.index(text) for text in trait.questions]
        said = {replies[part] for part in parts if part in replies}
        if "yes" in said or (said and isinstance(trait, Measure)):
            settled.update(parts)
    return settled
