"""Splits the largest groups of lookalikes, round by round, with questions that a model writes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

from wilkins_shared.client import OracleClient
from wilkins_shared.wire import MAX_PROMPTS
from wilkins_solver.building.refusals import despite_refusals
from wilkins_solver.building.suggesting.growing import GrowingTable
from wilkins_solver.building.suggesting.journal import Group, Journal
from wilkins_solver.building.suggesting.labels import Labels
from wilkins_solver.building.suggesting.prompts import REPLY_TOKENS, prompts_for
from wilkins_solver.building.suggesting.replies import ReplyReader, question_key

GROUPS_PER_ROUND = 8
SAMPLE = 6  # items
QUESTIONS_PER_REPLY = 3
SPARE_QUESTIONS, SPARE_BITS = 2, 0.3
EVEN_BITS = 0.7  # two of a sample against four; one against five is 0.65
CHOOSY_ATTEMPTS = 2

Ending = Literal["told apart", "budget", "no new questions", "interrupted"]


@dataclass(frozen=True)
class Limits:
    cells: int  # in all, those of earlier runs included
    tries: int  # at new questions for one group
    min_margin: float


class Search:
    """A group's first attempt is with questions that split other groups, and later ones with new ones."""

    def __init__(
        self,
        table: GrowingTable,
        oracle: OracleClient,
        journal: Journal,
        limits: Limits,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self._table, self._oracle, self._journal, self._limits = table, oracle, journal, limits
        self._labels = Labels(oracle, journal, limits.cells, limits.min_margin, on_progress)
        self._reader = ReplyReader(table.items)
        ours = {text for text in table.questions if text in journal.verdicts}
        # A person's own questions are theirs to fill in, and one that they removed is not wanted.
        self._barred = {question_key(text) for text in {*table.questions, *journal.kept} - ours}
        self._spellings = {
            key: text for text in journal.verdicts if (key := question_key(text)) not in self._barred
        }
        self._used: set[tuple[Group, str]] = set()
        self._stuck: set[Group] = set()  # nothing that has been tried splits these
        self._unaffordable: set[Group] = set()

    def run(self, checkpoint: Callable[[], None]) -> Ending:
        while self._split() or self._attempt() or self._complete():
            checkpoint()  # the journal holds whatever a kill would lose
        groups = self._table.groups
        if not groups:
            return "told apart"
        return "budget" if self._unaffordable.intersection(groups) else "no new questions"

    def _split(self) -> bool:
        """Label each group for the question that did best on its sample, and keep those that hold up."""
        chosen = []
        for group in self._table.groups:
            if group in self._stuck or not (question := self._best_question(group)):
                self._stuck.add(group)
            else:
                self._used.add((group, question))
                if self._labels.order(group, question):
                    chosen.append((group, question))
                else:
                    self._unaffordable.add(group)
        self._labels.collect()
        self._keep([(group, text) for group, text in chosen if self._labels.bits(group, text)])
        return bool(chosen)

    def _best_question(self, group: Group) -> str | None:
        labels, sample = self._labels, _sample(group)
        is_choosy = self._journal.attempts[group] <= min(CHOOSY_ATTEMPTS, self._limits.tries)
        best, most = None, 0.0
        for question in self._journal.asked[sample[0]]:
            if (
                self._is_ours(question)
                and (group, question) not in self._used
                and not labels.missing(sample, question)
            ):
                is_paid = not labels.missing(group, question)
                bits = labels.bits(group if is_paid else sample, question)
                if bits > most and (is_paid or bits >= EVEN_BITS or not is_choosy):
                    best, most = question, bits
        return best

    def _attempt(self) -> bool:
        """Try more questions on samples of the largest groups."""
        attempts = self._journal.attempts
        groups = [group for group in self._table.groups if attempts[group] <= self._limits.tries]
        self._unaffordable.update(group for group in groups if len(group) > self._labels.cells_left)
        groups = [group for group in groups if group not in self._unaffordable][:GROUPS_PER_ROUND]
        trials = self._new_questions([group for group in groups if attempts[group] or not self._spellings])
        for group in groups:
            for question in trials[group] if group in trials else self._spare_questions(group):
                if not self._labels.order(_sample(group), question):
                    self._unaffordable.add(group)
        self._labels.collect()
        self._stuck.difference_update(groups)
        self._journal.add_attempts([group for group in groups if group not in self._unaffordable])
        return bool(groups)

    def _spare_questions(self, group: Group) -> list[str]:
        labels, sample = self._labels, _sample(group)
        promising = [text for text in self._spellings.values() if labels.promise(text) >= SPARE_BITS]
        ranked = sorted(promising, key=labels.promise, reverse=True)
        return list(islice((text for text in ranked if labels.missing(sample, text)), SPARE_QUESTIONS))

    def _new_questions(self, groups: list[Group]) -> dict[Group, list[str]]:
        prompts = [
            (group, each) for group in groups for each in prompts_for(group, self._journal.attempts[group])
        ]
        unsent = list({each.text: None for _, each in prompts if each.text not in self._journal.replies})
        write = partial(self._oracle.write, max_tokens=REPLY_TOKENS)
        for start in range(0, len(unsent), MAX_PROMPTS):
            part = unsent[start : start + MAX_PROMPTS]
            self._journal.add_replies(part, despite_refusals(write, part, ""))
        questions: dict[Group, list[str]] = {group: [] for group in groups}
        for group, prompt in prompts:
            found = self._reader.questions(self._journal.replies[prompt.text], prompt.shown)
            allowed = [text for text in found if question_key(text) not in self._barred]
            questions[group] += [
                self._spellings.setdefault(question_key(text), text) for text in allowed[:QUESTIONS_PER_REPLY]
            ]
        return questions

    def _complete(self) -> bool:
        """Spend what is left on the blanks of a table that began as a list, a whole column at a time.

        In a person's table they stay, so that a key turns to the model's questions only where it must.
        """
        if not self._table.is_from_list:
            return False
        columns = []
        for question, blank in self._table.blanks().items():
            if (
                self._is_ours(question)
                and (blank, question) not in self._used
                and self._labels.order(blank, question)
            ):
                columns.append((blank, question))
        self._used.update(columns)
        self._labels.collect()
        self._keep(columns)
        return bool(columns)

    def _is_ours(self, question: str) -> bool:
        return self._spellings.get(question_key(question)) == question

    def _keep(self, parts: list[tuple[Group, str]]) -> None:
        self._table.add([(items, text, self._labels.column(items, text)) for items, text in parts])


def _sample(group: Group) -> list[str]:
    """Drawn in one fixed order, so that the parts of a group reuse the cells of its sample."""
    return sorted(group, key=lambda item: hashlib.sha256(item.encode()).digest())[:SAMPLE]
