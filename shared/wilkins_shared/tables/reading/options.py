"""What a user may say about a file, and the refusal that asks them to."""

import math
import shlex
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput

LAYOUTS = ("rows", "columns", "long", "lists")


@dataclass(frozen=True)
class ReadOptions:
    """The options of `wilkins table convert`. A column is given by its heading, or as "column 3"."""

    layout: str | None = None
    header: bool | None = None
    names: str | None = None
    questions: str | None = None
    values: str | None = None
    merge_rows: bool = False
    scale: float | None = None
    numbers: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise InvalidInput(f"--layout must be one of {', '.join(LAYOUTS)}, not {self.layout!r}.")
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InvalidInput(f"--scale must be a number above 0, not {self.scale!r}.")
        if self.scale and self.numbers:
            raise InvalidInput("Numbers are either counts of yes (--scale) or amounts (--numbers).")
        if self.values is not None and self.layout != "long":
            raise InvalidInput("--values needs --layout long.")
        if self.questions is not None and self.layout not in ("long", "columns"):
            raise InvalidInput("--questions needs --layout long or --layout columns.")
        if self.layout == "columns" and (self.names is not None or self.header is False):
            raise InvalidInput("With --layout columns, the names are in the header.")

    def flags(self) -> list[str]:
        words = ["--no-header"] if self.header is False else []
        for name, value in vars(self).items():
            flag = "--" + name.replace("_", "-")
            if value is True:
                words.append(flag)
            elif value is not None and value is not False:
                words += [flag, value if isinstance(value, str) else f"{value:.15g}"]
        return words


Guess = tuple[str, dict[str, Any]]  # what a file may mean, in words, and the options that would say so


class Doubt(Exception):
    """A step cannot go on without guessing. The reader tries each guess, and reports those that work."""

    def __init__(self, cause: str, *guesses: Guess) -> None:
        super().__init__(cause)
        self.guesses = guesses


class Ambiguous(InvalidInput):
    """A file that needs an option. The message has a command for each thing that the file can mean."""

    def __init__(
        self,
        cause: str,
        source: Path = Path(),
        meanings: tuple[tuple[str, ReadOptions], ...] = (),
        target: Path | None = None,
    ) -> None:
        self.cause, self.source, self.meanings = cause, source, meanings
        lines = [cause]
        for words, options in meanings:
            files = [_argument(path) for path in (source, target or _free_name(source))]
            lines += [
                f"If {words}:",
                "  " + shlex.join(["wilkins", "table", "convert", *files, *options.flags()]),
            ]
        super().__init__("\n".join(lines))

    def writing_to(self, target: Path) -> "Ambiguous":
        return Ambiguous(self.cause, self.source, self.meanings, target)


def _argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _free_name(source: Path) -> Path:
    """Beside the source, so that its pictures are still found, and over no other file."""
    names = (f"{source.stem}{'' if copy == 1 else f'-{copy}'}.npz" for copy in count(1))
    return next(path for path in map(source.with_name, names) if not path.exists())
