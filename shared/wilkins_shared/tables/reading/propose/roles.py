"""What each column is. A cell that does not fit never changes that: `apply` refuses the cell."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import TypeVar

import numpy as np

from wilkins_shared.tables.addresses import looks_like_picture, web_link
from wilkins_shared.tables.asking import FEW_VALUES, is_yes_no_question
from wilkins_shared.tables.reading.cells import (
    DASHES,
    PRIOR_HEADINGS,
    VAGUE_WORDS,
    Cell,
    months,
    plain_spelling,
)
from wilkins_shared.tables.reading.frame import HEADER, Column
from wilkins_shared.tables.reading.options import TYPES, Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.propose import headings, marks
from wilkins_shared.tables.reading.propose.layout import beside, holds_lists, sign_columns
from wilkins_shared.tables.reading.propose.rows import are_codes
from wilkins_shared.tables.reading.propose.shape import counts_up
from wilkins_shared.tables.reading.reading import ColumnReading
from wilkins_shared.tables.record import is_record
from wilkins_shared.tables.states import SURE_MARKS

Result = TypeVar("Result")

_FEW_COLUMNS = 30  # among more, "light weight" is likelier to be one of many graded features
_LIKE_COLUMNS = 5  # so many with one range of whole numbers are no accident
_SEVERAL_ROWS = 8  # among fewer, it is no wonder if every state differs, or if only one count passes 1


@dataclass
class Roles:
    names: Column
    options: ReadOptions
    stated: Mapping[int, str]
    wording: Mapping[int, str]

    def read(self) -> dict[int, ColumnReading]:
        columns = beside(self.names)
        found = _each(columns, self._by_heading)
        copies = _copies([column for column in columns if column.index not in self.stated])
        found |= dict.fromkeys(copies, ColumnReading("ignore", "a copy"))
        self._open = [column for column in columns if found[column] is None]
        if not self.options.scale and not self.options.numbers:
            _doubt_counts(self._open)
        readings = _each(columns, lambda each: self._marked(each, found[each] or self._by_cells(each)))
        return marks.with_noes(readings, self.options.layout == "long")

    def _by_heading(self, column: Column) -> ColumnReading | None:
        """The role that the options, the sheet's own rows or the heading give away."""
        heading, declared = map(plain_spelling, (column.frame.headings[column.index], column.says("type")))
        if column.index in self.stated:
            return ColumnReading(self.stated[column.index], "as told", is_stated=True)
        if is_record(heading, (cell.text for cell in column.filled), declared == "ignore"):
            return ColumnReading("record")
        if declared and declared not in TYPES:
            raise column.doubt_in("type", f"is not one of: {', '.join(TYPES)}.")
        if declared or column.says("labels"):
            return ColumnReading(declared or "choice", "as told")
        if heading in PRIOR_HEADINGS or (heading == "told" and self.options.merge_rows):
            return ColumnReading(heading.removesuffix("s"))
        if self._is_serial(column):
            return ColumnReading("ignore", "an identifier")
        if role := _address_role(column) or self._grouped.get(column):
            return ColumnReading(role)
        if not column.heading and column.filled:
            role = "yes/no" if not column.strays else "choice" if column.is_worded else "number"
            raise column.frame.doubt(HEADER, column.index, "it has no heading.", *column.as_("ignore", role))
        return None if column.heading else ColumnReading("ignore", "blank")

    def _is_serial(self, column: Column) -> bool:
        if not column.is_varied or not column.mostly(lambda cell: re.search(r"\d", cell.text)):
            return False
        if column.index < self.names.index and (not column.heading or counts_up(column.texts())):
            return True
        is_headed = headings.names_serials(column.heading, leads=column.index < self.names.index)
        return is_headed and bool(column.strays) and bool(column.heading or self.options.layout != "lists")

    @cached_property
    def _grouped(self) -> dict[Column, str]:
        """The columns that ask something only together: lists of signs, and Lucid's scores for states."""
        others = [column for column in beside(self.names) if not headings.names_notes(column.heading)]
        if "signs" in self.stated.values():
            return {}
        if self.options.layout == "lists":
            return dict.fromkeys(sign_columns(self.names) or others, "signs")
        if self.options.layout is None and self.options.merge_rows:
            named = [column for column in others if headings.names_signs(column.heading)]
            listing = [each for each in named if each.count(lambda cell: re.search("[;|,]", cell.text))]
            return dict.fromkeys([*listing, *filter(holds_lists, others)], "signs")
        if self.options.layout != "columns":
            return {}
        digits = [column for column in others if all(cell.text in set("0123456") for cell in column.filled)]
        sizes = Counter(column.heading.rpartition(":")[0] for column in digits if ":" in column.heading)
        scored = [column for column in digits if sizes[column.heading.rpartition(":")[0]] > 1]
        is_plain = Counter(cell.text in "01" for column in scored for cell in column.filled.elements())
        return dict.fromkeys(scored if is_plain[True] > is_plain[False] > 0 else (), "score")

    @cached_property
    def _has_plus_and_minus(self) -> bool:
        spellings = {cell.spelling for column in self._open for cell in column.cells if len(cell.text) == 1}
        return "+" in spellings and bool(spellings & DASHES)

    @cached_property
    def _lone_spellings(self) -> Counter[str]:
        return Counter(cell.spelling for each in self._open if len(each.filled) == 1 for cell in each.filled)

    def _is_tick(self, cell: Cell) -> bool:
        """Whether the one thing that a column says is a symbol, or is all that most columns say."""
        is_shared = 2 * self._lone_spellings[cell.spelling] > max(2, len(self._open))
        return cell.kind == "word" and (is_shared or not re.search(r"\w", cell.text))

    def _by_cells(self, column: Column) -> ColumnReading:
        total, numbers = column.kinds.total(), column.kinds["number"]
        if self.options.scale and _are_plain_numbers(column):
            return ColumnReading("counts", scale=self.options.scale)
        if not column.strays:
            return ColumnReading(self._among_answers(column))
        if len(column.filled) == 1 and total < len(column.codes) and self._is_tick(tick := column.strays[0]):
            return ColumnReading("yes/no", answers={tick.spelling: 1.0, "": 0.0})
        if self._has_plus_and_minus and all(cell.spelling in ("v", "d") for cell in column.strays):
            return ColumnReading("yes/no", answers={"v": 0.5, "d": 0.5})  # variable, and differs by strain
        if column.kinds["date"] == total or (headings.names_notes(column.heading) and numbers < total):
            return ColumnReading("ignore", "dates" if column.kinds["date"] == total else "notes")
        ranges = (
            cell for cell in column.strays if cell.kind == "word" and re.search("[-–—]| to ", cell.text)
        )
        if column.mostly(months) and (season := next(filter(months, ranges), None)):
            if not numbers:
                return ColumnReading("months")
            if column.count(months) == total:
                cause = "is no range, unless it runs over the new year."
                raise column.doubt(season, cause, *column.as_("months", "number"))
        if _are_answers(column) and not (self.options.numbers and numbers == total):
            return ColumnReading("yes/no")
        # Dates among numbers are ranges that a spreadsheet has spoilt.
        if numbers and (column.kinds["date"] or column.mostly(lambda cell: re.search(r"\d", cell.text))):
            return self._among_numbers(column)
        return self._among_words(column)

    def _among_answers(self, column: Column) -> str:
        """Every cell could be an answer."""
        spellings = {cell.spelling for cell in column.filled}
        if is_yes_no_question(column.heading) or not spellings:
            return "yes/no"
        are_codes = len(spellings) > 1 and _are_letters(column) and spellings != {"x", "n"}  # `f` beside `n`
        if spellings <= {"always", *VAGUE_WORDS} or (are_codes and not _has_both_letters(spellings)):
            return "choice"
        if not _is_graded(column) or column.kinds["number"] < column.kinds.total():
            return "yes/no"
        is_measure = len(column.frame.columns) <= _FEW_COLUMNS and headings.names_a_measure(column.heading)
        if column.says("unit") or headings.has_a_unit(column.heading) or is_measure:
            return "number"
        is_asked = is_yes_no_question(column.says("question")) or "type" in column.frame.described
        are_grades = spellings <= {"0", "0.25", "0.5", "0.75", "1"}  # the five steps from no to yes
        if (
            is_asked
            or are_grades
            or self._is_mostly_graded
            or not column.mostly(lambda cell: cell.is_fraction)
        ):
            return "yes/no"
        first = next(cell for cell in column.filled if cell.is_fraction)
        raise column.doubt(first, "may be an amount, or a chance of yes.", *column.as_("number", "yes/no"))

    @cached_property
    def _is_mostly_graded(self) -> bool:
        return 2 * sum(map(_is_graded, self._open)) > len(self._open)

    def _among_numbers(self, column: Column) -> ColumnReading:
        are_labels = headings.names_labels(column.heading)
        if are_labels and (states := marks.numbered_states(column)):
            return ColumnReading("choice", states=states)
        # A few whole numbers are states if a cell shows several as states are shown, or beside a common word.
        numbers = [cell.spelling for cell in column.filled if cell.kind == "number"]
        if all(re.fullmatch(r"\d+(( or |; ?|\|)\d+)*", text) for text in numbers):
            words = [cell for cell in column.filled if cell.kind != "number"]
            are_common = all(column.filled[cell] > 2 and cell.spelling not in VAGUE_WORDS for cell in words)
            has_states = are_common and (bool(words) or not all(map(str.isdigit, numbers)))
            if are_labels or (has_states and len(column.filled) <= FEW_VALUES):
                return self._among_words(column)
        texts = {cell.text: cell for cell in column.filled}
        below_zero = [text for text in texts if text.startswith("-")]
        if len(below_zero) == 1 and re.fullmatch("-9{2,}", text := below_zero[0]):
            guesses = (f"{text} is unknown", {"unknown": [text]}), *column.as_("number")
            raise column.doubt(texts[text], "may stand for unknown.", *guesses)
        for text in (text for text in texts if text[-1] == "0" and text[:-1] in texts):
            if re.fullmatch(r"[1-9]\d*\.[1-9]0", text):
                cause = f"may be a version or a code, or the same number as {text[:-1]!r}."
                raise column.doubt(texts[text], cause, *column.as_("choice", "number"))
        return ColumnReading("number")

    def _among_words(self, column: Column) -> ColumnReading:
        """States are shared among the items. What is an item's own names it, describes it or is its code."""
        choice, counts = marks.find_states(column, ColumnReading("choice"), is_declared=False)
        heading, rows = column.heading, column.kinds.total()
        if column.says("question") or column.index in self.wording:
            return choice
        are_shared = len(counts) <= min(0.75 * counts.total(), max(FEW_VALUES, counts.total() / 4))
        is_prose = not are_shared and median([len(key.split()) for key in counts] or [0]) > 4
        are_many = len(counts) > max(2 * FEW_VALUES, 0.8 * counts.total())
        is_own, is_beside = (
            len(column.filled) == len(counts) == rows,
            abs(column.index - self.names.index) == 1,
        )
        if self.options.merge_rows:
            return ColumnReading("ignore", "free text") if is_prose or are_many else choice
        if are_codes(column) and not headings.names_labels(heading):
            return ColumnReading("ignore", "an identifier")
        if is_prose or (headings.names_descriptions(heading) and (column.is_varied or rows == 1)):
            return ColumnReading("description")
        is_headed = column.is_varied and headings.names_names(heading) and len(self._open) > 1
        if is_headed or (is_own and are_many and is_beside):
            return ColumnReading("second-name")
        if are_many:
            return ColumnReading("ignore", "free text")
        are_like_names = column.mostly(
            lambda cell: " " in cell.text or (is_beside and not cell.text.islower())
        )
        if is_own and are_like_names and rows > (4 if is_beside else _SEVERAL_ROWS) and len(self._open) > 1:
            guesses = column.as_("second-name", "choice", "description")[:: 1 if is_beside else -1]
            raise column.frame.doubt(HEADER, column.index, f"{heading!r} differs for every item.", *guesses)
        return choice

    def _marked(self, column: Column, reading: ColumnReading) -> ColumnReading:
        """`reading` with the marks that its role needs."""
        is_trait = reading.role in ("choice", "number", "months")
        own = column.heading if is_trait and is_yes_no_question(column.heading) else ""
        reading = replace(reading, wording=column.says("question") or self.wording.get(column.index, own))
        if reading.role == "choice" and not reading.states:
            return marks.find_states(column, reading, is_declared=True)[0]
        if reading.role in ("signs", "told"):
            return replace(reading, separators=self._separators_of_signs)
        if reading.role == "yes/no":
            return replace(reading, decimal=self.options.decimal or column.decimal or ".")
        if reading.role in ("number", "counts", "prior"):
            decimal = self.options.decimal or column.decimal or marks.settle_decimal(column, self._decimals)
            return replace(reading, decimal=decimal, unit=marks.find_unit(column, decimal))
        return reading

    @cached_property
    def _decimals(self) -> set[str]:
        return {column.decimal for column in beside(self.names) if column.decimal and not column.is_worded}

    @cached_property
    def _separators_of_signs(self) -> tuple[str, ...]:
        """Where signs have a cell each, a comma is part of one."""
        places = [each.index for each in self._grouped if each.is_worded and each.heading.lower() != "told"]
        is_spread = np.count_nonzero(self.names.frame.codes[:, places], axis=1).max() > 1
        return SURE_MARKS if is_spread else (*SURE_MARKS, ",", "\n")


def _each(columns: list[Column], read: Callable[[Column], Result]) -> dict[Column, Result]:
    """Every column's doubt is raised at once."""
    found, doubts = {}, []
    for column in columns:
        try:
            found[column] = read(column)
        except Doubt as doubt:
            doubts.append(doubt)
    if doubts:
        raise Doubt.together(doubts)
    return found


def _is_graded(column: Column) -> bool:
    return not column.strays and any(cell.is_fraction for cell in column.filled)


def _are_letters(column: Column) -> bool:
    return all(len(cell.text) == 1 and cell.text.isalpha() for cell in column.filled)


def _has_both_letters(spellings: set[str]) -> bool:
    return {"y", "n"} <= spellings or {"t", "f"} <= spellings


def _are_plain_numbers(column: Column) -> bool:
    return all((each := cell.amount()) and each.low == each.high and not each.unit for cell in column.filled)


def _are_answers(column: Column) -> bool:
    """Whether a column that has other cells too is still one of answers."""
    total, spellings = column.kinds.total(), {cell.spelling for cell in column.filled}
    answers = [cell for cell in column.filled if cell.is_value and cell.chance() is not None]
    answered, odd = (sum(map(column.filled.__getitem__, cells)) for cells in (answers, column.strays))
    is_slip = odd == 1 and total > _SEVERAL_ROWS
    if is_yes_no_question(column.heading):
        return answered > 0 and (2 * answered >= total or 2 * column.kinds["number"] <= total)
    if not column.kinds["answer"] and any(cell.kind == "number" for cell in column.strays):
        return is_slip and len(spellings) == 3 and {"0", "1"} <= spellings
    if _are_letters(column):  # one letter may as well be a state: F beside M, or N beside S
        return is_slip and _has_both_letters(spellings)
    is_plain = _has_both_letters(spellings) or any(cell.spelling not in set("yntf") for cell in answers)
    return (is_plain and 2 * answered >= total) or (odd == 1 and {"present", "absent"} <= spellings)


def _address_role(column: Column) -> str | None:
    if not column.is_worded:
        return None
    if column.mostly(lambda cell: looks_like_picture(cell.text.partition("?")[0])):
        return "picture"
    has_link = any(web_link(cell.text) or cell.text.startswith("www.") for cell in column.filled)
    if has_link and column.mostly(
        lambda cell: web_link(cell.text) or re.fullmatch(r"\S*[:/.]\S+", cell.text)
    ):
        return "link"
    links = set(filter(web_link, column.targets())) if column.frame.grid.marks.links else ()
    return (
        "link"
        if 2 * len(links) > column.kinds.total() and (column.is_varied or len(column.filled) == 1)
        else None
    )


def _doubt_counts(columns: list[Column]) -> None:
    """Numbers above 1 under a yes/no question, or on one scale in every column, may count yeses."""
    beyond = [column for column in columns if column.strays and _are_plain_numbers(column)]
    values = {cell: found.low for column in beyond for cell in column.strays if (found := cell.amount())}
    if not values:
        return
    top, are_counts = max(values.values()), min(values.values()) >= 0
    counts: Guess = f"they count who said yes, out of {top:g}", {"scale": top}
    guesses = [*[counts] * are_counts, ("they are amounts", {"numbers": True})]
    for column in (column for column in beyond if is_yes_no_question(column.heading)):
        if len(beyond) == 1 and column.count(lambda cell: cell in values) == 1:
            is_likeliest = top % 1 or column.kinds.total() > _SEVERAL_ROWS
            guesses.insert(
                0 if is_likeliest else 2, ("it is a slip, and unknown", column.as_("yes/no")[0][1])
            )
        raise column.doubt(column.strays[0], "is not an answer.", *guesses)
    reaching = sum(top in map(values.get, column.strays) for column in beyond)
    is_one_scale = reaching >= max(_LIKE_COLUMNS, 0.6 * len(beyond)) and all(map(_are_plain_numbers, columns))
    has_none = any(cell.kind == "gap" or cell.chance() == 0 for column in columns for cell in column.cells)
    if is_one_scale and are_counts and has_none and not any(value % 1 for value in values.values()):
        raise Doubt(f"{columns[0].frame.grid.path} holds only whole numbers from 0 to {top:g}.", *guesses)


def _copies(columns: list[Column]) -> list[Column]:
    """Columns that have another's heading, and add nothing to it."""

    def is_unused(column: Column) -> bool:
        return len(column.codes) > 2 * FEW_VALUES and [cell.text for cell in column.cells] == ["0"]

    firsts, copies = dict[tuple[str, ...], Column](), []
    for column in filter(lambda column: column.heading, columns):
        key = column.heading.lower(), *map(column.says, column.frame.described)
        if (first := firsts.setdefault(key, column)) is column:
            continue
        if np.array_equal(first.codes, column.codes) or is_unused(column):
            copies.append(column)
        elif is_unused(first):
            copies.append(first)
            firsts[key] = column
    return copies
