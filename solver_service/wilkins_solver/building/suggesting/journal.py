"""All that the oracle was paid for, most of which never reaches the table. Each reply is a line of JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import InvalidInput, StorageFailure
from wilkins_shared.tables.files.source import read_bytes

FIRST_LINE = b'{"wilkins": "suggest journal", "format": 1}'

Group = tuple[str, ...]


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
        self._apply(entry)

    def _read(self) -> None:
        first, *lines = read_bytes(self._path).splitlines() or [FIRST_LINE]
        if first != FIRST_LINE:
            raise InvalidInput(
                f"{self._path} is no journal that this Wilkins wrote. Give --out another name."
            )
        for number, line in enumerate(lines, 2):
            try:
                self._apply(json.loads(line))
            except json.JSONDecodeError:
                continue  # cut short, so its request is made again
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise InvalidInput(f"{self._path} is damaged at line {number}. Remove it.") from error

    def _apply(self, entry: dict[str, Any]) -> None:
        self.kept = entry.get("kept", self.kept)
        if entry["oracle_id"] == self._oracle_id:
            self.replies |= entry.get("replies", {})
            self.attempts.update(map(tuple, entry.get("attempts", ())))
            for item, question, *fields in entry.get("cells", ()):
                verdict = Verdict(*fields)
                # Read by letters, an answer with no margin may be the "no" of "I cannot know".
                is_sound = entry.get("by_words") or verdict.margin is not None or not verdict.parsed
                if item in self._items and is_sound:
                    self.verdicts[question][item] = verdict
                    self.asked[item].append(question)
