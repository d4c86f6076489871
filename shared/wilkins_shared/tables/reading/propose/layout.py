"""Doubts whether each row is an item: it may be a question, a case, a list of signs, or one cell."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.asking import is_yes_no_question
from wilkins_shared.tables.files.grid import TOP_ROWS, Grid, letters
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.reading.cells import Cell, parse
from wilkins_shared.tables.reading.frame import Column, arrange
from wilkins_shared.tables.reading.options import Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.propose import headings
from wilkins_shared.tables.reading.propose.headings import names_items, names_questions, names_signs
from wilkins_shared.tables.reading.propose.rows import are_serials, find_names, has_words
from wilkins_shared.tables.reading.propose.shape import LISTS, SAMPLED_COLUMNS, Sample, are_words, wanders
from wilkins_shared.tables.reading.reading import Shape
from wilkins_shared.tables.states import SURE_MARKS, split_states

_ROWS: Guess = "each row is an item, and each column a question", {"layout": "rows"}
_MOST_GUESSES = 3


def rearranged(grid: Grid, shape: Shape, options: ReadOptions) -> Shape:
    """`shape` under the layout that the options state."""
    shape = replace(shape, layout=options.layout or "rows", merge_rows=options.merge_rows)
    if options.layout not in ("columns", "long"):
        return shape
    frame = arrange(grid, replace(shape, layout="rows"))
    stated = options.name_column, options.questions, options.values
    names, questions, values = (None if name is None else frame.column_named(name).index for name in stated)
    if options.layout == "columns":
        return replace(shape, keys=(min(frame.columns) if questions is None else questions,))
    likeliest = find_names(frame, options, {})
    if names is None and likeliest.index not in (questions, values):
        names = likeliest.index
    free = [column for column in frame.columns if column not in (names, questions, values)]
    if len(free) == 1 and (names is None) != (questions is None):
        names, questions = (free[0], questions) if names is None else (names, free[0])
    if names is None or questions is None:
        cause = f"{grid.path}: say which columns hold the --names, the --questions and any --values."
        raise Doubt(cause, *_as_pairs(likeliest))
    if len({names, questions, values}) < 3:
        raise InvalidInput("--names, --questions and --values must be different columns.")
    return replace(shape, keys=(names, questions) if values is None else (names, questions, values))


def doubt_layout(names: Column, options: ReadOptions, is_worded: bool) -> None:
    frame = names.frame
    is_open = options.layout is None and not (is_worded or frame.described.keys() & {"type", "question"})
    if is_open and _lists_signs(names, options):
        raise Doubt(f"{frame.grid.path} seems to list each item's signs.", LISTS, _ROWS)
    may_turn = is_open and not (options.name_column or options.merge_rows or options.header is False)
    if options.layout in (None, "rows", "lists"):
        _doubt_names(names, options, may_turn)
    if may_turn and not frame.grid.marks.has_header and (guesses := _either_way(names)):
        raise Doubt(f"{frame.grid.path} may have its items in the header, or in its rows.", *guesses)


def beside(names: Column) -> list[Column]:
    return [column for column in names.frame.columns.values() if column.index != names.index]


def sign_columns(names: Column) -> list[Column]:
    """The columns headed as a list: `sign_1` and `sign_2`, or `symptoms` and the unheaded ones beside it."""
    stems = {column: headings.series_stem(column.heading) for column in beside(names)}
    counts = Counter(stems.values())
    listing = {stem for stem in counts if counts[stem] > 1 or names_signs(stem) or names_questions(stem)}
    listing -= {"column"}
    return [column for column, stem in stems.items() if listing and (stem in listing or not stem)]


def holds_lists(column: Column, marks: tuple[str, ...] = SURE_MARKS) -> bool:
    return column.mostly(lambda cell: cell.kind == "word" and len(split_states(cell.text, marks)) > 1)


def _sample(columns: Sequence[Column]) -> Sample:
    frame, places = columns[0].frame, [column.index for column in columns[:SAMPLED_COLUMNS]]
    return [[parse(frame.texts[code]) for code in row] for row in frame.codes[:TOP_ROWS, places].tolist()]


def _lists_signs(names: Column, options: ReadOptions) -> bool:
    columns = [column for column in sign_columns(names) if column.filled]
    if not columns or 2 * len(columns) < len(beside(names)):
        return False
    if len(columns) == 1:  # in a log of cases, such a column is read as signs in any case
        return not options.merge_rows and holds_lists(columns[0], (*SURE_MARKS, ","))
    rows = _sample(columns)
    listed = [[cell.spelling for cell in row if cell.kind != "gap"] for row in rows]
    repeats = sum(len(set(signs)) < len(signs) for signs in listed)  # a list names no sign twice
    is_headed = any(names_signs(column.heading) or not column.heading for column in columns)
    return are_words(rows) and 5 * repeats <= len(rows) and (is_headed or wanders(rows))


def _either_way(names: Column) -> list[Guess]:
    """Nothing if the items are plainly in the rows. Otherwise each meaning, the likeliest first."""
    columns = [column for column in beside(names) if column.index > names.index]
    asks = any(
        is_yes_no_question(column.heading) or headings.has_a_unit(column.heading) for column in columns
    )
    if asks or len(columns) < 2:
        return []
    changes: dict[str, object] = {"layout": "columns"}
    if before := [column for column in beside(names) if column.index < names.index]:
        changes |= {
            "questions": names.name,
            "skip": [letters(each.index) for each in before if are_serials(each)],
        }
    turned, rows = ("each row is a question, and the header names the items", changes), _sample(columns)
    are_taxa = all(re.fullmatch(r"[A-Z]\. ?[a-z]{3,}", column.heading) for column in columns)
    asking = sum(map(bool, map(is_yes_no_question, names.texts())))  # one may be a "can opener"
    if (
        are_taxa
        or asking >= max(2, len(names.frame) / 4)
        or names.mostly(lambda cell: cell.text.endswith(("?", "\uff1f")))
        or _leaning(rows, _kind) < 0
    ):
        return [turned, _ROWS]
    is_headed = names_items(names.heading) or (names.heading and headings.names_serials(names.heading))
    if is_headed or (leaning := _leaning(rows, _likeness)) > 0:
        return []
    may_list = are_words(rows) and not all(row[-1].text for row in rows)
    is_likelier = leaning < 0 or names_questions(names.heading) or not names.heading
    return ([turned, _ROWS] if is_likelier else [_ROWS, turned]) + [LISTS] * may_list


def _leaning(rows: Sample, sort: Callable[[Cell], object]) -> int:
    """1 if cells are clearly more like those in their column, -1 if like those in their row, and else 0.

    The cells of one question are alike: all answers, or numbers of a size, or the same few states.
    """

    def odds(lines: Sequence[Sequence[Cell]]) -> float:
        sorts = [Counter(filter(None, map(sort, line))) for line in lines]
        alike = sum(count * (count - 1) for line in sorts for count in line.values())
        pairs = sum(line.total() * (line.total() - 1) for line in sorts)
        return (alike + pairs / 100) / (pairs - alike + pairs / 100) if pairs else float("nan")

    down, across = odds(list(zip(*rows, strict=True))), odds(rows)
    return (down > 2 * across) - (across > 2 * down)


def _kind(cell: Cell) -> str:
    """Nothing for a cell such as 1 or f, which may be an answer, a number or a state."""
    is_letter = len(cell.text) == 1 and cell.text.isalpha()
    return cell.kind * (not is_letter and (cell.kind == "answer" or cell.chance() is None))


def _likeness(cell: Cell) -> object:
    if amount := cell.amount():
        return len(f"{abs(amount.low):.0f}"), amount.unit
    return "" if cell.kind == "gap" else "answer" if cell.chance() is not None else cell.spelling


def _doubt_names(names: Column, options: ReadOptions, may_turn: bool) -> None:
    frame, counts = names.frame, Counter(map(name_key, names.texts()))
    repeats = 0 if options.merge_rows or set(counts) == {""} else len(frame) - len(counts)
    are_cases = repeats > 1 and 2 * sum(count for count in counts.values() if count > 1) > len(frame)
    is_headed = headings.is_item_heading(names.heading) or (names_items(names.heading) and has_words(names))
    if set(counts) == {""} and (is_headed or options.name_column):
        return  # `apply` refuses a row with no name
    is_weak = not is_headed and (are_serials(names) or holds_lists(names) or 5 * repeats >= len(frame))
    guesses: list[Guess] = []
    if (
        (is_weak or are_cases)
        and options.name_column is None
        and (options.layout != "lists" or sign_columns(names))
    ):
        guesses = _other_names(names, (are_cases or options.merge_rows) and not is_headed, options, may_turn)
    if guesses or are_cases:
        if has_words(names) or len(counts) > 2 or not guesses:
            is_likeliest = is_headed or headings.names_labels(names.heading)
            guesses.insert(0 if is_likeliest else len(guesses), _named_by(names, are_cases))
        if options.layout == "lists" and are_cases:
            guesses = [("rows with one name are cases of one item", {"merge_rows": True})]
        pairs = _as_pairs(names) if are_cases and options.layout is None else []
        cause = "most rows repeat a name in {!r}" if are_cases else "{!r} may not hold the items' names"
        raise Doubt(f"{frame.grid.path}: {cause.format(names.name)}.", *pairs, *guesses)
    is_narrow = len(frame.columns) < 4 and any(names_questions(each.heading) for each in beside(names))
    if repeats and is_narrow and options.layout is None and (pairs := _as_pairs(names)):
        raise Doubt(f"{frame.grid.path} may hold one cell in each row.", *pairs, _ROWS)


def _other_names(names: Column, may_be_cases: bool, options: ReadOptions, may_turn: bool) -> list[Guess]:
    """The columns that could name the items instead, likeliest first."""
    signs = sign_columns(names)
    taken = {*options.column, *(column.name for column in signs if len(signs) > 1)}
    others = [column for column in beside(names) if len(column.filled) > 1 and column.name not in taken]

    def could_name(column: Column) -> bool:
        if may_be_cases and column.strays and (headings.names_labels(column.heading) or column is others[-1]):
            return True
        is_plain = column.is_worded and not (headings.names_notes(column.heading) or holds_lists(column))
        return is_plain and (column.is_varied or names_items(column.heading))

    found = sorted(
        filter(could_name, others), key=lambda each: (not names_items(each.heading), not each.is_varied)
    )
    guesses: list[Guess] = []
    for column in found[:_MOST_GUESSES]:
        words, changes = _named_by(column, not column.is_varied and not options.merge_rows)
        if options.layout is None and any(map(holds_lists, [names, *others][:SAMPLED_COLUMNS])):
            guesses.append((f"{words}, and the rest lists their signs", changes | LISTS[1]))
        guesses.append((words, changes))
    if may_turn and others and others[0].is_worded and (ways := _either_way(others[0])):
        turned = next(guess for guess in ways if guess[1]["layout"] == "columns")
        guesses.insert(0 if ways[0] is turned else len(guesses), turned)
    return guesses


def _named_by(column: Column, merged: bool) -> Guess:
    words = (
        f"each row is a case of the item in {column.name!r}" if merged else f"{column.name!r} names the items"
    )
    return words, {"names": column.name} | ({"merge_rows": True} if merged else {})


def _as_pairs(names: Column) -> list[Guess]:
    """The ways to read each row as one cell of the table."""
    columns = list(names.frame.columns.values())[:SAMPLED_COLUMNS]
    if names_questions(names.heading) or not names.is_worded:
        others = [column for column in columns if column.is_worded and not names_questions(column.heading)]
        names = min(others, key=lambda column: not names_items(column.heading), default=names)

    def pairs(first: Column, second: Column) -> int:
        return len(set(zip(first.codes.tolist(), second.codes.tolist(), strict=True)))

    def could_answer(column: Column) -> bool:
        """An answer is seldom blank, and depends on both the item and the question."""
        if (
            column is asked
            or 2 * column.kinds.total() <= len(names.codes)
            or headings.names_serials(column.heading)
        ):
            return False
        is_last = len(free) == 2 and (len(column.filled) > 1 or not column.is_worded)
        return is_last or all(pairs(key, column) > len(key.cells) for key in (names, asked))

    free = [column for column in columns if column is not names and not holds_lists(column)]
    likely = [each for each in free if names_questions(each.heading) and (each.is_worded or len(free) < 4)]
    if not likely and len(free) < 4:
        likely = [each for each in free if each.is_worded and pairs(names, each) >= 0.8 * len(names.codes)]
    if not likely:
        return []
    asked = likely[0]
    valued = list(filter(could_answer, free))[:_MOST_GUESSES]
    stated = {"layout": "long", "names": names.name, "questions": asked.name}
    words = f"each row pairs an item in {names.name!r} with a question in {asked.name!r}"
    guesses = [(f"{words}, and {each.name!r} answers it", stated | {"values": each.name}) for each in valued]
    says_no = any(column.count(lambda cell: cell.chance() == 0) for column in valued)
    return guesses if says_no else [*guesses, (f"{words}, whose answer is yes", stated)]
