"""A grid rearranged, as its shape says, into a row for each item. Every cell still knows its address."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import some
from wilkins_shared.tables.files.grid import Address, Grid, letters, place
from wilkins_shared.tables.names import name_key, one_line
from wilkins_shared.tables.reading.cells import Cell, parse, plain_spelling, unescape_name
from wilkins_shared.tables.reading.options import ROLES, Doubt, Guess
from wilkins_shared.tables.reading.reading import Reading, Shape
from wilkins_shared.tables.states import join_states
from wilkins_shared.tables.table import check_size

HEADER = -1  # the row of the headings
_UNKNOWN = parse("?")


@dataclass(frozen=True, eq=False)
class Frame:
    grid: Grid
    headings: list[str]
    texts: list[str]
    codes: NDArray[np.integer]  # [row, column]: places in `texts`
    locate: Callable[[int, int], Address]  # where the file has a row and column of these
    is_turned: bool = False
    described: dict[str, tuple["Frame", int]] = field(default_factory=dict)  # where rows such as "help" are
    blanks: dict[int, str] = field(default_factory=dict)
    unknown: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.codes)

    def row(self, row: int) -> list[str]:
        return [self.texts[code] for code in self.codes[row].tolist()]

    @cached_property
    def columns(self) -> dict[int, "Column"]:
        """Those with a heading or a cell."""
        filled = set(np.flatnonzero(self.codes.any(axis=0)).tolist())
        return {at: Column(self, at) for at, heading in enumerate(self.headings) if heading or at in filled}

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The columns that have each heading, in plain spelling."""
        places = defaultdict(list)
        for at, column in self.columns.items():
            places[plain_spelling(column.heading)].append(at)
        return dict(places)

    def column_named(self, text: str) -> "Column":
        """The column with this heading, or else the one that "column 3" or "3" counts to."""
        wanted = plain_spelling(text)
        found, number = self.places.get(wanted, []), wanted.removeprefix("column ")
        if len(found) != 1 and number.isdecimal() and len(number) < 9 and int(number) - 1 in self.columns:
            found = [int(number) - 1]
        if len(found) == 1:
            return self.columns[found[0]]
        shown = some([repr(column.name[:30]) for column in self.columns.values()], 15)
        raise InvalidInput(
            f"{self.grid.path} has no {'single ' * bool(found)}column {text!r} among: {shown}."
        )

    def line(self, row: int) -> str:
        """What `--skip` calls the file's row or column that this row was."""
        number, column = self.locate(row, 0)
        return letters(column) if self.is_turned else str(number)

    def skipping(self, rows: Sequence[int]) -> Guess:
        lines, noun = list(map(self.line, rows)), "column" if self.is_turned else "row"
        return f"{noun} {some(lines, 1)} is to be left out", {"skip": lines}

    def doubt(self, row: int, column: int, cause: str, *guesses: Guess) -> Doubt:
        number, at = self.locate(row, column)
        where = place(self.grid.path, number, at, "" if row == HEADER else self.headings[column])
        return Doubt(f"{where}: {cause}", *guesses, row=number, column=at + 1)

    def of_items(self, reading: Reading) -> "Frame":
        """Only the items' rows, with what the reading says of the others."""
        rows = reading.items
        return replace(
            self,
            codes=self.codes if len(rows) == len(self) else self.codes[rows],
            locate=lambda row, column: self.locate(row if row == HEADER else rows[row], column),
            described={role: (self, row) for role, row in reading.described.items()},
            blanks=dict(reading.blanks),
            unknown=reading.unknown,
        )


class Column:
    """Works on a column's different cells, of which a long column has few."""

    def __init__(self, frame: Frame, index: int) -> None:
        self.frame, self.index = frame, index
        self.heading = unescape_name(frame.headings[index])
        self.codes = frame.codes[:, index]

    @property
    def name(self) -> str:
        """What an option calls it."""
        heading = " ".join(self.heading.split())
        is_own = heading.isprintable() and len(self.frame.places[plain_spelling(heading)]) == 1
        return heading if heading and is_own else f"column {self.index + 1}"

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.integer], NDArray[np.intp]]:
        return np.unique(self.codes.astype(np.int32), return_counts=True)

    @cached_property
    def cells(self) -> list[Cell]:
        frame = self.frame
        texts = (frame.texts[code] or frame.blanks.get(self.index, "") for code in self._distinct[0].tolist())
        return [_UNKNOWN if cell.spelling in frame.unknown else cell for cell in map(parse, texts)]

    @cached_property
    def filled(self) -> Counter[Cell]:
        """The cells that say something, and how many rows have each."""
        counts = Counter[Cell]()
        for cell, count in zip(self.cells, self._distinct[1].tolist(), strict=True):
            if cell.kind not in ("gap", "error"):
                counts[cell] += count
        return counts

    @cached_property
    def kinds(self) -> Counter[str]:
        """How many rows have each kind of cell."""
        kinds = Counter[str]()
        for cell, count in self.filled.items():
            kinds[cell.kind] += count
        return kinds

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark under which more of its cells are numbers, if there is one."""
        lead = sum(bool(cell.amounts[0]) - bool(cell.amounts[1]) for cell in self.filled)
        return None if not lead else "." if lead > 0 else ","

    @cached_property
    def strays(self) -> list[Cell]:
        """The cells that are no answers."""
        return [cell for cell in self.filled if cell.chance(self.decimal or ".") is None]

    def count(self, test: Callable[[Cell], object]) -> int:
        return sum(count for cell, count in self.filled.items() if test(cell))

    def mostly(self, test: Callable[[Cell], object]) -> bool:
        return 2 * self.count(test) > self.filled.total()

    @property
    def is_worded(self) -> bool:
        return 2 * self.kinds["word"] > self.kinds.total()

    @property
    def is_varied(self) -> bool:
        """Whether its cells differ as names do, of which a few may be repeated."""
        return len(self.filled) >= max(2, 0.8 * self.filled.total())

    def spread(self, values: ArrayLike, dtype: type = np.float64) -> NDArray[Any]:
        """A value for each row, from one for each of `cells`."""
        return np.array(values, dtype)[np.searchsorted(self._distinct[0], self.codes)]

    def texts(self) -> list[str]:
        return [self.frame.texts[code] for code in self.codes.tolist()]

    def targets(self) -> list[str]:
        """What each cell points to in a workbook, or else its text."""
        links, locate, texts = self.frame.grid.marks.links, self.frame.locate, self.texts()
        return (
            [links.get(locate(row, self.index), text) for row, text in enumerate(texts)] if links else texts
        )

    def says(self, role: str) -> str:
        """Its cell in a row such as "help"."""
        if role not in self.frame.described:
            return ""
        whole, row = self.frame.described[role]
        return unescape_name(whole.texts[whole.codes[row, self.index]])

    def doubt_in(self, role: str, cause: str) -> Doubt:
        whole, row = self.frame.described[role]
        return whole.doubt(row, self.index, f"{self.says(role)[:80]!r} {cause}", whole.skipping([row]))

    def rows_of(self, cells: Sequence[Cell]) -> list[int]:
        wanted = set(cells)
        return np.flatnonzero(self.spread([cell in wanted for cell in self.cells], bool)).tolist()

    def as_(self, *roles: str) -> list[Guess]:
        return [(f"{self.name!r} {ROLES[role]}", {"column": {self.name: role}}) for role in roles]

    def doubt(self, cell: Cell, cause: str, *guesses: Guess) -> Doubt:
        return self.frame.doubt(self.rows_of([cell])[0], self.index, f"{cell.text[:80]!r} {cause}", *guesses)


def arrange(grid: Grid, shape: Shape) -> Frame:
    rows, numbers = shape.rows, grid.numbers
    is_unbroken = rows[-1] - rows[0] == len(rows) - 1  # then a large sheet need not be copied
    codes = grid.codes[rows[0] : rows[-1] + 1] if is_unbroken else grid.codes[rows]
    if len(shape.columns) < codes.shape[1]:
        codes = codes * np.isin(range(codes.shape[1]), shape.columns)
    frame = Frame(
        grid,
        list(shape.headings),
        grid.texts,
        codes,
        lambda row, column: (shape.header if row == HEADER else numbers[rows[row]], column),
    )
    if shape.layout == "columns":
        return _turned(frame, *shape.keys)
    return _pivoted(frame, shape.merge_rows, *shape.keys) if shape.layout == "long" else frame


def _turned(frame: Frame, questions: int) -> Frame:
    """Columns before that of the questions group them, and may name each group only once."""
    groups = [
        filled_on(column.texts())
        for at, column in frame.columns.items()
        if at < questions and column.is_worded
    ]
    asked = zip(*groups, Column(frame, questions).texts(), strict=True)
    items = [
        at
        for at, column in frame.columns.items()
        if at > questions or (at < questions and not column.is_worded)
    ]
    names = [len(frame.texts) + row if frame.headings[column] else 0 for row, column in enumerate(items)]
    return Frame(
        frame.grid,
        [frame.headings[questions], *(": ".join(filter(None, texts)) for texts in asked)],
        frame.texts + [frame.headings[column] for column in items],
        np.column_stack([np.array(names, np.int32), frame.codes[:, items].T]),
        lambda row, column: frame.locate(column - 1, questions if row == HEADER else items[row]),
        is_turned=True,
    )


def filled_on(texts: list[str]) -> list[str]:
    """Each blank repeats the text before it."""
    last = ""
    return [last := text or last for text in texts]


def _pivoted(frame: Frame, merge_rows: bool, names: int, questions: int, values: int | None = None) -> Frame:
    """Each row was one cell. A pair that is not listed is left blank."""
    named = filled_on(Column(frame, names).texts())
    asked = [one_line(text) for text in Column(frame, questions).texts()]
    said = ["1" * bool(text) for text in asked] if values is None else Column(frame, values).texts()
    if odd := [row for row, name in enumerate(named) if not name or (said[row] and not asked[row])]:
        column, lacking = (questions, "question") if named[odd[0]] else (names, "name")
        raise frame.doubt(odd[0], column, f"the row has no {lacking}.", frame.skipping(odd))
    pairs = defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))  # rows, by item and question
    firsts: dict[str, int] = {}  # each question's first row
    for row, (name, question) in enumerate(zip(named, map(name_key, asked), strict=True)):
        pairs[name_key(name)][question].append(row)
        firsts.setdefault(question, row)
    firsts.pop("", None)
    places, value = (
        {question: at for at, question in enumerate(firsts, 1)},
        questions if values is None else values,
    )
    sources: list[dict[int, tuple[int, str]]] = []  # by column: each cell's row in `frame`, and its text
    for rows in pairs.values():
        first = min(map(min, rows.values()))
        cells = {places[key]: _pair(frame, rows[key], said, merge_rows, value) for key in rows if key}
        for turn in range(max(map(len, cells.values()), default=1)):
            later = {at: found[turn] if turn < len(found) else (first, "?") for at, found in cells.items()}
            sources.append({0: (first, named[first])} | later)
    check_size(len(sources), len(firsts))
    texts, codes = {"": 0}, np.zeros((len(sources), len(firsts) + 1), np.int32)
    for row, source in enumerate(sources):
        codes[row, list(source)] = [texts.setdefault(text, len(texts)) for _, text in source.values()]
    headers = [HEADER, *firsts.values()]

    def locate(row: int, column: int) -> Address:
        if row == HEADER or column not in sources[row]:
            return frame.locate(headers[column], questions)
        return frame.locate(sources[row][column][0], value if column else names)

    headings = [frame.headings[names], *(asked[row] for row in firsts.values())]
    return Frame(frame.grid, headings, list(texts), codes, locate)


def _pair(frame: Frame, rows: list[int], said: list[str], merge: bool, column: int) -> list[tuple[int, str]]:
    """What is said of one item and question: one cell, or for cases, a cell for each row."""
    distinct = {cell.spelling: cell for cell in (parse(said[row]) for row in rows) if cell.kind != "gap"}
    if len(distinct) > 1 and merge:
        return [(row, said[row] or "?") for row in rows]
    if len(distinct) > 1 and any(cell.is_value for cell in distinct.values()):
        cause = f"row {frame.line(rows[0])} is about the same item and question."
        cases: Guess = "each cell is the share of its rows that say yes", {"merge_rows": True}
        raise frame.doubt(rows[-1], column, cause, cases)
    texts = [cell.text for cell in distinct.values()] or [said[rows[0]] or "?"]
    return [(rows[0], texts[0] if len(texts) == 1 else join_states(texts))]
