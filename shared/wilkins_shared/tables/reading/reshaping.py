"""Turns each layout into rows of items."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.reading.delimited import TOP_ROWS, Row
from wilkins_shared.tables.reading.doubts import (
    doubt_header,
    doubt_layout,
    doubt_list_header,
    long_form_guesses,
    sign_columns,
)
from wilkins_shared.tables.reading.grid import Grid
from wilkins_shared.tables.reading.layout import Layout, find_name_column, lay_out
from wilkins_shared.tables.reading.options import Doubt, ReadOptions
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    CROSSES,
    answer_spelling,
    escape_name,
    is_gap,
    is_value,
    plain_spelling,
    read_number,
)
from wilkins_shared.tables.reading.states import SURE_MARKS, join_states, split_states
from wilkins_shared.tables.table import check_size


def rows_of_items(grid: Grid, options: ReadOptions) -> Layout:
    if options.layout == "lists":
        return _from_lists(grid, options)
    layout = lay_out(grid, options.header is not False)
    if options.layout == "columns":
        return _from_columns(layout, options)
    _find_names(layout, options)
    if options.layout is None:
        doubt_layout(grid, layout)
    if options.header is None:
        doubt_header(layout, options)
    return _from_long_form(layout, options) if options.layout == "long" else layout


def _find_names(layout: Layout, options: ReadOptions) -> None:
    stated = options.names
    layout.name_column = find_name_column(layout) if stated is None else layout.column_named(stated)
    layout.account.names = repr(layout.name_of(layout.name_column))


def _reshaped(
    layout: Layout,
    header_row: int,
    headings: list[str],
    rows: Iterable[Row],
    locate: Callable[[int, int], tuple[int, int]],
) -> Layout:
    """The names are in the first column. Faults are still placed where the file has them."""
    rows = iter(rows)
    sample = list(islice(rows, TOP_ROWS))
    shape = {"header_row": header_row, "headings": headings, "sample": sample, "rows": chain(sample, rows)}
    return replace(layout, **shape, name_column=0, locate=locate)  # type: ignore[arg-type]


def _from_columns(layout: Layout, options: ReadOptions) -> Layout:
    asked = layout.used_columns()[0] if options.questions is None else layout.column_named(options.questions)
    numbers, lines = zip((layout.header_row, layout.headings), *layout.fitted_rows(), strict=True)
    turned = [(column + 1, list(cells)) for column, cells in enumerate(zip(*lines, strict=True))]
    header_row, headings = turned.pop(asked)
    layout.account.names = "the header"
    rows = (row for row in turned if any(map(str.strip, row[1])))
    return _reshaped(layout, header_row, headings, rows, lambda row, column: (numbers[column], row - 1))


def _from_lists(grid: Grid, options: ReadOptions) -> Layout:
    layout = (
        doubt_list_header(grid) if options.header is None else lay_out(grid, options.header, search=False)
    )
    _find_names(layout, options)
    listing = set(sign_columns(layout))
    others = [
        column for column in layout.used_columns() if column not in listing and column != layout.name_column
    ]
    kept = [layout.name_column, *(others if listing else ())]
    rows = [(number, cells + [""] * (max(kept) + 1 - len(cells))) for number, cells in layout.rows]
    listed = [
        [text for column, text in enumerate(cells) if column not in kept and text.strip()]
        for _, cells in rows
    ]
    marks = (*SURE_MARKS, ",", "\n") if all(len(cells) < 2 for cells in listed) else SURE_MARKS
    signs: dict[str, tuple[str, int]] = {}  # by key: its first spelling, and the row of that
    shown = [set[str]() for _ in rows]
    for (number, _), cells, keys in zip(rows, listed, shown, strict=True):
        for sign in (sign for text in cells if not _is_no_sign(text) for sign in split_states(text, marks)):
            if not _is_no_sign(sign):
                keys.add(name_key(sign))
                signs.setdefault(name_key(sign), (sign, number))
    check_size(len(rows), len(signs))
    headings = [
        *(layout.headings[column] for column in kept),
        *(escape_name(sign) for sign, _ in signs.values()),
    ]
    items = (
        (number, [*(cells[column] for column in kept), *("1" if key in keys else "0" for key in signs)])
        for (number, cells), keys in zip(rows, shown, strict=True)
    )
    first_rows = [number for _, number in signs.values()]

    def locate(row: int, column: int) -> tuple[int, int]:
        return (row, kept[column]) if column < len(kept) else (first_rows[column - len(kept)], kept[0])

    return _reshaped(layout, layout.header_row, headings, items, locate)


def _is_no_sign(text: str) -> bool:
    spelling = plain_spelling(text)
    return is_gap(spelling) or spelling in ("none", "0")


Pairs = dict[str, dict[str, list[tuple[int, str]]]]  # by item, then by question: each row's number and value


def _from_long_form(layout: Layout, options: ReadOptions) -> Layout:
    named, asked, valued = _long_form_columns(layout, options)
    layout.account.names = repr(layout.name_of(named))
    layout.account.left_out += [
        layout.headings[each] for each in layout.used_columns() if each not in (named, asked, valued)
    ]
    items: dict[str, tuple[int, str]] = {}  # by key: the first row and spelling
    questions: dict[str, tuple[int, str]] = {}
    pairs: Pairs = defaultdict(lambda: defaultdict(list))
    name = ""
    for number, cells in layout.fitted_rows():
        name = cells[named].strip() or name  # a name is often written only on the first of its rows
        if not name:
            raise layout.fault(number, named, "the row has no name.")
        items.setdefault(name_key(name), (number, name))
        value = "1" if valued is None else cells[valued].strip()
        if question := " ".join(cells[asked].split()):
            questions.setdefault(name_key(question), (number, question))
            pairs[name_key(name)][name_key(question)].append((number, value))
        elif valued is not None and value:
            raise layout.fault(number, asked, "the row has a value but no question.")
    check_size(len(items), len(questions))
    absent = _absent_cells(pairs, questions, options)
    keys, item_at = list(questions), {number: key for key, (number, _) in items.items()}

    def rows() -> Iterator[Row]:
        for key, (number, item) in items.items():
            said = {each: _values(layout, found, options, valued) for each, found in pairs[key].items()}
            for turn in range(max(map(len, said.values()), default=1)):
                cells = absent | {each: (values[turn:] or ["?"])[0] for each, values in said.items()}
                yield number, [escape_name(item), *cells.values()]

    def locate(row: int, column: int) -> tuple[int, int]:
        if column == 0:
            return row, named
        found = pairs[item_at[row]].get(keys[column - 1]) if row in item_at else None
        return (
            (found[0][0], asked if valued is None else valued)
            if found
            else (questions[keys[column - 1]][0], asked)
        )

    headings = [layout.headings[named], *(question for _, question in questions.values())]
    return _reshaped(layout, layout.header_row, headings, rows(), locate)


def _long_form_columns(layout: Layout, options: ReadOptions) -> tuple[int, int, int | None]:
    stated = (options.names, options.questions, options.values)
    named, asked, valued = (None if text is None else layout.column_named(text) for text in stated)
    free = [column for column in layout.used_columns() if column not in (named, asked, valued)]
    if named is None and layout.name_column in free:
        named = free.pop(free.index(layout.name_column))
    if len(free) == 1 and (named is None) != (asked is None):
        named, asked = (free[0], asked) if named is None else (named, free[0])
    if named is None or asked is None:
        cause = f"{layout.path}: say which columns hold the --names, the --questions and any --values."
        raise Doubt(cause, *long_form_guesses(layout))
    if len({named, asked, valued}) < 3:
        raise InvalidInput("--names, --questions and --values must be different columns.")
    return named, asked, valued


def _values(
    layout: Layout, found: list[tuple[int, str]], options: ReadOptions, column: int | None
) -> list[str]:
    """What is said of one pair: one cell, or with --merge-rows, a cell for each row."""
    texts = [text for _, text in found]
    if len(texts) == 1 or column is None:
        return texts[:1]
    distinct = list(
        {answer_spelling(text): text for text in texts if not is_gap(answer_spelling(text))}.values()
    )
    if len(distinct) < 2:
        return distinct or texts[:1]
    if options.merge_rows:
        return texts
    if not any(map(is_value, distinct)):
        return [join_states(distinct)]
    fault = layout.fault(found[-1][0], column, f"row {found[0][0]} is about the same item and question.")
    raise Doubt(str(fault), ("each cell is the share of its rows that say yes", {"merge_rows": True}))


def _absent_cells(pairs: Pairs, questions: Iterable[str], options: ReadOptions) -> dict[str, str]:
    """For each question, what a pair that is not listed means: no, unless the file lists its noes as well."""
    values: dict[str, Counter[str]] = {question: Counter() for question in questions}
    for said in pairs.values():
        for question, found in said.items():
            values[question].update(text for _, text in found)
    chances = {text: _chance(text, options.scale or 1) for text in set[str]().union(*values.values())}
    says_no = 0 in chances.values()
    return {
        question: "?" if says_no or any(chances[text] is None for text in texts) else "0"
        for question, texts in values.items()
    }


def _chance(text: str, scale: float) -> float | None:
    spelling = answer_spelling(text)
    if is_gap(spelling) or spelling in CROSSES or spelling in ANSWER_WORDS:
        return ANSWER_WORDS.get(spelling, 1)
    number = read_number(spelling.replace(",", "."), ".") if spelling[-1].isdigit() else None
    return number / scale if number is not None and 0 <= number <= scale else None
