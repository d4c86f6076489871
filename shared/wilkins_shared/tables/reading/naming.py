"""The items' names: whether the column really holds them, and what a repeated one means."""

from collections import Counter
from collections.abc import Sequence

from wilkins_shared.tables.assembly import distinct_name
from wilkins_shared.tables.names import MAX_NAME_LENGTH, name_key
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.doubts import long_form_guesses
from wilkins_shared.tables.reading.headings import (
    ITEM_HEADINGS,
    names_items,
    names_labels,
    names_notes,
    names_questions,
    names_serials,
)
from wilkins_shared.tables.reading.kinds import address_kind
from wilkins_shared.tables.reading.layout import Layout
from wilkins_shared.tables.reading.options import Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.sheet import Sheet
from wilkins_shared.tables.reading.spellings import is_gap, is_value, plain_spelling, unescape_name

_MOST_GUESSES = 3
_MOST_WARNINGS = 5


def doubt_names(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> None:
    layout = sheet.layout
    heading, own = layout.headings[layout.name_column], layout.name_of(layout.name_column)
    counts = Counter(map(name_key, sheet.names))
    if set(counts) == {""} and (options.names is not None or names_items(heading)):
        raise layout.fault(sheet.row_numbers[0], layout.name_column, "the row has answers but no name.")
    repeats = len(sheet.names) - len(counts)
    mostly_repeated = repeats > 1 and 2 * sum(count for count in counts.values() if count > 1) > len(
        sheet.names
    )
    is_plain = options.layout in (None, "rows")
    guesses: list[Guess] = []
    are_values = all(is_value(name) or is_gap(plain_spelling(name)) for name in counts)
    is_headed = plain_spelling(heading) in ITEM_HEADINGS or (names_items(heading) and not are_values)
    if is_plain and options.names is None and (not is_headed or (mostly_repeated and not options.merge_rows)):
        are_serials = are_values or bool(heading.strip() and names_serials(heading))
        is_weak = are_serials or repeats >= 0.2 * len(sheet.names)
        if is_weak or repeats:
            guesses = _other_names(columns, is_weak, mostly_repeated and not is_headed, options)
    must_merge = mostly_repeated and not options.merge_rows
    if guesses or must_merge:
        if is_headed or options.names is not None or not (are_values and len(counts) <= 2):
            is_likeliest = is_headed or names_labels(heading)
            guesses.insert(0 if is_likeliest else len(guesses), _named_by(own, must_merge))
        if must_merge and options.layout is None:
            guesses = long_form_guesses(layout) + guesses
        if not is_plain:
            guesses = [("rows with one name are cases of one item", {"merge_rows": True})]
        cause = (
            f"most rows repeat a name in {own!r}" if must_merge else f"{own!r} may not hold the items' names"
        )
        advice = "" if guesses else " Add a column of names."
        raise Doubt(f"{layout.path}: {cause}.{advice}", *guesses)
    if (
        repeats
        and options.layout is None
        and not options.merge_rows
        and len(columns) < 3
        and any(names_questions(each.heading) for each in columns)
    ):
        rows: Guess = "each row is an item", {"layout": "rows"}
        if pairs := long_form_guesses(layout):
            raise Doubt(f"{layout.path} may hold one cell in each row.", *pairs, rows)
    if "" in counts:
        row = sheet.row_numbers[list(map(name_key, sheet.names)).index("")]
        raise layout.fault(row, layout.name_column, "the row has answers but no name.")


def _other_names(
    columns: Sequence[Column], is_weak: bool, are_cases: bool, options: ReadOptions
) -> list[Guess]:
    """The columns that could name the items instead, likeliest first."""
    found = []
    for column in columns:
        is_headed = names_items(column.heading)
        is_worded = bool(column.strays) and not column.is_numeric and not address_kind(column)
        is_last = column is columns[-1] and len(column.filled) == len(column.texts)
        is_class = are_cases and (is_headed or names_labels(column.heading) or is_last)
        if (
            names_notes(column.heading)
            or column.variety < 2
            or not (is_worded or (is_class and column.strays))
        ):
            continue
        is_distinct = is_worded and column.variety >= 0.9 * len(column.codes) and _are_short(column)
        if (is_distinct and (is_weak or is_headed)) or (is_weak and is_headed) or is_class:
            if options.merge_rows and not (
                is_headed or names_labels(column.heading) or _has_no_words(column.sheet)
            ):
                continue
            must_merge = column.variety < 0.75 * len(column.codes) and not options.merge_rows
            name = column.sheet.layout.name_of(column.index)
            found.append((not is_headed, not is_distinct, _named_by(name, must_merge)))
    return [guess for *_, guess in sorted(found, key=lambda entry: entry[:2])[:_MOST_GUESSES]]


def _are_short(column: Column) -> bool:
    return sum(len(text.split()) > 6 for text in column.filled.values()) < len(column.filled) / 2


def _has_no_words(sheet: Sheet) -> bool:
    return not sheet.layout.holds_words(sheet.layout.name_column)


def _named_by(column: str, merged: bool) -> Guess:
    if merged:
        return f"each row is a case of the item in {column!r}", {"names": column, "merge_rows": True}
    return f"{column!r} names the items", {"names": column}


def item_names(sheet: Sheet, rows: Sequence[int]) -> list[str]:
    """The names of these rows. One repeated letter for letter is a variant, so it gets a number."""
    layout, texts = sheet.layout, [sheet.names[row] for row in rows]
    taken = {name_key(unescape_name(text)) for text in texts}
    checked, seen, names, warnings = NameCheck(layout), set(), [], []
    for text, row in zip(texts, rows, strict=True):
        name = original = unescape_name(text)
        number = sheet.row_numbers[row]
        if text in seen:
            name = distinct_name(original, taken)
            warnings.append(
                f"{layout.path}, row {number}: {original!r} is there twice, so this one is {name!r}."
            )
        seen.add(text)
        names.append(checked(name, number, layout.name_column))
    layout.account.warnings += warnings[:_MOST_WARNINGS]
    if len(warnings) > _MOST_WARNINGS:
        more = len(warnings) - _MOST_WARNINGS
        layout.account.warnings.append(
            f"{layout.path}: {more:,} more names are numbered. --merge-rows would join them."
        )
    return names


class NameCheck:
    """Refuses what `Pool` would, but says where it is."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._firsts: dict[str, tuple[str, int, int]] = {}

    def __call__(self, name: str, row: int, column: int) -> str:
        if len(name) > MAX_NAME_LENGTH:
            raise self._layout.fault(
                row, column, f"the name is over the limit of {MAX_NAME_LENGTH} characters."
            )
        if first := self._firsts.get(name_key(name)):
            first_row, first_column = self._layout.locate(*first[1:])
            cause = f"{name!r} collides with {first[0]!r} in row {first_row}, column {first_column + 1}"
            raise self._layout.fault(row, column, f"{cause}: names match ignoring case and outer spaces.")
        self._firsts[name_key(name)] = name, row, column
        return name
