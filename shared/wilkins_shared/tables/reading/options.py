"""What a user may say about a file, and the refusal that asks them to."""

import math
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput

LAYOUTS = ("rows", "columns", "long", "lists")
NOTE_ROLES = ("second-name", "description", "picture", "link")
ROLES = {  # and what each says of a column
    "name": "names the items",
    "second-name": "gives each item a second name",
    "description": "describes each item",
    "picture": "holds pictures",
    "link": "holds links",
    "prior": "holds priors",
    "yes/no": "holds answers or their chances",
    "choice": "holds states",
    "number": "holds amounts",
    "months": "holds months",
    "signs": "lists signs",
    "wording": "words the numbered questions",
    "ignore": "is to be left out",
}
TYPES = [role for role in ROLES if role not in ("name", "wording")]  # that a `type` row may give


@dataclass(frozen=True)
class ReadOptions:
    """The options of `wilkins table convert`. A column is given by its heading, or as "column 3"."""

    sheet: str | None = None
    layout: str | None = None
    header: bool | None = None
    names: str | None = None
    questions: str | None = None
    values: str | None = None
    merge_rows: bool = False
    scale: float | None = None
    numbers: bool = False
    column: Mapping[str, str] = field(default_factory=dict)  # the role of each, or a list of "NAME=ROLE"
    blank: Mapping[str, str] = field(default_factory=dict)  # what a blank says in each, given likewise
    unknown: Sequence[str] = ()
    decimal: str | None = None
    skip: str | None = None  # rows by number and columns by letter, such as "2,3,B"
    ragged: bool = False
    hidden: bool = False
    encoding: str | None = None

    @classmethod
    def of(cls, columns: Mapping[str, str] | None = None, **options: Any) -> "ReadOptions":
        return cls(**options) if columns is None else cls(**options, column=columns)

    def __post_init__(self) -> None:
        for name in ("column", "blank"):
            object.__setattr__(self, name, _pairs(name, getattr(self, name)))
        object.__setattr__(self, "unknown", _listed(self.unknown))
        for fault in self._faults():
            raise InvalidInput(fault)

    def _faults(self) -> Iterator[str]:
        if self.layout not in (None, *LAYOUTS):
            yield f"--layout must be one of {', '.join(LAYOUTS)}, not {self.layout!r}."
        for role in set(self.column.values()) - ROLES.keys():
            yield f"A role must be one of {', '.join(ROLES)}, not {role!r}."
        if len(self._naming_columns()) > 1:
            yield "Only one column can name the items."
        if self.scale is not None and not 0 < self.scale < math.inf:
            yield f"--scale must be a number above 0, not {self.scale!r}."
        if self.scale and self.numbers:
            yield "Numbers are either counts of yes (--scale) or amounts (--numbers)."
        if self.decimal not in (None, ".", ","):
            yield "--decimal must be a point or a comma."
        if not all(re.fullmatch(r"\d+|[A-Z]{1,4}", line) for line in self.skipped):
            yield "--skip takes rows by number and columns by letter, such as 2,3,B."
        if self.values is not None and self.layout != "long":
            yield "--values needs --layout long."
        if self.questions is not None and self.layout not in ("long", "columns"):
            yield "--questions needs --layout long or --layout columns."
        if self.layout == "columns" and (self._naming_columns() or self.header is False):
            yield "With --layout columns, the names are in the header."

    def _naming_columns(self) -> set[str]:
        named = {name for name, role in self.column.items() if role == "name"}
        return named if self.names is None else {self.names, *named}

    @property
    def name_column(self) -> str | None:
        return next(iter(self._naming_columns()), None)

    @property
    def skipped(self) -> list[str]:
        return str(self.skip or "").upper().replace(",", " ").split()

    def changed(self, changes: Mapping[str, Any]) -> "ReadOptions":
        """These options with more. Those that may be given several times add up."""
        more = {
            "column": {**self.column, **changes.get("column", {})},
            "unknown": [*self.unknown, *changes.get("unknown", ())],
            "skip": ",".join([*self.skipped, *changes.get("skip", ())]) or None,
        }
        return replace(self, **{**changes, **more})

    def flags(self) -> list[str]:
        words = ["--no-header"] if self.header is False else []
        for name, value in vars(self).items():
            flag = "--" + name.replace("_", "-")
            if isinstance(value, dict):
                value = [f"{column}={said}" for column, said in value.items()]
            if value is True:
                words.append(flag)
            elif value is not None and value is not False:
                for each in value if isinstance(value, list) else [value]:
                    words += [flag, each if isinstance(each, str) else f"{each:.15g}"]
        return words


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))


def _pairs(option: str, given: Mapping[str, str] | Sequence[str] | None) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    pairs = [text.rpartition("=") for text in _listed(given)]
    for text in (text for _, mark, text in pairs if not mark):
        raise InvalidInput(f"--{option} takes a heading, an equals sign and what to say of it, not {text!r}.")
    return {name.strip(): said.strip() for name, _, said in pairs}


Guess = tuple[str, dict[str, Any]]  # what a file may mean, in words, and the options that would say so
_CAUSES_SHOWN = 5


class Doubt(Exception):
    """A step cannot go on without guessing. The reader tries each guess, and reports those that work."""

    def __init__(self, cause: str, *guesses: Guess, **details: int) -> None:
        super().__init__(cause)
        self.guesses, self.details = guesses, details

    @classmethod
    def together(cls, doubts: Sequence["Doubt"], *first: Guess) -> "Doubt":
        """The doubts about several columns as one, so that a command settles them all."""
        guesses = []
        for rank in range(max(len(doubt.guesses) for doubt in doubts)):
            chosen = [doubt.guesses[min(rank, len(doubt.guesses) - 1)] for doubt in doubts]
            changes = {name: value for _, change in chosen for name, value in change.items()}
            roles = (change.get("column", {}) for _, change in chosen)
            changes["column"] = {name: role for each in roles for name, role in each.items()}
            words = list(dict.fromkeys(words for words, _ in chosen))
            guesses.append((", and ".join(words[:3]) + ", and so on" * (len(words) > 3), changes))
        causes = list(map(str, doubts[:_CAUSES_SHOWN]))
        if len(doubts) > _CAUSES_SHOWN:
            causes.append(f"There are {len(doubts) - _CAUSES_SHOWN:,} more such columns.")
        return cls("\n".join(causes), *first, *guesses, **doubts[0].details)


class Ambiguous(InvalidInput):
    """A file that needs an option. The message has a command for each thing that the file can mean."""

    def __init__(
        self,
        cause: str,
        source: Path = Path(),
        meanings: tuple[tuple[str, ReadOptions], ...] = (),
        target: Path | None = None,
        **details: int,
    ) -> None:
        self.cause, self.source, self.meanings = cause, source, meanings
        lines = [cause]
        for words, options in meanings:
            files = [_argument(path) for path in (source, target or _free_name(source))]
            command = shlex.join(["wilkins", "table", "convert", *files, *options.flags()])
            lines += [f"If {words}:", f"  {command}"]
        super().__init__("\n".join(lines), **details)

    def writing_to(self, target: Path) -> "Ambiguous":
        return Ambiguous(self.cause, self.source, self.meanings, target, **self.details)


def _argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _free_name(source: Path) -> Path:
    """Beside the source, so that its pictures are still found, and over no other file."""
    names = (f"{source.stem}{'' if copy == 1 else f'-{copy}'}.npz" for copy in count(1))
    return next(path for path in map(source.with_name, names) if not path.exists())
