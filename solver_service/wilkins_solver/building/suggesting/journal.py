"""All that the oracle was paid for, most of which never reaches the table. Each reply is a line of JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import InvalidInput, StorageFailure
from wilkins_shared.tables.formats import read_bytes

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
        self._path, self._oracle_id, self._items = path, oracle_id, set(items)
        if path.exists():
            self._read()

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
        """The line break comes first, so that a line which a kill cut short spoils no other."""
        entry = {"oracle_id": self._oracle_id, **entry}
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write((b"" if file.tell() else FIRST_LINE) + b"\n" + json.dumps(entry).encode())
        except OSError as error:
            raise StorageFailure(f"Cannot write {self._path}: {error.strerror}.") from error
        self._apply(_Entry.model_validate(entry))

    def _read(self) -> None:
        first, *lines = read_bytes(self._path).splitlines() or [FIRST_LINE]
        if first != FIRST_LINE:
            raise InvalidInput(
                f"{self._path} is no journal that this Wilkins wrote. Give --out another name."
            )
        for number, line in enumerate(lines, 2):
            try:
                self._apply(_Entry.model_validate(json.loads(line)))
            except json.JSONDecodeError:
                continue  # cut short, so its request is made again
            except (ValueError, RecursionError) as error:
                raise InvalidInput(
                    f"{self._path} is damaged at line {number}. Remove that line, and it is asked again."
                ) from error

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
