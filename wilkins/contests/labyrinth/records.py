"""A CSV file whose columns are found by what they mean, since the organisers' headings are not known."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted
from wilkins_shared.tables.formats import TOP_ROWS, place, plain_spelling, read_number, read_rows

Value = TypeVar("Value")

_ID_ENDINGS = ("index", "idx", "id", "", "name", "code")
_MEANINGS = {
    "candidate": (
        "candidate",
        "cand",
        "target",
        "targetcandidate",
        "truecandidate",
        "hiddencandidate",
        "item",
    ),
    "family": ("family", "candidatefamily", "group", "class", "cluster"),
    "probe": ("probe", "question", "query"),
    "cost": ("cost", "probecost", "price"),
    "channel": ("channel", "probechannel", "band"),
    "receiver": ("receiver", "sensor", "device", "oracle", "receiverprofile", "profile"),
    "response": ("response", "reading", "colour", "color", "outcome", "answer", "observation", "label"),
    "responses": ("responses", "readings", "colours", "colors", "outcomes", "answers", "responsevector"),
    "split": ("split", "subset", "regime", "scenario"),
}
SPELLINGS = {role: [stem + end for end in _ID_ENDINGS for stem in stems] for role, stems in _MEANINGS.items()}
BARE_IDS = ["index", "idx", "id", "name"]


def bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", plain_spelling(heading))


def parse_mapping(pairs: Sequence[str]) -> dict[str, list[str]]:
    """The headings that the user gave for each role, from ROLE=HEADING."""
    mapping: dict[str, list[str]] = {}
    for pair in pairs:
        role, _, heading = pair.partition("=")
        if bare(role) not in SPELLINGS or not bare(heading):
            raise InvalidInput(
                f"--column takes ROLE=HEADING, not {pair!r}. The roles: {', '.join(SPELLINGS)}."
            )
        mapping.setdefault(bare(role), []).append(bare(heading))
    return mapping


class Records:
    def __init__(self, path: Path, mapping: Mapping[str, list[str]]) -> None:
        self.path, self._mapping = path, mapping
        rows = read_rows(path)
        if len(rows) < 2:
            raise InvalidInput(f"{path} needs a header and at least one row.")
        known = {name for names in (*SPELLINGS.values(), *mapping.values(), BARE_IDS) for name in names}
        start = max(range(len(rows[:TOP_ROWS])), key=lambda row: len(known & set(map(bare, rows[row][1]))))
        self.headings = rows[start][1]
        self.keys = [bare(heading) for heading in self.headings]
        self.rows = [row for row in rows[start + 1 :] if row[1] != self.headings and row[1][0][:1] != "#"]
        if not self.rows:
            raise InvalidInput(f"{path} has no rows below its header.")
        for number, cells in self.rows:
            if any(cells[len(self.headings) :]) or any(self.headings[len(cells) :]):
                raise InvalidInput(
                    f"{path}, row {number} has {counted(len(cells), 'cell')}, not {len(self.headings)}."
                )

    def columns(self, role: str, also: Sequence[str] = ()) -> list[int]:
        """Every column that could play `role`, likeliest first."""
        mapped = [name for name in self._mapping.get(role, []) if name in self.keys]
        others = {name for other, names in self._mapping.items() if other != role for name in names}
        names = [
            name for name in mapped or [*SPELLINGS[role], *also] if name in self.keys and name not in others
        ]
        for name in names:
            if self.keys.count(name) > 1:
                raise InvalidInput(
                    f"{self.path} has two columns headed {self.headings[self.keys.index(name)]!r}."
                )
        return [self.keys.index(name) for name in names]

    def column(self, role: str, also: Sequence[str] = ()) -> int:
        if found := self.columns(role, also):
            return found[0]
        shown = ", ".join(heading[:30] for heading in self.headings[:15])
        raise InvalidInput(
            f"{self.path} has no {role} column among: {shown}. Name it with --column {role}=HEADING."
        )

    def texts(self, column: int) -> list[str]:
        return [cells[column] for _, cells in self.rows]

    def values(self, column: int, read: Callable[[str], Value | None], expected: str) -> list[Value]:
        """A column's cells as `read` understands them; where it gives None, the error names the cell."""
        read, values = cache(read), []
        for number, cells in self.rows:
            if (value := read(cells[column])) is None:
                where = place(self.path, number, column, self.headings[column])
                raise InvalidInput(f"{where}: {cells[column][:80]!r} is not {expected}.")
            values.append(value)
        return values

    def labels(self, role: str, also: Sequence[str] = ()) -> list[str]:
        return self.values(self.column(role, also), lambda text: label_key(text) or None, f"a {role}")

    def number(self, text: str) -> float | None:
        digits = re.sub(r"(?<=\d)\.(?=e|$)", "", plain_spelling(text))
        if not re.search(r"\d", digits):
            return None
        return read_number(digits, "," if "," in digits and "." not in digits else ".")


def label_key(text: str) -> str:
    """Spreadsheets write the id 7 as 7.0 or 007, and people vary the case."""
    spelling = plain_spelling(text)
    whole = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", spelling)
    return whole[1] if whole else spelling
