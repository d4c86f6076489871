"""Finds the column that names the rows, and tells the items from the rows that are none."""

import re

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.grid import TOP_ROWS
from wilkins_shared.tables.reading.cells import DESCRIBING_ROWS, TOTAL_HEADINGS, Cell, parse, plain_spelling
from wilkins_shared.tables.reading.frame import Column, Frame
from wilkins_shared.tables.reading.options import TYPES, ReadOptions
from wilkins_shared.tables.reading.propose.headings import is_item_heading, names_items, names_serials
from wilkins_shared.tables.reading.propose.shape import counts_up
from wilkins_shared.tables.reading.reading import Reading, Shape

# The two rows that Orange writes under its header.
_ORANGE_TYPES = {"d", "c", "s", "t", "discrete", "continuous", "string", "text", "time"}
_ORANGE_FLAGS = {"", "class", "meta", "ignore", "weight"}


def find_wording(frame: Frame, stated: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
    """If the questions are headed by numbers: the role of a column that words them, and their words."""
    numbered = {each.heading: each.index for each in frame.columns.values() if each.heading.isdecimal()}
    others = [column for column in frame.columns.values() if column.heading not in numbered]
    sides = [column for column in others if stated.get(column.index) == "wording"]
    if not sides and counts_up(list(numbered)) and sum(column.is_worded for column in others) > 1:
        fitting = [each for each in others if len(each.filled) == len(numbered) and each.index not in stated]
        sides = [column for column in fitting if column.mostly(lambda cell: cell.text.count(" ") > 1)]
    if not sides:
        return {}, {}
    if len(texts := list(filter(None, sides[0].texts()))) != len(numbered):
        raise frame.doubt(
            0, sides[0].index, "it does not word each numbered column.", *sides[0].as_("ignore")
        )
    keys = (list(filter(None, column.texts())) for column in others)
    order = next((key for key in keys if sorted(key) == sorted(numbered)), list(numbered))
    return {sides[0].index: "wording"}, dict(zip(map(numbered.__getitem__, order), texts, strict=True))


def find_names(frame: Frame, options: ReadOptions, stated: dict[int, str]) -> Column:
    """The first column, unless another has the better heading for names."""
    if options.name_column is not None:
        return frame.column_named(options.name_column)
    columns = [column for at, column in frame.columns.items() if at not in stated]
    if len(frame.columns) < 2 or not columns:
        raise InvalidInput(
            f"{frame.grid.path} has no questions. It needs a column of items and a column for each question, "
            "separated by commas, semicolons, tabs or bars. For a bare list, use `wilkins table suggest`."
        )
    first, headed = columns[0], [each for each in columns if is_item_heading(frame.headings[each.index])]
    if headed == [first] or (first in headed and has_words(first)):
        return first
    is_fit = not are_serials(first) and 2 * len(first.filled) > len(frame)
    if headed and not is_fit:
        return next((column for column in headed if column.is_worded), headed[0])
    if has_words(first) and names_items(first.heading):
        return first
    if is_fit:
        better = [column for column in headed if "animal" not in column.heading.lower()]
    else:
        better = [column for column in columns if names_items(column.heading) or "wording" in stated.values()]
    return next((column for column in better if column.is_worded and column.is_varied), first)


def has_words(column: Column) -> bool:
    return column.kinds["word"] + column.kinds["date"] > 0


def are_serials(column: Column) -> bool:
    is_headed = column.heading and names_serials(column.heading)
    return not has_words(column) or bool(is_headed) or (are_codes(column) and not names_items(column.heading))


def are_codes(column: Column) -> bool:
    """Whether the cells all differ, and only in their digits, as Q31 and Q47 do."""
    forms = {re.sub(r"\d+", "0", cell.text) for cell in column.filled}
    is_own = len(column.filled) == column.kinds.total() > 2
    return is_own and len(forms) == 1 and bool(re.fullmatch(r"[^\W\d]\S*0\S*", forms.pop()))


def sort_rows(names: Column, shape: Shape, stated: dict[int, str]) -> Reading:
    frame = names.frame
    if shape.layout in ("long", "lists"):
        return Reading(shape, names.index, list(range(len(frame))), {}, {})
    items, described, left_out = list[int](), dict[str, int](), dict[int, str]()
    first = frame.columns[min(frame.columns)]
    arrow = "".join(re.findall(r"(?:[:→>]|->|=>)$", first.heading))  # "Feature →", and below it "Unit →"
    orange = _orange_rows(frame)
    for row, (name, label) in enumerate(zip(names.texts(), first.texts(), strict=True)):
        is_marked = not items and bool(arrow) and label.endswith(arrow)
        key = plain_spelling(label.removesuffix(arrow) if is_marked else name or label)
        role = DESCRIBING_ROWS.get(key)
        if name and not (role or is_marked or row < orange or key in TOTAL_HEADINGS):
            items.append(row)
            continue
        own = names.index if name or not role else first.index
        if not (row or name or role) and any(len(text) > 3 and text[-1] == "?" for text in frame.row(row)):
            role = "question"
        cells = {at: parse(text) for at, text in enumerate(frame.row(row)) if text and at != own}
        is_declared = is_marked or (not items and "type" in described)
        if role and (is_declared or _describes(names, role, cells, bool(items))):
            if described.setdefault(role, row) != row:
                cause = f"row {frame.line(described[role])} gives the {role.removesuffix('s')}s already."
                raise frame.doubt(row, names.index, cause, frame.skipping([row]))
        elif key in TOTAL_HEADINGS and _could_be_totals(cells):
            left_out[row] = "a row of totals"
        elif not name and (not cells or ("wording" in map(stated.get, cells) and max(cells) < names.index)):
            left_out[row] = ""  # its cells are accounted for by their columns
        elif is_marked or row < orange or not (row or name or _is_like_an_item(names, cells)):
            left_out[row] = "more of the header"
        else:
            items.append(row)
    return Reading(shape, names.index, items, described, left_out)


def _orange_rows(frame: Frame) -> int:
    if len(frame) < 2 or not (types := set(frame.row(0)) - {""}) <= _ORANGE_TYPES:
        return 0
    if sum(map(bool, frame.row(0))) < len(frame.columns):
        return 0
    return 2 if set(frame.row(1)) <= _ORANGE_FLAGS else int(any(len(text) > 1 for text in types))


def _describes(names: Column, role: str, cells: dict[int, Cell], follows_items: bool) -> bool:
    """False for an item, which may well be called "cost" or "help"."""
    spellings = {cell.spelling for cell in cells.values()}
    if role == "cost":
        is_answered = any(cell.kind == "answer" for cell in cells.values())
        return not (is_answered or ("0" in spellings and spellings <= {"0", "1"}))
    if not cells:
        return not follows_items
    if role == "type" and spellings <= set(TYPES):
        return True
    if role == "question" and any(len(text) > 3 and text.endswith("?") for text in spellings):
        return True
    return not _is_like_an_item(names, cells)


def _is_like_an_item(names: Column, cells: dict[int, Cell]) -> bool:
    """Whether a row has an answer, a number, or a state that an item has too."""
    frame = names.frame
    top = map(frame.row, range(min(len(frame), TOP_ROWS)))
    items = [row for row in top if row[names.index].lower() not in ("", *DESCRIBING_ROWS)]
    is_shared = any(cell.spelling == parse(row[at]).spelling for at, cell in cells.items() for row in items)
    return is_shared or any(cell.is_value and not re.search("[=:;]", cell.text) for cell in cells.values())


def _could_be_totals(cells: dict[int, Cell]) -> bool:
    filled = [cell for cell in cells.values() if cell.kind != "gap"]
    are_answers = filled and all(cell.chance() is not None for cell in filled)
    return all(cell.kind == "number" for cell in filled) and not are_answers
