"""What each column of a sheet holds."""

import re
from collections.abc import Sequence

import numpy as np

from wilkins_shared.tables.addresses import looks_like_picture, web_link
from wilkins_shared.tables.asking import FEW_VALUES
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.reading.column import Column
from wilkins_shared.tables.reading.headings import (
    COLUMN_TYPES,
    has_a_unit,
    is_yes_no_question,
    names_a_measure,
    names_a_numbering,
    names_links,
    names_pictures,
    names_serials,
)
from wilkins_shared.tables.reading.options import Doubt, Guess, ReadOptions
from wilkins_shared.tables.reading.spellings import plain_spelling

_ANSWER_FORMS = "Write yes or no, 1 or 0, a probability from 0 to 1, or nothing."
_LETTER_PAIRS = ({"y", "n"}, {"t", "f"})
_FEW_COLUMNS = 30  # among more, "light weight" is likelier to be one of many graded features
_LIKE_COLUMNS = 5  # so many with one range of whole numbers are no accident


def kinds_of(columns: Sequence[Column], options: ReadOptions) -> dict[Column, str]:
    """One of `COLUMN_TYPES`, "counts" or "prior" for each column."""
    stated = {column: _stated_kind(column) for column in columns}
    if not options.scale and not options.numbers:
        _doubt_counts([column for column in columns if not stated[column]])
    kinds = {column: stated[column] or _kind_by_cells(column, options) for column in columns}
    return kinds | dict.fromkeys(
        _repeats([column for column in columns if kinds[column] != "ignore"]), "ignore"
    )


def _stated_kind(column: Column) -> str | None:
    """The kind that the sheet's own rows or the heading give away."""
    layout = column.sheet.layout
    if declared := plain_spelling(column.says("type")):
        if declared not in COLUMN_TYPES:
            raise column.fault_in("type", f"is not one of: {', '.join(COLUMN_TYPES)}.")
        if declared == "yes/no" and column.strays:
            raise column.fault(column.strays[0], f"is not an answer. {_ANSWER_FORMS}")
        if declared == "number" and not column.is_numeric:
            raise column.fault(
                next(code for code in column.filled if code not in column.ranges), "is not a number."
            )
        return declared
    if column.index in column.sheet.prior_columns:
        return "prior"
    if column.says("labels"):
        return "choice"
    if _is_serial(column):
        return "ignore"
    if not column.heading:
        if column.variety:
            raise layout.fault(layout.header_row, column.index, "the column has no heading.")
        return "ignore"
    return address_kind(column)


def _is_serial(column: Column) -> bool:
    if not any(re.search(r"\d", text) for text in column.filled.values()):
        return False
    leads = column.index < column.sheet.layout.name_column and names_a_numbering(column.heading)
    return (leads or names_serials(column.heading)) and column.variety >= 0.8 * len(column.codes)


def address_kind(column: Column) -> str | None:
    texts = [column.texts[code] for code in column.filled]

    def mostly(hits: Sequence[object]) -> bool:
        return 2 * sum(map(bool, hits)) > len(hits)

    has_paths = mostly([re.search(r"\S[:/\\.][^\s\d]", text) for text in texts])
    if mostly([looks_like_picture(text) for text in texts]) or (has_paths and names_pictures(column.heading)):
        return "picture"
    if mostly([web_link(text) for text in texts]) or (has_paths and names_links(column.heading)):
        return "link"
    return None


def _doubt_counts(columns: list[Column]) -> None:
    """Numbers above 1 under a yes/no question, or on one scale in every column, may count yeses."""
    numeric = [each for each in columns if len(each.numbers) == len(each.filled) and each.variety]
    numeric = [each for each in numeric if not any(span.unit for span in each.spans.values())]
    beyond = [column for column in numeric if column.strays]
    if not beyond:
        return
    values = [value for column in beyond for value in column.numbers.values() if value != -1]
    top, are_counts = max(values), all(value >= 0 for value in values)
    asked = [column for column in beyond if is_yes_no_question(column.heading)]
    if asked:
        is_slip = (
            len(beyond) == 1
            and len(beyond[0].strays) == 1
            and (top % 1 or beyond[0].share(beyond[0].answers.__contains__) >= 0.9)
        )
        if is_slip:
            return
        cause = str(asked[0].fault(asked[0].strays[0], "is not an answer."))
    else:
        reaching = sum(top in column.numbers.values() for column in beyond)
        alike = reaching >= max(_LIKE_COLUMNS, 0.6 * len(beyond)) and len(numeric) == len(columns)
        if not (alike and are_counts and all(value % 1 == 0 for value in values)):
            return
        if not any(
            column.has_fraction_under_one or len(column.filled) < len(column.texts) for column in numeric
        ):
            return  # with no zero and no blank, these are ratings or codes
        cause = f"{beyond[0].sheet.layout.path} holds only whole numbers from 0 to {top:g}."
    counts: Guess = f"they count who said yes, out of {top:g}", {"scale": top}
    raise Doubt(cause, *[counts] * are_counts, ("they are amounts", {"numbers": True}))


def _kind_by_cells(column: Column, options: ReadOptions) -> str:
    if options.scale and len(column.numbers) == len(column.filled) and not column.unit:
        return "counts"
    if not column.strays:
        return (
            "number"
            if _holds_small_amounts(column)
            else "choice"
            if _holds_letter_codes(column)
            else "yes/no"
        )
    is_question = is_yes_no_question(column.heading)
    answered = column.share(column.answers.__contains__)
    if column.is_numeric and (options.numbers or not is_question):
        if answered >= 0.9 and not options.numbers:
            warning = column.fault(column.strays[0], "is not an answer, so the column is read as numbers.")
            column.sheet.layout.account.warnings.append(str(warning))
        return "number"
    if not is_question and column.share(column.numbers.__contains__) > 0.5:
        words = [code for code in column.filled if code not in column.ranges]
        if column.variety > FEW_VALUES or not all(_is_deliberate(column, code) for code in words):
            raise column.fault(words[0], "is not a number, as the rest of its column is.")
        return "choice"
    spellings = {column.filled[code] for code in column.answers}
    if is_question:
        is_slip = answered > 0 or bool(column.ranges)
    elif any(len(text) > 1 for text in spellings):
        is_slip = answered >= 0.5
    else:  # one letter may as well be a state: F beside M, or N beside S
        is_slip = answered >= 0.9 and (
            any(pair <= spellings for pair in _LETTER_PAIRS) or not _has_only_letters(column)
        )
    if is_slip:
        raise column.fault(column.strays[0], f"is not an answer. {_ANSWER_FORMS}")
    return "choice"


def _is_deliberate(column: Column, code: float) -> bool:
    """Whether a text among numbers is a state, as "many" is when it recurs, or "4 or 6"."""
    return (
        bool(re.fullmatch(r"\d+(( or |; ?|\|)\d+)+", column.filled[code])) or (column.codes == code).sum() > 2
    )


def could_be_amounts(heading: str) -> bool:
    """Whether numbers from 0 to 1 under this heading may be read as something other than chances."""
    return has_a_unit(heading) or names_a_measure(heading)


def _holds_small_amounts(column: Column) -> bool:
    if not column.is_numeric or not (
        column.has_grades or any(0 < value < 1 for value in column.numbers.values())
    ):
        return False
    is_narrow = len(column.sheet.layout.headings) <= _FEW_COLUMNS
    return (
        bool(column.says("unit"))
        or has_a_unit(column.heading)
        or (is_narrow and names_a_measure(column.heading))
    )


def _has_only_letters(column: Column) -> bool:
    return not column.has_fractions and all(
        len(text) == 1 and text.isalpha() for text in column.filled.values()
    )


def _holds_letter_codes(column: Column) -> bool:
    """Letters that could each be an answer, but not together: `f` beside `n`, or `x` beside `y`."""
    letters = set(column.filled.values())
    if len(letters) < 2 or not _has_only_letters(column) or is_yes_no_question(column.heading):
        return False
    return letters != {"x", "n"} and not any(pair <= letters for pair in _LETTER_PAIRS)


def _repeats(columns: list[Column]) -> list[Column]:
    """Columns that have another's heading, and add nothing to it."""
    firsts: dict[tuple[str, ...], Column] = {}
    repeats = []
    for column in columns:
        key = name_key(column.heading), *map(column.says, column.sheet.described)
        if (first := firsts.setdefault(key, column)) is column:
            continue
        if np.array_equal(first.codes, column.codes) or _was_never_used(column):
            repeats.append(column)
        elif _was_never_used(first):
            repeats.append(first)
            firsts[key] = column
    return repeats


def _was_never_used(column: Column) -> bool:
    return len(column.codes) > 2 * FEW_VALUES and not column.codes.any()
