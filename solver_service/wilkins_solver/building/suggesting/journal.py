"""All that the oracle was paid for, most of which never reaches the table. Each reply is a line of JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.storage.journal import JournalFile

FIRST_LINE = b'{"wilkins": "suggest journal", "format": 1}'

Group = tuple[str, ...]


class _Entry(BaseModel):
    oracle_id: str
    replies: dict[str, str] = {}
    attempts: list[Group] = []
    cells: list[tuple[str, str, bool, float | None, bool]] = []  # an item, a question and their `Verdict`
    by_words: bool = False
    kept: list[str] | None = None


class Journal:
    """What it holds of other oracles or other items stays in the file, unread."""

    def __init__(self, path: Path, oracle_id: str, items: Iterable[str]) -> None:
        self.replies: dict[str, str] = {}  # by prompt
        self.verdicts: dict[str, dict[str, Verdict]] = defaultdict(dict)  # by question, then by item
        self.asked: dict[str, list[str]] = defaultdict(list)  # by item: its questions
        self.attempts: Counter[Group] = Counter()
        self.kept: list[str] = []  # the questions that have ever been saved in the table
        self._file, self._oracle_id, self._items = JournalFile(path, FIRST_LINE), oracle_id, set(items)
        for entry in self._file.entries(_Entry):
            self._apply(entry)

    @property
    def cells(self) -> int:
        return sum(map(len, self.verdicts.values()))

    def add_replies(self, prompts: Sequence[str], replies: Sequence[str]) -> None:
        self._append({"replies": dict(zip(prompts, replies, strict=True))})

    def add_verdicts(self, cells: Sequence[Cell], verdicts: Sequence[Verdict]) -> None:
        rows = [[*cell, *verdict] for cell, verdict in zip(cells, verdicts, strict=True)]
        self._append({"cells": rows, "by_words": True})

    def add_attempts(self, groups: Sequence[Group]) -> None:
        if groups:
            self._append({"attempts": groups})

    def set_kept(self, questions: list[str]) -> None:
        if questions != self.kept:
            self._append({"kept": questions})

    def add_kept(self, questions: Iterable[str]) -> None:
        """Of a saved table's questions, note those that the model proposed."""
        self.set_kept(list(dict.fromkeys(self.kept + [text for text in questions if text in self.verdicts])))

    def _append(self, entry: dict[str, Any]) -> None:
        entry = {"oracle_id": self._oracle_id, **entry}
        self._file.append(entry)
        self._apply(_Entry.model_validate(entry))

    def _apply(self, entry: _Entry) -> None:
        self.kept = self.kept if entry.kept is None else entry.kept
        if entry.oracle_id == self._oracle_id:
            self.replies |= entry.replies
            self.attempts.update(entry.attempts)
            for item, question, yes, margin, parsed in entry.cells:
                # Read by letters, an answer with no margin may be the "no" of "I cannot know".
                is_sound = entry.by_words or margin is not None or not parsed
                if item in self._items and is_sound:
                    self.verdicts[question][item] = Verdict(yes, margin, parsed)
                    self.asked[item].append(question)
