"""A file that only grows, by a line of JSON at a time, so that a kill loses one line at most."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from wilkins_shared.errors import InvalidInput, StorageFailure

Entry = TypeVar("Entry", bound=BaseModel)


@dataclass(frozen=True)
class JournalFile:
    path: Path
    first_line: bytes  # names the format and its version

    def append(self, entry: dict[str, Any]) -> None:
        """The line break comes first, so that a line which a kill cut short spoils no other."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write((b"" if file.tell() else self.first_line) + b"\n" + json.dumps(entry).encode())
        except OSError as error:
            raise StorageFailure(f"Cannot write {self.path}: {error.strerror}.") from error

    def entries(self, kind: type[Entry]) -> Iterator[Entry]:
        try:
            data = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise InvalidInput(f"Cannot read {self.path}: {error.strerror}.") from error
        first, *lines = data.splitlines() or [self.first_line]
        if first != self.first_line:
            raise InvalidInput(f"{self.path} is no journal that this Wilkins wrote. Give --out another name.")
        for number, line in enumerate(lines, 2):
            try:
                yield kind.model_validate(json.loads(line))
            except json.JSONDecodeError:
                continue  # cut short, so its work is done again
            except (ValueError, RecursionError) as error:
                raise InvalidInput(
                    f"{self.path} is damaged at line {number}. Remove that line, and it is asked again."
                ) from error
