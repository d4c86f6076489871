"""The answerer that reads a printed key: each item may give any answer that its cell allows, and no other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.asking import FEW_VALUES, amount, chances_of_reaching
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import NOT_APPLICABLE, Measure
from wilkins_solver.planning.key import allowed_answers
from wilkins_solver.planning.problem import Problem

MAX_CHANCES = 20_000_000  # items × questions × the answers of the widest
MOST_STATES = 32  # a wider choice is asked one state at a time
MOST_CUTS = 255  # of one number


class Question(NamedTuple):
    text: str
    answers: tuple[str, ...]
    chances: NDArray[np.floating]  # [item, answer]: relative weights
    subject: str  # the text of the table's question or trait, which has its cost and its help
    cut: float | None = None  # between its first two answers, if they part a number


@dataclass(frozen=True)
class Reading:
    questions: list[Question]
    problem: Problem
    waits: dict[int, list[int]]  # by question: those that must come first


def key_problem(table: Table, ignore_below: float = 0.0) -> Reading:
    """An answer with a chance under `ignore_below` counts as impossible, unless it is the likeliest."""
    questions = list(_questions(table, ignore_below))
    counts = np.array([len(question.answers) for question in questions])
    shape = len(table.items), len(questions), counts.max()
    if np.prod(shape) > MAX_CHANCES:
        size = "{:,} items × {:,} questions × {:,} answers".format(*shape)
        raise TooLarge(f"{size} is over a key's limit of {MAX_CHANCES:,}. Make a key of a part of the table.")
    likelihood = np.zeros(shape, np.float32)
    numbers = defaultdict(list)
    for number, (_, answers, chances, subject, _) in enumerate(questions):
        likelihood[:, number, : len(answers)] = chances / chances.sum(axis=1, keepdims=True)
        numbers[table.askable_pool.index(subject)].append(number)
    waits = {
        number: numbers[first]
        for subject, trait in enumerate(table.traits, len(table.questions))
        if (first := table.askable_pool.find(trait.after or "")) is not None
        for number in numbers[subject]
    }
    prior = np.ones(len(table.items)) if table.priors is None else table.priors
    costs = np.array([table.cost_of("ask", question.subject) for question in questions])
    return Reading(questions, Problem(likelihood, prior, costs, outcome_counts=counts), waits)


def _questions(table: Table, ignore_below: float) -> Iterator[Question]:
    covered: set[str] = set()
    for trait in table.traits:
        if isinstance(trait, Measure):
            yield from _about_number(trait, table.may_lack(trait))
        elif 1 < len(trait.options) <= MOST_STATES:
            cells = table.chances((slice(None), list(map(table.question_pool.index, trait.questions))))
            yield Question(trait.text, trait.options, allowed_answers(cells, ignore_below), trait.text)
        else:
            continue
        covered.update(trait.questions)
    for column, text in enumerate(table.questions):
        if text not in covered:
            yes = table.chances((slice(None), column))
            allowed = allowed_answers(np.stack([yes, 1 - yes], 1), ignore_below)
            yield Question(text, ("yes", "no"), allowed, text)


def _about_number(measure: Measure, may_lack: NDArray[np.bool_]) -> Iterator[Question]:
    """Where some specimens have nothing to measure, that is one more answer."""
    for question in _about_values(measure):
        if may_lack.any():
            measured = question.chances * ~measure.is_inapplicable[:, None]
            chances = np.column_stack([measured, may_lack | np.isnan(measure.low)])
            question = question._replace(answers=(*question.answers, NOT_APPLICABLE), chances=chances)
        yield question


def _about_values(measure: Measure) -> Iterator[Question]:
    """One question among a few counts, or else one for each gap between the items' ranges."""
    text, low, high = measure.text, measure.low, measure.high
    ends = _ends(measure)
    is_whole = bool((ends % 1 == 0).all())
    if is_whole and ((low == high) | measure.is_inapplicable).all() and 1 < len(ends) <= FEW_VALUES:
        answers = tuple(amount(end, measure.unit) for end in ends)
        yield Question(text, answers, 1.0 * (low[:, None] == ends), text)
        return
    lows, highs = set(low.tolist()), set(high.tolist())
    gaps = [(below, above) for below, above in pairwise(ends.tolist()) if below in highs and above in lows]
    cuts = np.array([_round_cut(*gap, is_whole) for gap in gaps] or ends[:1])
    for cut in cuts[np.unique(np.linspace(0, len(cuts) - 1, MOST_CUTS).round().astype(int))]:
        reaches = np.where(np.isnan(low), 0.5, chances_of_reaching(cut, low, high))
        yield Question(text, _sides(cut, measure.unit), np.stack([1 - reaches, reaches], 1), text, cut)


def answers_among(table: Table, question: Question, items: Sequence[int]) -> tuple[str, ...]:
    """A number's cut moves to the middle of the gap among these items, which leaves each on its side."""
    measure = table.trait_named(question.subject)
    if question.cut is None or not isinstance(measure, Measure):
        return question.answers
    ends, is_whole = _ends(measure, list(items)), bool((_ends(measure) % 1 == 0).all())
    below, above = ends[ends < question.cut], ends[ends >= question.cut]
    cut = _round_cut(below[-1], above[0], is_whole) if len(below) and len(above) else question.cut
    return *_sides(cut, measure.unit), *question.answers[2:]


def _ends(measure: Measure, items: list[int] | slice = slice(None)) -> NDArray[np.float64]:
    ends = np.unique([measure.low[items], measure.high[items]])
    return ends[np.isfinite(ends)]


def _sides(cut: float, unit: str) -> tuple[str, str]:
    return f"under {amount(cut, unit)}", f"{amount(cut, unit)} or more"


def _round_cut(below: float, above: float, is_whole: bool) -> float:
    """A short number near the middle of a gap, so that a specimen just outside its range is found."""
    middle, digits = (below + above) / 2, -int(np.floor(np.log10(above - below)))
    cut = round(middle, digits)
    if abs(cut - middle) > (above - below) / 4:
        cut = round(middle, digits + 1)
    cut = float(np.ceil(cut)) if is_whole else cut
    return cut + 0.0 if below < cut <= above else above
