"""Reads each column's cells as its role says. It is the part of `apply` that meets a cell."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.phrases import some
from wilkins_shared.tables.account import Account, Aside, ColumnLine
from wilkins_shared.tables.addresses import picture_path
from wilkins_shared.tables.asking import ONE_OF_SEVERAL, Asked, Floats, ask_choice, ask_measure
from wilkins_shared.tables.files.grid import UNSAVED, letters
from wilkins_shared.tables.names import name_key, one_line
from wilkins_shared.tables.reading import cells as grammar
from wilkins_shared.tables.reading.cells import Cell, is_gap, parse, plain_spelling, unescape_name
from wilkins_shared.tables.reading.frame import Column, Frame
from wilkins_shared.tables.reading.options import NOTE_ROLES, Guess
from wilkins_shared.tables.reading.reading import MAX_STATES, ColumnReading, Reading
from wilkins_shared.tables.states import parse_labels, split_states
from wilkins_shared.tables.table import YES, Table
from wilkins_shared.tables.traits import NO_NUMBER, NOT_APPLICABLE, Choice, Measure

Value = TypeVar("Value")
Read = Callable[[Cell], Value | None]  # None for a cell that does not fit

_AN_ANSWER = "an answer. Write yes or no, 1 or 0, a probability from 0 to 1, or nothing"
_NO_RANGE = math.nan, math.nan
_NUMBER_WORDS = {"none": (0.0, 0.0), NOT_APPLICABLE: NO_NUMBER, "any": _NO_RANGE}
_NUMBER_WORDS |= dict.fromkeys(grammar.VAGUE_WORDS, _NO_RANGE)
_MONTHS = {str(number): (str(number), name) for number, name in enumerate(grammar.MONTHS, 1)}
_ROWS_USED = {  # the rows that can say something of a question, besides its wording, help and cost
    "choice": ("labels", "after", "unless", "pictures"),
    "months": ("after", "unless"),
    "number": ("unit", "after", "unless"),
    "yes/no": ("part of", "pictures"),
    "counts": (),
}


@dataclass
class Columns:
    frame: Frame
    reading: Reading
    items: list[str]  # for each row
    account: Account
    state_pictures: dict[str, str] = field(default_factory=dict)
    unfit_rows: list[int] = field(default_factory=list)  # of every word that was refused

    def having(self, role: str) -> list[Column]:
        return [self.frame.columns[at] for at, each in self.reading.columns.items() if each.role == role]

    def asking(self) -> Iterator[tuple[Column, Callable[[], Iterator[Asked]]]]:
        """What each column asks, to be worked out in turn, since a large table's would not fit in memory."""
        characters = defaultdict(list)
        for column in self.having("score"):
            characters[column.heading.rpartition(":")[0].strip()].append(column)
        firsts = {states[0]: partial(_scored, name, states) for name, states in characters.items()}
        for at, reading in self.reading.columns.items():
            column = self.frame.columns[at]
            if reading.role in _ROWS_USED or column in firsts:
                yield column, firsts.get(column) or partial(self._question, column, reading)
            elif reading.role not in ("score", "signs"):
                self._set_aside(column, reading.role, reading.why)
        for column in self.having("signs")[:1]:
            yield column, self._signs

    def by_cell(self, column: Column, read: Read[Value], unknown: Value, expected: str) -> list[Value]:
        """A value for each of the column's different cells."""
        values = [None if cell.kind == "error" else read(cell) for cell in column.cells]
        if unfit := [cell for cell, value in zip(column.cells, values, strict=True) if value is None]:
            reading, rows = self.reading.columns[column.index], column.rows_of(unfit)
            first = parse(self.frame.texts[column.codes[rows[0]]])
            cause = _cause(first, expected, reading)
            if not reading.is_stated or (column.filled and column.filled.keys() <= set(unfit)):
                self.unfit_rows += rows if first.kind == "word" else []
                guesses = self._remedies(column, reading, unfit)
                raise self.frame.doubt(rows[0], column.index, f"{first.text[:80]!r} {cause}.", *guesses)
            self.leave(column, rows, cause.partition(". ")[0])
        return [unknown if value is None else value for value in values]

    def by_row(self, column: Column, read: Read[Value], unknown: Value, expected: str) -> list[Value]:
        values = self.by_cell(column, read, unknown, expected)
        return [values[at] for at in column.spread(range(len(values)), int).tolist()]

    def texts(self, column: Column) -> list[str]:
        is_exact = bool(column.says("type"))  # then even "unknown" is a text
        return self.by_row(
            column, lambda cell: unescape_name(cell.text) * (is_exact or cell.kind != "gap"), "", ""
        )

    def leave(self, column: Column, rows: Sequence[int], cause: str) -> None:
        addresses = (self.frame.locate(row, column.index) for row in rows)
        places = f"{some([f'{letters(at)}{number}' for number, at in addresses], 3)} in {column.name[:40]!r}"
        self.account.left_out[places] = why = f"{self.frame.texts[column.codes[rows[0]]][:80]!r} {cause}"
        self.account.warn(f"left out {places}: {why}.")

    def _remedies(self, column: Column, reading: ColumnReading, unfit: list[Cell]) -> list[Guess]:
        kinds, roles = {cell.kind for cell in unfit}, list[str]()
        if "number" in kinds and reading.role in ("counts", "yes/no", "prior") and not column.is_worded:
            roles.append("number")
        if "error" not in kinds and reading.role in ("yes/no", "number", "months"):
            roles.append("choice")
        guesses = column.as_(*roles, "ignore")
        if reading.role == "counts":
            counts = (cell.amount(reading.decimal) for each in self.having("counts") for cell in each.filled)
            top = max(count.high for count in counts if count)
            return [(f"they are out of {top:g}", {"scale": top}), *guesses]
        if reading.role in ("record", "told"):
            return guesses
        words, changes = column.as_(reading.role)[0]
        lost = some([repr(cell.text[:20]) for cell in unfit], 3)
        rest = (
            "in metric units that may differ" if reading.unit and kinds == {"number"} else f"but for {lost}"
        )
        return [(f"{words}, {rest}", changes), *guesses]

    def _set_aside(self, column: Column, role: str, why: str) -> None:
        if role == "ignore":
            self.account.unasked.append(ColumnLine(column.name, role, why))
            self.account.left_out[repr(column.name[:40])] = why
            if why in ("free text", "notes", "dates"):
                option = f"--column {column.name + '=description'!r}"
                self.account.warn(
                    f"left out {column.name!r}, as {why}. {option} would show it with each item."
                )
        else:
            sample = some([one_line(cell.text)[:40] for cell in column.filled], 1)
            self.account.unasked.append(
                ColumnLine(column.name, role, sample, len(self.items) - column.kinds.total())
            )
            self._leave_rows(column, ["type"])
        if role in (*NOTE_ROLES, "ignore"):
            texts = list(map(unescape_name, column.texts())) if role == "ignore" else self.texts(column)
            versions = [(texts, role)]
            if (targets := column.targets()) != column.texts():
                versions = (
                    [(texts, "ignore"), (targets, role)]
                    if role == "link"
                    else [*versions, (targets, "ignore")]
                )
            says = {row: column.says(row) for row in self.frame.described if role == "ignore"}
            for cells, kind in versions:
                by_item = dict(zip(self.items, cells, strict=True))
                self.account.extras.columns.append(Aside(column.heading, by_item, says | {"type": kind}))

    def _leave_rows(self, column: Column, used: Sequence[str]) -> None:
        """Name the column's cells in the describing rows that can say nothing of it."""
        for row in (row for row in self.frame.described if row not in used and column.says(row)):
            self.account.left_out[f"the {row} of {column.name[:40]!r}"] = "such a column has none"
            self.account.extras.rows.append(f"{row} of {column.heading}: {column.says(row)}")

    def _question(self, column: Column, reading: ColumnReading) -> Iterator[Asked]:
        heading, twins = column.heading or column.name, self.frame.places[plain_spelling(column.heading)]
        if reading.is_stated and column.heading and twins[0] != column.index:
            heading += f" ({twins.index(column.index) + 1})"
        text = reading.wording or heading
        if reading.role in ("yes/no", "counts"):
            if column.says("after"):
                raise column.doubt_in("after", "cannot come first: only a choice or a number can wait.")
            if column.says("part of") and name_key(column.says("part of")) not in self._parts:
                raise column.doubt_in("part of", "must be a choice or a number.")
            asked: Asked | None = Asked(heading, [text], self._chances(column, reading)[None])
        elif parts := tuple(self._parts.get(name_key(text), ())):
            asked = Asked(heading, (), np.empty(0), self._spelt_out(column, reading, parts))
        elif reading.role == "number":
            low, high = self._ranges(column, reading)
            ask = partial(ask_measure, heading, low, high, unit=reading.unit, wording=reading.wording)
            asked = None if np.isnan(low).all() else ask()
        else:
            asked = self._choice(column, reading, heading)
        if asked is None:
            return self._set_aside(column, "ignore", "blank")
        self._leave_rows(column, ["type", "question", "help", "cost", *_ROWS_USED[reading.role]])
        self.state_pictures |= _pictures(column, asked)
        after, unless = column.says("after") or None, tuple(split_states(column.says("unless")))
        trait = asked.trait and replace(asked.trait, after=after, unless=unless if after else ())
        yield replace(asked, trait=trait, help=column.says("help"), cost=_cost(column))

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        """By the text of each choice and number, its yes/no questions that have their own columns."""
        texts = {
            at: each.wording or self.frame.columns[at].heading for at, each in self.reading.columns.items()
        }
        parts = {
            name_key(texts[each.index]): list[str]() for each in self.having("choice") + self.having("number")
        }
        for column in filter(lambda column: column.says("part of"), self.having("yes/no")):
            parts.get(name_key(column.says("part of")), []).append(texts[column.index])
        return parts

    def _spelt_out(self, column: Column, reading: ColumnReading, parts: tuple[str, ...]) -> Choice | Measure:
        heading, text = column.heading, reading.wording or column.heading
        if reading.role == "number":
            low, high = self._ranges(column, reading)
            return Measure(heading=heading, text=text, questions=parts, low=low, high=high, unit=reading.unit)
        self.by_cell(
            column, lambda cell: cell.kind == "gap" or None, True, "read: this choice is in its parts"
        )
        if len(pairs := parse_labels(column.says("labels"))) != len(parts):
            raise column.doubt_in("part of", "must give each of this choice's labels a yes/no column.")
        states, options = zip(*pairs, strict=True)
        return Choice(heading=heading, text=text, questions=parts, states=states, options=options)

    def _chances(self, column: Column, reading: ColumnReading) -> Floats:
        def read(cell: Cell) -> float | None:
            count = cell.amount(reading.decimal) if reading.role == "counts" else None
            if count is None or count.low == -1:
                return reading.answers.get(cell.spelling, cell.chance(reading.decimal))
            return count.low / reading.scale if 0 <= count.low <= reading.scale else None

        expected = f"a count from 0 to {reading.scale:g}" if reading.role == "counts" else _AN_ANSWER
        chances = column.spread(self.by_cell(column, read, math.nan, expected))
        if "-1" not in reading.answers and any(cell.text == "-1" for cell in column.cells):
            self.account.warn(
                "-1 is read as unknown, and 0 as no. --unknown 0 reads them the other way round."
            )
        if column.index not in self.reading.blanks:
            chances[self.reading.unstudied] = np.nan
        return chances

    def _ranges(self, column: Column, reading: ColumnReading) -> Floats:
        """[low or high, item]"""

        def read(cell: Cell) -> tuple[float, float] | None:
            if (found := cell.amount(reading.decimal)) is None:
                return _NO_RANGE if cell.kind == "gap" else _NUMBER_WORDS.get(cell.spelling)
            found = grammar.in_unit(found, reading.unit, may_convert=reading.is_stated)
            return found and (found.low, found.high)

        return column.spread(self.by_cell(column, read, _NO_RANGE, "a number")).T.copy()

    def _choice(self, column: Column, reading: ColumnReading, heading: str) -> Asked | None:
        kept = _MONTHS if reading.role == "months" else reading.states

        def read(cell: Cell) -> list[str] | None:
            if cell.kind == "gap" and cell.spelling not in kept:
                return []
            if reading.role == "months":
                return list(map(str, grammar.months(cell))) or None
            keys = map(plain_spelling, split_states(cell.text, reading.separators))
            return [key for key in keys if key in kept or not is_gap(key)]

        cells = self.by_cell(column, read, list[str](), "a month, or a range of months")
        if not (places := {state: at for at, state in enumerate(dict.fromkeys(kept.values()))}):
            return None
        shown = np.zeros((len(cells), len(places)), bool)
        for at, keys in enumerate(cells):
            shown[at, [places[kept[key]] for key in keys if key in kept]] = True
        if rare := [
            cell for cell, keys in zip(column.cells, cells, strict=True) if set(keys).difference(kept)
        ]:
            self.leave(column, rows := column.rows_of(rare), f"has a state beyond the {MAX_STATES} commonest")
            texts = column.texts()
            self.account.extras.cells[heading] = {self.items[row]: texts[row] for row in rows}
        states, options = zip(*places, strict=True)
        shown, known = column.spread(shown, bool).T, column.spread(list(map(bool, cells)), bool)
        return ask_choice(heading, states, shown, known, options=options, wording=reading.wording)

    def _listed(self, role: str) -> dict[str, tuple[str, list[int]]]:
        """Each sign in the columns of this role, by its key: its spelling, and the rows that show it."""

        def read(reading: ColumnReading, cell: Cell) -> list[str]:
            signs = map(parse, split_states(cell.text, reading.separators) if cell.kind != "gap" else ())
            return [sign.text for sign in signs if sign.kind != "gap" and sign.spelling not in ("none", "0")]

        found: dict[str, tuple[str, list[int]]] = {}
        cells = (
            self.by_row(each, partial(read, self.reading.columns[each.index]), list[str](), "")
            for each in self.having(role)
        )
        for row, lists in enumerate(zip(*cells, strict=True)):
            for sign in (sign for signs in lists for sign in signs):
                found.setdefault(name_key(sign), (sign, []))[1].append(row)
        return found

    def _signs(self) -> Iterator[Asked]:
        signs = self._listed("signs")
        for key, (sign, rows) in self._listed("told").items():
            if plain_spelling(sign) not in self.frame.places:
                signs.setdefault(key, (sign, []))[1].extend(rows)
        for sign, rows in signs.values():
            chances = np.zeros((1, len(self.items)))
            chances[0, rows], chances[0, self.reading.unstudied] = YES, np.nan
            yield Asked(sign, [sign], chances)

    def told(self, table: Table) -> NDArray[np.bool_]:
        """[row, question]: what was volunteered, which is named as a sign or by its column's heading."""
        asked = {name_key(text): [text] for text in table.questions}
        asked |= {name_key(trait.heading): list(trait.questions) for trait in table.traits}
        for column in filter(lambda column: column.says("question"), self.having("yes/no")):
            asked[name_key(column.heading)] = [column.says("question")]
        told = np.zeros(table.shape, bool)
        for key, (sign, rows) in self._listed("told").items():
            if key not in asked:
                self.leave(self.having("told")[0], rows, f"names {sign!r}, which is not asked")
            told[np.ix_(rows, list(map(table.question_pool.index, asked.get(key, ()))))] = True
        return told

    def priors(self) -> Floats | None:
        """An item whose prior is left out is as rare as the rarest."""
        if not (columns := self.having("prior")):
            return None
        column, *others = sorted(columns, key=lambda each: not self.reading.columns[each.index].is_stated)
        self.account.left_out |= {repr(each.name): "a second prior" for each in others}
        decimal = self.reading.columns[column.index].decimal

        def read(cell: Cell) -> float | None:
            return found.low if (found := cell.amount(decimal)) and 0 < found.low == found.high else None

        priors = column.spread(self.by_cell(column, read, math.nan, "a prior, which is a number above 0"))
        return None if np.isnan(priors).all() else np.where(np.isnan(priors), np.nanmin(priors), priors)


def _cause(cell: Cell, expected: str, reading: ColumnReading) -> str:
    if cell.kind == "error":
        return "is a formula whose value was not saved" if cell.text.startswith(UNSAVED) else "is an error"
    if cell.kind == "date":
        return "is a date, which a spreadsheet may have made of a range"
    if reading.role == "number" and cell.amount(reading.decimal):
        return f"is not in {reading.unit!r}, as other cells are. Use one unit a column"
    return f"is not {expected}"


def _scored(character: str, states: list[Column]) -> Iterator[Asked]:
    """In Lucid, 0 is absent, 1 common, 3 uncertain and 6 not scored. The others are rare or mistaken."""
    scores = np.array(
        [each.spread([cell.text if cell.is_value else 0 for cell in each.cells]) for each in states]
    )
    shown, common = (scores > 0) & (scores < 6), scores == 1
    names = [column.heading.rpartition(":")[2].strip() for column in states]
    asked = ask_choice(character, names, shown, shown.any(axis=0) & ~(scores == 3).all(axis=0))
    is_rare = shown & ~common & common.any(axis=0)
    yield replace(asked, chances=np.where(is_rare, 1 - ONE_OF_SEVERAL, asked.chances))


def _pictures(column: Column, asked: Asked) -> dict[str, str]:
    """By the yes/no question of the state that each shows."""
    if not (text := column.says("pictures")) or isinstance(trait := asked.trait, Measure):
        return {}
    states = map(plain_spelling, (*trait.options, *trait.states)) if trait else [""]
    questions = dict(zip(states, 2 * (trait.questions if trait else list(asked.questions)), strict=False))
    pairs = parse_labels(text) if trait else [("", text)]
    found = {questions.get(plain_spelling(state), ""): picture_path(path) or "" for state, path in pairs}
    if not all([*found, *found.values()]):
        raise column.doubt_in(
            "pictures", "must give states pictures in the table's folder, as: oval=oval.png"
        )
    return found


def _cost(column: Column) -> float | None:
    if "cost" not in column.frame.described:
        return None
    cost = parse((column.says("cost") or "1").replace(",", ".")).amount(".")
    if cost is None or not 0 < cost.low == cost.high:
        raise column.doubt_in("cost", "is not a cost, which is a number above 0.")
    return cost.low
