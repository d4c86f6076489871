"""What a sheet means: which columns hold answers, attributes or priors, and what its blanks say."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import MAX_NAME_LENGTH, name_key
from wilkins_shared.tables.reading.assembly import assemble
from wilkins_shared.tables.reading.attributes import Asked, amount, ask_choice, ask_measure, words
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.sheet import Sheet
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    CROSSES,
    DASHES,
    TICKS,
    is_gap,
    plain_spelling,
    read_number,
    unescape_name,
)
from wilkins_shared.tables.table import UNKNOWN, Table

Kind = Literal["answers", "numbers", "categories", "priors", "unused"]

MAX_CATEGORIES = 200
_NOTE_HEADINGS = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
_LABEL_NOUNS = {"class", "type", "category", "group", "kind", "code", "family"}  # their numbers have no order
_SERIAL_HEADINGS = {"", "id", "#", "no", "nr", "index", "row", "unnamed: 0"}
_YES_NO_QUESTION = re.compile(r"(?!(what|which|where|when|who|how)\b).*\?|(is|does|can|has)[ _].*")
_BLANK_IS_NO = dict.fromkeys(["", *DASHES], 0.0)
_ANSWER_FORMS = "Write yes or no, 1 or 0, a probability from 0 to 1, or nothing."

log = logging.getLogger(__name__)


def table_from_sheet(sheet: Sheet) -> Table:
    columns = [Column(sheet, index) for index in range(len(sheet.headings)) if index != sheet.name_column]
    kinds = {column: _kind(column) for column in columns}
    asked = list(_questions(kinds))
    sources = [column.index for column, each in asked for _ in each.questions]
    if not asked:
        raise InvalidInput(f"{sheet.path} has no column of answers, numbers or categories.")
    questions = [text for _, each in asked for text in each.questions]
    _check_names(sheet, questions, [(sheet.header_row, source) for source in sources])
    return replace(
        assemble(_item_names(sheet), (each for _, each in asked)),
        priors=next((_priors(column) for column in columns if kinds[column] == "priors"), None),
        costs=_costs(sheet, sources),
    )


def _kind(column: Column) -> Kind:
    heading = plain_spelling(column.sheet.headings[column.index])
    if column.index in column.sheet.prior_columns:
        return "priors"
    if heading in _SERIAL_HEADINGS and _is_serial(column):
        return "unused"
    if not column.heading:
        if column.filled or column.has_fractions:
            raise column.sheet.fault(column.sheet.header_row, column.index, "the column has no heading.")
        return "unused"
    answers = _answer_meanings(column)
    strays = [code for code in column.filled if code not in answers]
    if not strays:
        return "answers"
    is_question = bool(_YES_NO_QUESTION.fullmatch(heading))
    if not is_question and len(column.numbers) == len(column.filled):
        if column.share(answers.__contains__) >= 0.9:
            log.warning("%s", column.fault(strays[0], "is not an answer, so the column is read as numbers."))
        return "numbers"
    if not is_question and column.share(column.numbers.__contains__) > 0.5:
        stray = next(code for code in column.filled if code not in column.numbers)
        raise column.fault(stray, "is not a number, as the rest of its column is.")
    # One letter may as well be a category: F beside M, or N beside S.
    wordy = any(len(column.filled[code]) > 1 for code in answers)
    if is_question or column.share(answers.__contains__) >= (0.5 if wordy else 0.9):
        raise column.fault(strays[0], f"is not an answer. {_ANSWER_FORMS}")
    return "categories"


def _is_serial(column: Column) -> bool:
    distinct = len(np.unique(column.codes))
    return distinct == len(column.codes) and any(re.search(r"\d", text) for text in column.filled.values())


def _answer_meanings(column: Column) -> dict[float, float]:
    """The chance of yes for each of the column's texts that is an answer."""
    scale = 100 if any(unit == "%" for _, unit in column.quantities.values()) else 1
    meanings = {
        code: ANSWER_WORDS.get(text, 1.0)
        for code, text in column.filled.items()
        if text in ANSWER_WORDS or text in CROSSES
    }
    for code, value in column.numbers.items():
        if column.quantities[code][1] == ("%" if scale == 100 else "") and 0 <= value <= scale:
            meanings[code] = value / scale
        elif value == UNKNOWN:
            meanings[code] = np.nan
    return meanings


def _questions(kinds: dict[Column, Kind]) -> Iterator[tuple[Column, Asked]]:
    marks = _mark_meanings([column for column, kind in kinds.items() if kind == "answers"])
    for column, kind in kinds.items():
        if kind == "answers":
            local = _BLANK_IS_NO if _has_only_marks(column) and "x" not in marks else marks
            meanings = {code: local[text] for code, text in column.spellings.items() if text in local}
            chances = column.translate(_answer_meanings(column) | meanings)
            yield column, Asked(column.heading, [column.heading], chances[None])
        elif kind == "numbers":
            yield column, _numbers(column)
        elif kind == "categories" and (asked := _categories(column)):
            yield column, asked


def _numbers(column: Column) -> Asked:
    values = column.translate(column.numbers)
    values = np.where(
        (values > 0) & (values < 1), values.astype(np.float32).astype(str).astype(float), values
    )
    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    is_label = words(column.heading).lower().split()[-1] in _LABEL_NOUNS
    if is_label and (distinct % 1 == 0).all() and len(distinct) <= MAX_CATEGORIES:
        states = [amount(value, column.unit) for value in distinct]
        return ask_choice(column.heading, states, values == distinct[:, None], known)
    return ask_measure(column.heading, values, values, unit=column.unit)


def _categories(column: Column) -> Asked | None:
    """A choice among the commonest categories. Free text gives none."""
    codes, code_of_row = np.unique(column.codes, return_inverse=True)
    texts = [" ".join(column.sheet.codes.text(code).split()) for code in codes.tolist()]
    keys, first, key_of_code = np.unique(list(map(plain_spelling, texts)), True, True)
    category = key_of_code[code_of_row]
    real = np.array([not is_gap(key) for key in keys])
    counts = np.bincount(category) * real
    wordy = np.median([len(key.split()) for key in keys[real]]) > 4
    if wordy or plain_spelling(column.heading) in _NOTE_HEADINGS or real.sum() > max(24, 0.8 * counts.sum()):
        log.warning("%s: left out %r, which holds free text.", column.sheet.path, column.heading)
        return None
    if real.sum() > MAX_CATEGORIES:
        log.warning("%s: kept the %d commonest of %r.", column.sheet.path, MAX_CATEGORIES, column.heading)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(real.sum(), MAX_CATEGORIES)])
    states = [texts[first[key]] for key in kept]
    return ask_choice(column.heading, states, category == kept[:, None], real[category])


def _has_only_marks(column: Column) -> bool:
    spellings = set(column.filled.values())
    return bool(spellings) and spellings <= TICKS | CROSSES and not column.has_fractions


def _mark_meanings(columns: list[Column]) -> dict[str, float]:
    """The spellings that mean no in this sheet, though they need not in another."""
    seen = {text for column in columns for text in column.spellings.values()}
    if seen & TICKS and seen & CROSSES:
        return dict.fromkeys(CROSSES, 0.0)
    if "+" in seen and seen & DASHES:
        return dict.fromkeys(DASHES, 0.0)
    chances = [chance for column in columns for chance in _answer_meanings(column).values()]
    if any(column.has_fraction_under_one for column in columns) or any(chance < 1 for chance in chances):
        if "-1" in seen:
            log.warning("%s: -1 is read as unknown, and 0 as no.", columns[0].sheet.path)
        return {}
    if "-1" in seen:
        return {"-1": 0.0}
    says_yes = chances or any(column.has_fractions for column in columns)
    return _BLANK_IS_NO if says_yes else {}


def _priors(column: Column) -> NDArray[np.float64]:
    for code in column.texts:
        if column.numbers.get(code, 0) <= 0:
            raise column.fault(code, "is not a prior, which is a number above 0.")
    return column.translate(column.numbers)


def _costs(sheet: Sheet, sources: list[int]) -> NDArray[np.float64] | None:
    if sheet.cost_row is None:
        return None
    row, cells = sheet.cost_row
    costs = []
    for column in sources:
        text = plain_spelling(cells[column]) or "1"
        cost = read_number(text.replace(",", "."), ".") if re.search(r"\d", text) else None
        if cost is None or cost <= 0:
            raise sheet.fault(row, column, f"{text[:80]!r} is not a cost, which is a number above 0.")
        costs.append(cost)
    return np.array(costs)


def _item_names(sheet: Sheet) -> list[str]:
    """A name that is repeated letter for letter is two variants of a thing, so it gets a number."""
    taken = {name_key(unescape_name(text)) for text in sheet.names}
    copies: dict[str, int] = {}
    names = []
    for text, row in zip(sheet.names, sheet.row_numbers, strict=True):
        name = original = unescape_name(text)
        while text in copies and name_key(name) in taken:
            copies[text] += 1
            name = f"{original} ({copies[text]})"
        if text in copies:
            log.warning("%s, row %d: %r is there twice, so this one is %r.", sheet.path, row, original, name)
        copies.setdefault(text, 1)
        taken.add(name_key(name))
        names.append(name)
    _check_names(sheet, names, [(row, sheet.name_column) for row in sheet.row_numbers])
    return names


def _check_names(sheet: Sheet, names: list[str], places: list[tuple[int, int]]) -> None:
    """Refuse what `Pool` would, but say where it is."""
    firsts: dict[str, int] = {}
    for index, name in enumerate(names):
        if len(name) > MAX_NAME_LENGTH:
            raise sheet.fault(*places[index], f"the name is over the limit of {MAX_NAME_LENGTH} characters.")
        first = firsts.setdefault(name_key(name), index)
        if first != index:
            row, column = places[first]
            raise sheet.fault(
                *places[index],
                f"{name!r} collides with {names[first]!r} in row {row}, column {column + 1}: "
                "names match ignoring case and outer spaces.",
            )
