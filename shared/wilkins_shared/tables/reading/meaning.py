"""What a sheet means: what each column asks, and what its blanks say."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from wilkins_shared.tables.addresses import picture_path, web_link
from wilkins_shared.tables.asking import Asked, Floats, amount, ask_choice, ask_measure
from wilkins_shared.tables.assembly import assemble
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.reading.choices import MAX_STATES, read_choice
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.headings import is_yes_no_question, names_labels
from wilkins_shared.tables.reading.kinds import kinds_of
from wilkins_shared.tables.reading.merging import Cases
from wilkins_shared.tables.reading.naming import NameCheck, doubt_names, item_names
from wilkins_shared.tables.reading.options import ReadOptions
from wilkins_shared.tables.reading.provenance import is_record, with_record
from wilkins_shared.tables.reading.sheet import Sheet
from wilkins_shared.tables.reading.spellings import (
    CROSSES,
    DASHES,
    TICKS,
    plain_spelling,
    read_number,
    unescape_name,
)
from wilkins_shared.tables.reading.states import parse_labels
from wilkins_shared.tables.table import UNKNOWN, Table
from wilkins_shared.tables.traits import Choice, Measure

_BLANK_IS_NO = dict.fromkeys(["", *DASHES], 0.0)


def table_from_sheet(sheet: Sheet, options: ReadOptions) -> Table:
    layout = sheet.layout
    columns = [Column(sheet, index) for index in range(len(layout.headings)) if index != layout.name_column]
    columns = [column for column in columns if column.heading or column.variety]
    record = list(filter(is_record, columns))
    columns = [column for column in columns if column not in record]
    doubt_names(sheet, columns, options)
    kinds = kinds_of(columns, options)
    cases = Cases(sheet.names, options.merge_rows)
    items = item_names(sheet, cases.first_rows)
    table = assemble(layout.path, items, map(cases.merge, _questions(sheet, kinds, options, cases)))
    of_row = [items[item] for item in cases.item_of_row]
    pictures = _addresses(kinds, "picture", of_row, picture_path, "a picture within the table's folder")
    links = _addresses(kinds, "link", of_row, web_link, "an http or https link")
    priors = next((cases.reduce(np.add, _priors(each)) for each in columns if kinds[each] == "prior"), None)
    if record:
        table = with_record(table, record, cases.item_of_row)
    if priors is None and not pictures and not links:
        return table
    return replace(table, priors=priors, notes=replace(table.notes, pictures=pictures, links=links))


def _questions(sheet: Sheet, kinds: dict[Column, str], options: ReadOptions, cases: Cases) -> Iterator[Asked]:
    marks = _mark_meanings([column for column, kind in kinds.items() if kind == "yes/no"])
    counts_zero = any(column.has_fraction_under_one for column, kind in kinds.items() if kind == "counts")
    parts = _parts(kinds)
    checked = NameCheck(sheet.layout)
    for column, kind in kinds.items():
        asked: Asked | None
        if kind in ("yes/no", "counts"):
            chances = (
                _answers(column, marks)
                if kind == "yes/no"
                else _shares(column, options.scale or 1, counts_zero)
            )
            asked = Asked(column.heading, [_text(column)], chances[None])
        elif column in parts:
            asked = _spelt_out(column, kind, parts[column])
        elif kind in ("choice", "number"):
            asked = read_choice(column) if kind == "choice" else _numbers(column)
        elif kind == "ignore":
            asked = None
        else:
            continue
        if asked is None:
            sheet.layout.account.left_out.append(column.heading or f"column {column.index + 1}")
            texts = map(sheet.codes.text, column.codes[cases.first_rows].tolist())
            sheet.layout.account.remarks.append((column.heading, list(map(unescape_name, texts))))
            continue
        for text in asked.questions:
            checked(text, sheet.layout.header_row, column.index)
        if column.says("after") and not asked.trait:
            raise column.fault_in("after", "cannot come first: only a choice or a number waits for another.")
        trait = asked.trait and replace(asked.trait, after=column.says("after") or None)
        yield replace(asked, trait=trait, help=column.says("help"), cost=_cost(column))


def _text(column: Column) -> str:
    return column.says("question") or column.heading


def _answers(column: Column, marks: dict[str, float]) -> Floats:
    spellings = set(column.filled.values())
    has_only_marks = bool(spellings) and spellings <= TICKS | CROSSES and not column.has_fractions
    local = _BLANK_IS_NO if has_only_marks and "x" not in marks else marks
    return column.translate(
        column.answers | {code: local[text] for code, text in column.spellings.items() if text in local}
    )


def _mark_meanings(columns: list[Column]) -> dict[str, float]:
    """The spellings that mean no in this sheet, though they need not in another."""
    seen = {text for column in columns for text in column.spellings.values()}
    if seen & TICKS and seen & CROSSES:
        return dict.fromkeys(CROSSES, 0.0)
    if "+" in seen and seen & DASHES:
        return dict.fromkeys(DASHES, 0.0)
    chances = [chance for column in columns for chance in column.answers.values()]
    if any(column.has_fraction_under_one for column in columns) or any(chance < 1 for chance in chances):
        if "-1" in seen:
            layout = columns[0].sheet.layout
            layout.account.warnings.append(f"{layout.path}: -1 is read as unknown, and 0 as no.")
        return {}
    if "-1" in seen:
        return {"-1": 0.0}
    says_yes = chances or any(column.has_fractions for column in columns)
    return _BLANK_IS_NO if says_yes else {}


def _shares(column: Column, scale: float, counts_zero: bool) -> Floats:
    """Counts of yes as chances. In a sheet that never counts 0, a blank does."""
    blanks = {
        code: 0.0 for code, text in column.spellings.items() if text in _BLANK_IS_NO and not counts_zero
    }
    counts = column.translate(
        blanks | {code: count for code, count in column.numbers.items() if count != UNKNOWN}
    )
    if (beyond := (counts < 0) | (counts > scale)).any():
        raise column.fault(float(column.codes[beyond.argmax()]), f"is not a count from 0 to {scale:g}.")
    return counts / scale


def _ends(column: Column) -> tuple[Floats, Floats]:
    low, high = (
        column.translate({code: ends[end] for code, ends in column.ranges.items()}) for end in (0, 1)
    )
    if column.has_grades:  # they were packed as float32, in which 0.45 is 0.449999988
        packed = (column.codes > 0) & (column.codes < 1)
        low[packed] = high[packed] = column.codes[packed].astype(str).astype(np.float64)
    return low, high


def _numbers(column: Column) -> Asked | None:
    low, high = _ends(column)
    known = ~np.isnan(low)
    if not known.any():
        return None
    wording = column.says("question") or (column.heading if is_yes_no_question(column.heading) else "")
    if names_labels(column.heading) and not column.says("type") and (low == high)[known].all():
        labels = np.unique(low[known])
        if (labels % 1 == 0).all() and len(labels) <= MAX_STATES:
            states = [amount(label, column.unit) for label in labels]
            return ask_choice(column.heading, states, low == labels[:, None], known, wording=wording)
    return ask_measure(column.heading, low, high, unit=column.unit, wording=wording)


def _parts(kinds: dict[Column, str]) -> dict[Column, list[str]]:
    """The choices and numbers whose yes/no questions have columns of their own, and those questions."""
    wholes = {
        name_key(_text(column)): column for column, kind in kinds.items() if kind in ("choice", "number")
    }
    parts = defaultdict(list)
    for column, kind in kinds.items():
        if whole := column.says("part of"):
            if name_key(whole) not in wholes or kind != "yes/no":
                raise column.fault_in("part of", "must be a choice or a number, and this a yes/no column.")
            parts[wholes[name_key(whole)]].append(_text(column))
    return dict(parts)


def _spelt_out(column: Column, kind: str, questions: list[str]) -> Asked:
    """A trait that adds no yes/no questions, since the sheet has them."""
    heading, text, no_cells = column.heading, _text(column), np.empty((0, len(column.codes)))
    if kind == "number":
        low, high = _ends(column)
        measure = Measure(
            heading=heading, text=text, questions=tuple(questions), low=low, high=high, unit=column.unit
        )
        return Asked(heading, (), no_cells, measure)
    if column.filled:
        raise column.fault(
            next(iter(column.filled)), "would be ignored: this choice's cells are in its parts."
        )
    pairs = parse_labels(column.says("labels"))
    states, options = tuple(state for state, _ in pairs), tuple(label for _, label in pairs)
    choice = Choice(heading=heading, text=text, questions=tuple(questions), states=states, options=options)
    return Asked(heading, (), no_cells, choice)


def _addresses(
    kinds: dict[Column, str],
    kind: str,
    item_of_row: list[str],
    accept: Callable[[str], str | None],
    rule: str,
) -> dict[str, str]:
    """Each item's first picture, or link, that is allowed."""
    found: dict[str, str] = {}
    for column in (column for column in kinds if kinds[column] == kind):
        allowed = {code: accept(unescape_name(column.texts[code])) for code in column.filled}
        for item, code in zip(item_of_row, column.codes.tolist(), strict=True):
            if address := allowed.get(code):
                found.setdefault(item, address)
        if refused := [code for code, address in allowed.items() if not address]:
            more = f", with {len(refused) - 1:,} more" if len(refused) > 1 else ""
            warning = column.fault(refused[0], f"is not {rule}, so it is left out{more}.")
            column.sheet.layout.account.warnings.append(str(warning))
    return found


def _priors(column: Column) -> Floats:
    for code in column.texts:
        if column.numbers.get(code, 0) <= 0:
            raise column.fault(code, "is not a prior, which is a number above 0.")
    return column.translate(column.numbers)


def _cost(column: Column) -> float | None:
    if "cost" not in column.sheet.described:
        return None
    text = plain_spelling(column.says("cost")) or "1"
    cost = read_number(text.replace(",", "."), ".") if re.search(r"\d", text) else None
    if cost is None or cost <= 0:
        raise column.fault_in("cost", "is not a cost, which is a number above 0.")
    return cost
