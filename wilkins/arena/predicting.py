"""Wilkins's table for a list: questions that its model proposes, with the answers that it predicts.

`table suggest` stops once things are told apart, and labels a question only where a key would ask it. But the
judge will disagree with some predictions. So here the questions are broad, overlap, and cover the whole list.
"""

import math
import random
from collections.abc import Sequence
from functools import cached_property, partial
from statistics import fmean

import numpy as np

from wilkins_oracle.oracle import Oracle
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.tables.table import Table
from wilkins_solver.building.refusals import despite_refusals
from wilkins_solver.building.suggesting.growing import GrowingTable
from wilkins_solver.building.suggesting.journal import Journal
from wilkins_solver.building.suggesting.labels import Labels
from wilkins_solver.building.suggesting.prompts import MOST_SHOWN, REPLY_TOKENS, prompts_for
from wilkins_solver.building.suggesting.replies import ReplyReader, question_key
from wilkins_solver.building.suggesting.search import EVEN_BITS, QUESTIONS_PER_REPLY, SAMPLE
from wilkins_solver.evaluation.games import Progress

QUESTIONS_PER_BIT = 6  # of the list's entropy
PROMPTS_PER_ROUND, QUESTIONS_PER_ROUND, IDLE_ROUNDS = 4, 6, 3
MIN_MARGIN = 0.25
# Each thing has one plain yes and one plain no.
PLAIN_FACTS = (
    ("horse", "is it alive?", "is it man-made?"),
    ("spoon", "is it man-made?", "is it alive?"),
    ("carrot", "does it grow?", "can it move?"),
    ("tractor", "can it move?", "does it grow?"),
    ("lake", "is it found outdoors?", "can you hold it?"),
    ("pencil", "can you hold it?", "is it very large?"),
    ("castle", "is it very large?", "is it found indoors?"),
    ("sofa", "is it found indoors?", "is it found outdoors?"),
)


def predicted_table(
    things: list[str], model: Oracle, journal: Journal, cells: int, on_progress: Progress
) -> Table | None:
    """None if no question divides the list. With the same journal, it takes the same steps at no cost."""
    labels = Labels(Unbiased(model), journal, cells, MIN_MARGIN, on_progress)
    growing, reader = GrowingTable(things, None, True, lambda table: None), ReplyReader(things)
    spellings: dict[str, str] = {}
    attempt = idle = 0
    while idle < IDLE_ROUNDS and len(growing.questions) < QUESTIONS_PER_BIT * math.log2(len(things)):
        attempts = range(attempt, attempt := attempt + PROMPTS_PER_ROUND)
        prompts = [prompts_for(_alike(things, growing.table, each), each)[0] for each in attempts]
        if unsent := list({each.text: None for each in prompts if each.text not in journal.replies}):
            if labels.cells_left < len(things):  # only here, since a replay has spent its cells in advance
                break
            write = partial(model.write, max_tokens=REPLY_TOKENS)
            journal.add_replies(unsent, despite_refusals(write, unsent, ""))

        samples = {}
        for text, shown in prompts:
            for question in reader.questions(journal.replies[text], shown)[:QUESTIONS_PER_REPLY]:
                question = spellings.setdefault(question_key(question), question)
                is_new = question not in growing.questions and question not in samples
                if is_new and labels.order(shown[:SAMPLE], question):
                    samples[question] = shown[:SAMPLE]
        labels.collect()

        bits = {question: labels.bits(sample, question) for question, sample in samples.items()}
        least = min(EVEN_BITS, max(bits.values(), default=0)) or math.inf
        best = sorted((text for text in bits if bits[text] >= least), key=lambda text: -bits[text])
        bought = [question for question in best[:QUESTIONS_PER_ROUND] if labels.order(things, question)]
        labels.collect()
        growing.add([(tuple(things), question, labels.column(things, question)) for question in bought])
        idle = 0 if bought else idle + 1
    return growing.table


def _alike(things: list[str], table: Table | None, attempt: int) -> list[str]:
    """Some thing and its nearest neighbours: the whole list, then a half, a quarter and an eighth of it."""
    chance = random.Random(attempt)
    size = max(MOST_SHOWN, len(things) >> attempt % PROMPTS_PER_ROUND)
    rows = chance.sample(range(len(things)), len(things))
    if table:
        distances = np.count_nonzero(table.answers != table.answers[rows[0]], axis=1)
        rows.sort(key=distances.__getitem__)
    return [things[row] for row in rows[:size]]


class Unbiased:
    """A model's answers, without its leaning. A small one may say no to a plain yes, but by a thin margin."""

    def __init__(self, model: Oracle) -> None:
        self._model, self.info, self.pools = model, model.info, model.pools

    def answer(self, cells: Sequence[Cell], *, any_subject: bool = False) -> list[Verdict]:
        return [
            each if each.margin is None else Verdict(each.margin > self._leaning, each.margin - self._leaning)
            for each in self._model.answer(cells, any_subject=any_subject)
        ]

    @cached_property
    def _leaning(self) -> float:
        """The margin midway between plain yeses and plain noes, if the model tells those apart."""
        cells = [(thing, question) for thing, *questions in PLAIN_FACTS for question in questions]
        margins = [verdict.margin for verdict in self._model.answer(cells)]
        yes, no = (fmean([each for each in margins[side::2] if each is not None] or [0]) for side in (0, 1))
        return (yes + no) / 2 if yes > no + 1 else 0.0
