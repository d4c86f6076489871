"""Signs, in a file's first rows, that it is not a header over a row for each item.

Each check lets a plain sheet pass, and otherwise raises a `Doubt` with every meaning that it sees.
"""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from wilkins_shared.tables.reading.delimited import TOP_ROWS
from wilkins_shared.tables.reading.grid import Grid
from wilkins_shared.tables.reading.headings import (
    ITEM_HEADINGS,
    RESERVED_NAMES,
    is_yes_no_question,
    names_items,
    names_questions,
    names_signs,
    names_values,
    series_stem,
)
from wilkins_shared.tables.reading.layout import SAMPLED_CELLS, Layout, is_tabular, lay_out
from wilkins_shared.tables.reading.options import Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.spellings import (
    ANSWER_WORDS,
    CROSSES,
    answer_spelling,
    is_gap,
    is_value,
    plain_spelling,
    split_span,
)
from wilkins_shared.tables.reading.states import SURE_MARKS, split_states

_ROWS: Guess = "each row is an item, and each column a question", {"layout": "rows"}
_COLUMNS: Guess = "each row is a question, and the header names the items", {"layout": "columns"}
_LISTS: Guess = "each row is an item and then the signs that it shows", {"layout": "lists"}
_HEADER: Guess = "the first row is a header", {"header": True}
_NO_HEADER: Guess = "there is no header", {"header": False}
_PERSONAL_TRAIT = re.compile(r"\b(hair|glasses|hat|beard|male|female|gender|human|real|fictional|alive)\b")


def doubt_layout(grid: Grid, layout: Layout) -> None:
    if layout.sampled(layout.name_column)[:1] == ["type"]:
        return  # it says what each column holds
    if _is_ragged(grid, layout):
        raise Doubt(f"{layout.path} has rows of different lengths.", _LISTS)
    if _lists_signs(layout):
        raise Doubt(f"{layout.path} seems to list each item's signs.", _LISTS, _ROWS)
    if _is_turned(layout):
        raise Doubt(f"{layout.path} may have its items in the header.", _COLUMNS, _ROWS)


def _cells(layout: Layout, columns: list[int] | None = None) -> list[list[str]]:
    """The sample's cells, without the names and the rows that describe columns."""
    if columns is None:
        columns = [each for each in range(len(layout.headings))[:SAMPLED_CELLS] if each != layout.name_column]
    rows = zip(layout.sampled(layout.name_column), *map(layout.sampled, columns), strict=True)
    return [cells for name, *cells in rows if name and name not in RESERVED_NAMES]


def _are_words(texts: list[str]) -> bool:
    filled = [text for text in texts if not is_gap(plain_spelling(text))]
    return sum(map(is_value, filled)) < 0.2 * len(filled)


def _is_ragged(grid: Grid, layout: Layout) -> bool:
    top = [(number, cells) for number, cells in islice(grid.rows(), TOP_ROWS) if is_tabular(cells)]
    above = sum(number < layout.header_row for number, _ in top)
    misfits = sum(layout.misfit(*row) is not None for row in layout.sample)
    uneven = misfits > max(0.25 * len(layout.sample), not above) or above > max(len(layout.sample), 1)
    return uneven and _are_words([text for _, cells in top for text in cells[1:SAMPLED_CELLS]])


def sign_columns(layout: Layout) -> list[int]:
    """The columns headed as a list: `sign_1` and `sign_2`, or `symptoms` and the blanks beside it."""
    stems = {
        column: series_stem(text)
        for column, text in enumerate(layout.headings)
        if column != layout.name_column
    }
    counts = Counter(stems.values())
    listing = {
        stem
        for stem, count in counts.items()
        if stem != "column" and (count > 1 or names_signs(stem) or names_questions(stem))
    }
    return [column for column, stem in stems.items() if listing and (stem in listing or not stem)]


def _lists_signs(layout: Layout) -> bool:
    if not (columns := sign_columns(layout)[:SAMPLED_CELLS]):
        return False
    columns = [column for column in columns if any(layout.sampled(column))]
    rows = [[text for text in cells if not is_gap(text)] for cells in _cells(layout, columns)]
    is_most = 2 * len(columns) >= min(len(layout.used_columns()) - 1, SAMPLED_CELLS)
    if not is_most or not _are_words([text for cells in rows for text in cells]):
        return False
    if len(columns) == 1:
        return 2 * sum(
            len(split_states(text, (*SURE_MARKS, ","))) > 1 for cells in rows for text in cells
        ) > len(rows)
    if sum(len(set(cells)) < len(cells) for cells in rows) > 0.2 * len(rows):
        return False  # a list names no sign twice
    spread = Counter(text for column in columns for text in set(layout.sampled(column)) if not is_gap(text))
    return max(spread.values()) > 1 or any(names_signs(layout.headings[column]) for column in columns)


def _is_turned(layout: Layout) -> bool:
    rows, corner = _cells(layout), layout.headings[layout.name_column]
    if not rows or len(rows[0]) < 2 or any(map(str.strip, layout.headings[: layout.name_column])):
        return False
    across, down = _likeness(rows), _likeness(list(map(list, zip(*rows, strict=True))))
    headings, names = layout.headings[layout.name_column + 1 :], layout.sampled(layout.name_column)
    if _share_of_questions(headings) > 0.3:
        return False
    if across > 2 * down + 1:
        return True
    if plain_spelling(corner) in ITEM_HEADINGS or down > 2 * across:
        return False
    if plain_spelling(corner) in ("character", "characters"):  # a biologist's question, or a story's person
        return not _PERSONAL_TRAIT.search(" ".join(headings).lower().replace("_", " "))
    return (names_questions(corner) and len(set(names)) > 0.8 * len(names)) or _share_of_questions(
        names
    ) > 0.3


def _share_of_questions(texts: list[str]) -> float:
    return sum(text.rstrip().endswith("?") or is_yes_no_question(text) for text in texts) / len(texts)


def _likeness(lines: list[list[str]]) -> int:
    """Evidence that each line is one question: states that keep to one line, and kinds of cell that do."""
    found: dict[str, Counter[int]] = defaultdict(Counter)
    kinds = [set[str]() for _ in lines]
    for index, line in enumerate(lines):
        for text in line:
            if kind := _kind_of_cell(text):
                kinds[index].add(kind)
                if kind == "word":
                    found[text][index] += 1
    pure = [kind for kind in kinds if len(kind) == 1]
    sorted_by_kind = (
        len(set[str]().union(*pure)) > 1 and sum(len(kind) > 1 for kind in kinds) <= len(lines) // 10
    )
    return sum(len(places) == 1 and places.total() > 1 for places in found.values()) + 2 * sorted_by_kind


def _kind_of_cell(text: str) -> str:
    """Nothing for a cell such as 1, which may be an answer or a number."""
    spelling = answer_spelling(text)
    if is_gap(spelling) or re.fullmatch(r"-?1|0?[.,]\d+|0|.*\de-\d+", spelling):
        return ""
    if len(spelling) > 1 and spelling in ANSWER_WORDS:
        return "answer"
    return "" if spelling in ANSWER_WORDS or spelling in CROSSES else "number" if split_span(text) else "word"


def doubt_header(layout: Layout, options: ReadOptions) -> None:
    """Refuse a header that looks like the rows below it."""
    corner = plain_spelling(layout.headings[layout.name_column])
    columns = [each for each, text in enumerate(layout.headings[:SAMPLED_CELLS]) if text.strip()]
    headings = {each: plain_spelling(layout.headings[each]) for each in columns if each != layout.name_column}
    if not corner or corner in ITEM_HEADINGS or not headings or _count_up(list(headings.values())):
        return
    below = {text for cells in _cells(layout) for text in cells}
    like_cells = sum(text in below or _is_like_its_cells(layout, each) for each, text in headings.items())
    is_repeated = corner in layout.sampled(layout.name_column) and not names_items(corner)
    if like_cells >= 0.6 * len(headings) or is_repeated:
        cause = (
            f"{layout.path}, row {layout.header_row} looks like the rows below it: add a header of questions."
        )
        rows = _cells(layout)
        may_list = options.layout is None and _are_words(list(below)) and any("" in cells for cells in rows)
        is_sure = len(set(headings.values())) < len(headings)
        raise Doubt(cause, *[_LISTS] * may_list, _NO_HEADER, *[_HEADER] * (not is_sure))


def _is_like_its_cells(layout: Layout, column: int) -> bool:
    """Whether a heading is an answer, or a number over numbers. "4 legs" over yes and no is neither."""
    heading = answer_spelling(layout.headings[column])
    if _kind_of_cell(heading) == "number":
        return "number" in map(_kind_of_cell, layout.sampled(column))
    return _kind_of_cell(heading) != "word" and not (len(heading) == 1 and heading.isalpha())


def _count_up(headings: list[str]) -> bool:
    """Questions may be headed by their numbers, and columns by years."""
    if not all(text.isdecimal() and len(text) < 9 for text in headings) or set(headings) <= {"0", "1"}:
        return False
    steps = [int(second) - int(first) for first, second in pairwise(headings)]
    return all(step > 0 for step in steps) and (len(steps) > 2 or set(steps) == {1})


def doubt_list_header(grid: Grid) -> Layout:
    """Lists, with or without a header. The longest row is no likelier to be one than the others."""
    for search in (True, False):
        layout = lay_out(grid, search=search)
        corner = next(text for text in layout.headings if text.strip())
        if names_items(corner) or sign_columns(layout):
            return layout
    signs = {plain_spelling(text) for text in layout.headings[1:]} - {""}
    if any(plain_spelling(text) in signs for _, cells in layout.sample for text in cells[1:]):
        return lay_out(grid, has_header=False)
    raise Doubt(f"{layout.path}, row {layout.header_row} may be a header or an item.", _NO_HEADER, _HEADER)


def _could_answer(cells: list[str]) -> bool:
    """False for a column that is mostly blank, or that holds one remark throughout."""
    return 2 * cells.count("") < len(cells) and (len(set(cells)) > 1 or is_value(cells[0]))


def long_form_guesses(layout: Layout) -> list[Guess]:
    """The ways to read each row as one cell of the table."""
    used, named = layout.used_columns()[:SAMPLED_CELLS], layout.name_column
    worded = [column for column in used if layout.holds_words(column)]
    if names_questions(layout.headings[named]) or named not in worded:
        others = [column for column in worded if not names_questions(layout.headings[column])]
        named = next((each for each in others if names_items(layout.headings[each])), (others or [named])[0])
    free = [column for column in used if column != named]
    headed = [column for column in free if names_questions(layout.headings[column])]
    likely = [column for column in headed if column in worded] or (headed if len(free) < 4 else [])
    if not likely and len(free) < 4:
        pairs = {each: set(zip(layout.sampled(named), layout.sampled(each), strict=True)) for each in worded}
        likely = [each for each in worded if each != named and len(pairs[each]) >= 0.8 * len(layout.sample)]
    if not likely:
        return []
    asked = likely[0]
    free = [column for column in free if column != asked and _could_answer(layout.sampled(column))]
    columns = {"layout": "long", "names": layout.name_of(named), "questions": layout.name_of(asked)}
    words = f"each row pairs an item in {columns['names']!r} with a question in {columns['questions']!r}"
    valued = (
        free if len(free) == 1 else [column for column in free if names_values(layout.headings[column])][:2]
    )
    guesses: list[Guess] = [
        (f"{words}, and {layout.name_of(column)!r} answers it", columns | {"values": layout.name_of(column)})
        for column in valued
    ]
    says_no = any(
        ANSWER_WORDS.get(text) == 0 or text == "0" for column in valued for text in layout.sampled(column)
    )
    return guesses if says_no else [*guesses, (f"{words}, whose answer is yes", columns)]
