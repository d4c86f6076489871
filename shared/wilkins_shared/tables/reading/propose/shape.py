"""Finds the table in a file: its sheet, its header, and the rows that belong to it."""

from collections import Counter

import numpy as np

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted
from wilkins_shared.tables.files.book import Book
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid, letters, place
from wilkins_shared.tables.reading.cells import ITEM_HEADINGS, Cell, parse
from wilkins_shared.tables.reading.frame import filled_on
from wilkins_shared.tables.reading.options import Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.propose.headings import names_items, names_questions, series_stem
from wilkins_shared.tables.reading.reading import Shape

SAMPLED_COLUMNS = 200
LISTS: Guess = "each row is an item and then the signs that it shows", {"layout": "lists"}
_HEADER: Guess = "the first row is a header", {"header": True}
_NO_HEADER: Guess = "there is no header", {"header": False}

Sample = list[list[Cell]]  # [row][column]


def choose_sheet(book: Book, stated: str | None) -> str:
    """The first visible sheet that holds a table, and of those the first with answers or numbers."""
    names = [name for name in book.sheets if name not in book.hidden] or list(book.sheets)
    if stated is not None:
        for name in sorted(book.sheets, key=lambda name: name != stated):
            if name.strip().lower() == stated.strip().lower():
                return name
        others = ", ".join(repr(name) for name in book.sheets if name)
        raise InvalidInput(f"{book.path} has no sheet {stated!r}{f' among: {others}' if others else ''}.")
    if not names:
        raise InvalidInput(f"{book.path} is empty.")
    if len(names) == 1:
        return names[0]
    if not book.is_workbook:
        guesses = ((f"{name!r} holds the items", {"sheet": name}) for name in names)
        raise Doubt(f"{book.path} has several parts: {', '.join(map(repr, names[:8]))}.", *guesses)
    likeness = {}
    for name in names:
        grid = book.sheets[name]()
        top = [[cell for cell in row if cell.text] for row in _sample(grid, list(range(len(grid.numbers))))]
        wide = [row for row in top if len(row) > 1]
        likeness[name] = (
            (len(top) > 1) + (len(wide) > 1),
            any(cell.is_value for row in wide[1:] for cell in row),
        )
        if likeness[name] == (2, True):
            break
    return max(likeness, key=likeness.__getitem__)


def find_shape(grid: Grid, options: ReadOptions) -> Shape:
    skipped = set(options.skipped)
    left_out = {row: "as told" for row, number in enumerate(grid.numbers) if str(number) in skipped}
    rows = [row for row in range(len(grid.numbers)) if row not in left_out]
    columns = [column for column in range(grid.codes.shape[1]) if letters(column) not in skipped]
    if not rows:
        raise InvalidInput(f"{grid.path} is empty.")
    top = _sample(grid, rows)
    start, has_header = (0, True) if grid.marks.has_header else _start(grid, rows, top, options)
    left_out |= dict.fromkeys(rows[:start], "above the header")
    header, body = rows[start], rows[start + has_header :]
    if has_header:
        headings = _headings(grid, header, rows[start - 1] if start else None, body[:TOP_ROWS])
    else:
        width = (
            grid.codes.shape[1] if options.layout == "lists" or not grid.separator else grid.lengths[header]
        )
        used = np.count_nonzero(grid.codes[body], axis=0)
        headings = [f"column {column + 1}" if used[column] else "" for column in range(width)]
    left_out |= _remarks(grid, header if has_header else None, body, len(headings))
    body = [row for row in body if row not in left_out]
    top = [top[start], *_sample(grid, body[not has_header :])]
    if grid.separator and options.layout != "lists":
        if options.ragged:
            columns = [column for column in columns if column < len(headings)]
        else:
            _doubt_lengths(grid, headings, body, top, options)
    if options.header is None and not grid.marks.has_header and options.layout not in ("lists", "columns"):
        _doubt_header(grid, header, top, options)
    kept = {column: headings[column] for column in columns if column < len(headings)}
    headings = [kept.get(column, "") for column in range(grid.codes.shape[1])]
    return Shape(grid.numbers[header] - (not has_header), headings, body, columns, left_out)


def _sample(grid: Grid, rows: list[int]) -> Sample:
    codes = grid.codes[rows[:TOP_ROWS], :SAMPLED_COLUMNS].tolist()
    return [[parse(grid.texts[code]) for code in row] for row in codes]


def _start(grid: Grid, rows: list[int], top: Sample, options: ReadOptions) -> tuple[int, bool]:
    """The place in `rows` where the table starts, and whether that row is a header."""
    covered = Counter(number for number, _ in grid.marks.covered)
    widths = [int(np.count_nonzero(grid.codes[row])) - covered[grid.numbers[row]] for row in rows[: len(top)]]
    for at, row in enumerate(rows[: len(top) - 1]):
        if top[at][0].text.startswith("# ") and grid.lengths[row] != grid.lengths[rows[at + 1]]:
            widths[at] = 1  # a comment, whose commas part no cells
    first = next((at for at, width in enumerate(widths) if width > 1), 0)
    if options.header is False or (options.header and options.layout == "lists"):
        return first, options.header
    header = _header(top, widths)
    if options.layout != "lists":
        return header, True
    if _recurring(top, first):  # the longest list is no likelier to be a header than the others
        return first, False
    for at in (header, first):
        corner, *others = [cell.text for cell in top[at] if cell.text] or [""]
        is_series = len(set(map(series_stem, others))) < len(others) or any(map(names_questions, others))
        if (names_items(corner) or is_series) and not _recurring(top, at):
            return at, True
    raise Doubt(
        f"{grid.path}, row {grid.numbers[rows[first]]} may be a header or an item.", _NO_HEADER, _HEADER
    )


def _header(top: Sample, widths: list[int]) -> int:
    """Titles, notes and headings of groups have fewer cells than the header, which holds no values."""
    header, widest = 0, max(widths)
    for at, (row, width) in enumerate(zip(top, widths, strict=True)):
        corner, *others = [cell for cell in row if cell.text] or row
        has_values = any(cell.is_value for cell in others)
        goes_on = at + 1 < len(top) and top[at + 1][row.index(corner)].text in ("", corner.text)
        if corner.spelling in ITEM_HEADINGS and 2 * width > widest and not (goes_on and width < widest):
            return header if has_values and widths[header] > 1 else at
        # A header may leave the corner above the names empty.
        if width + (at == header + 1 and not row[0].text) > widths[header] + (not top[header][0].text):
            recurs = any(
                cell.text == below[i].text != "" for below in top[at + 1 :] for i, cell in enumerate(row)
            )
            if width > widths[header] == 1 or not (has_values or recurs):
                header = at
        elif at > header and 2 * widths[header] > max(widest, 4):
            break
    return header


def _recurring(top: Sample, at: int) -> set[str]:
    """The cells of a row that are found again below it."""
    below = {cell.spelling for row in top[at + 1 :] for cell in row if cell.kind != "gap"}
    return below & {cell.spelling for cell in top[at]}


def _headings(grid: Grid, header: int, above: int | None, body: list[int]) -> list[str]:
    headings = grid.row(header)
    longer = all(grid.lengths[row] == len(headings) + 1 and grid.row(row)[-1] for row in body)
    if grid.separator in (" ", "\t") and longer and len(body) > 1 and not names_items(headings[0]):
        return ["", *headings]  # R writes no heading over the names
    is_next = above is not None and grid.numbers[above] == grid.numbers[header] - 1
    if above is None or not is_next or np.count_nonzero(grid.codes[above]) < 2:
        return headings
    # The row above heads groups of columns, and may be all that tells two of them apart.
    groups, counts = grid.row(above) + [""] * len(headings), Counter(headings)
    return [
        f"{group} {text}".strip() if text and counts[text] > 1 else text or own
        for text, own, group in zip(headings, groups, filled_on(groups), strict=False)
    ]


def _remarks(grid: Grid, header: int | None, body: list[int], width: int) -> dict[int, str]:
    """Comments, repeats of the header, and lone cells that stand apart below the table."""
    remarks, codes = {}, grid.codes
    is_lone = np.count_nonzero(codes, axis=1) == 1
    for row, first in zip(body, codes[body, 0].tolist(), strict=True):
        text = grid.texts[first]
        if text.startswith("#") and (grid.lengths[row] < width or (is_lone[row] and text.startswith("# "))):
            remarks[row] = "a comment"
        elif header is not None and first == codes[header, 0] and np.array_equal(codes[row], codes[header]):
            remarks[row] = "the header again"
    end = at = len(body)
    while at > 1 and (is_lone[body[at - 1]] or body[at - 1] in remarks):
        at -= 1
        if grid.numbers[body[at]] > grid.numbers[body[at] - 1] + 1:
            end = at
    return dict.fromkeys(body[end:], "a footnote") | remarks


def _doubt_lengths(
    grid: Grid, headings: list[str], body: list[int], top: Sample, options: ReadOptions
) -> None:
    headed = max((column + 1 for column, text in enumerate(headings) if text), default=0)
    overflows = np.count_nonzero(grid.codes[:, len(headings) :], axis=1)
    if not (odd := [row for row in body if grid.lengths[row] < headed or overflows[row]]):
        return
    cells, number = grid.row(odd[0]), grid.numbers[odd[0]]
    column = next((at for at in range(len(headings), len(cells)) if cells[at]), len(cells))
    is_unclosed = column == len(cells) and "\n" in cells[-1]
    if column < len(cells):
        cause = f"{cells[column][:80]!r} lies beyond the header. Does a cell hold an unquoted separator?"
    else:
        cause = f"the row ends after {counted(len(cells), 'cell')}, but the header has {len(headings)}."
        cause += " Is a quotation mark left open?" * is_unclosed
    ragged: Guess = (
        "a short row ends in blanks, and what lies beyond the header is left out",
        {"ragged": True},
    )
    skip: Guess = "such rows are to be left out", {"skip": [str(grid.numbers[row]) for row in odd]}
    guesses = [skip] if is_unclosed else [skip, ragged] if len(cells) == 1 else [ragged, skip]
    guesses = _with_lists(guesses, top, options)
    raise Doubt(f"{place(grid.path, number, column)}: {cause}", *guesses, row=number, column=column + 1)


def _with_lists(guesses: list[Guess], top: Sample, options: ReadOptions) -> list[Guess]:
    """Rows of words may be lists, and probably are if a word turns up in more than one column."""
    if options.layout or not are_words([row[1:] for row in top]):
        return guesses
    return [LISTS, *guesses] if wanders(top) else [*guesses, LISTS]


def are_words(rows: Sample) -> bool:
    kinds = Counter(cell.kind for row in rows for cell in row)
    return 4 * (kinds["answer"] + kinds["number"]) < kinds["word"]


def wanders(rows: Sample) -> bool:
    places = {(cell.spelling, at) for row in rows for at, cell in enumerate(row) if cell.kind == "word"}
    return len(dict(places)) < len(places)


def _doubt_header(grid: Grid, header: int, top: Sample, options: ReadOptions) -> None:
    """Refuse a header that looks like the rows below it."""
    headed = {at: cell for at, cell in enumerate(top[0]) if cell.text}
    if len(headed) < 2 or not top[0][0].text or any(cell.spelling in ITEM_HEADINGS for cell in top[0]):
        return
    corner, recurring = headed.pop(0), _recurring(top, 0)
    if counts_up([cell.text for cell in headed.values()]):
        return

    def is_like_its_cells(at: int, cell: Cell) -> bool:
        if cell.kind == "number" and cell.chance() is None:  # "4 legs" over yes and no is a heading
            return any(row[at].kind == "number" and row[at].chance() is None for row in top[1:])
        return cell.kind != "word" and not (len(cell.text) == 1 and cell.text.isalpha())

    alike = sum(cell.spelling in recurring or is_like_its_cells(at, cell) for at, cell in headed.items())
    is_repeated = any(
        cell.text == row[at].text for at, cell in [(0, corner), *headed.items()] for row in top[1:]
    )
    if 2 * alike > len(headed) or (is_repeated and not names_items(corner.text)):
        guesses = [_NO_HEADER, _HEADER]
        has_gaps = any(not row[at].text for row in top for at in headed)
        cause = f"{grid.path}, row {grid.numbers[header]} looks like the rows below it, and may be no header."
        raise Doubt(cause, *(_with_lists(guesses, top, options) if has_gaps or wanders(top) else guesses))


def counts_up(texts: list[str]) -> bool:
    """Questions may be headed by their numbers, and columns by years."""
    if not all(text.isdecimal() and len(text) < 9 for text in texts) or set(texts) <= {"0", "1"}:
        return False
    steps = np.diff(list(map(int, texts))).tolist()
    return all(step > 0 for step in steps) and (len(steps) > 2 or set(steps) == {1})
