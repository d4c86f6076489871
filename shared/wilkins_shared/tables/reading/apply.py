"""Grid + Reading → Table. It infers nothing: every cell is used, or named as left out, or refused."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.phrases import counted, some
from wilkins_shared.tables.account import Account, Aside
from wilkins_shared.tables.addresses import picture_path, web_link
from wilkins_shared.tables.asking import Asked
from wilkins_shared.tables.assembly import OnlyItems, assemble, distinct_name
from wilkins_shared.tables.files.grid import Grid, letters
from wilkins_shared.tables.merging import merge_cases
from wilkins_shared.tables.names import MAX_NAME_LENGTH, name_key
from wilkins_shared.tables.reading.cells import parse, unescape_name
from wilkins_shared.tables.reading.columns import Columns
from wilkins_shared.tables.reading.frame import HEADER, Column, Frame, arrange
from wilkins_shared.tables.reading.options import NOTE_ROLES, Doubt, Guess
from wilkins_shared.tables.reading.reading import Reading
from wilkins_shared.tables.record import Entry, named_engine, read_entries, with_record
from wilkins_shared.tables.table import Table

_TOO_LONG = f"is over the limit of {MAX_NAME_LENGTH} characters."


def apply(grid: Grid, reading: Reading) -> tuple[Table, Account]:
    whole = arrange(grid, reading.shape)
    frame, merges = whole.of_items(reading), reading.shape.merge_rows
    names = Column(frame, reading.names)
    account = Account(grid.path, "the header" if frame.is_turned else repr(names.name))
    items = _items(names, merges, account)
    _account_for_the_rest(whole, reading, items, account)
    columns = Columns(frame, reading, items, account)
    try:
        table = assemble(grid.path, list(map(str, range(len(items)))) if merges else items, _asked(columns))
    except OnlyItems as error:
        unasked = [
            frame.columns[at] for at, each in reading.columns.items() if each.role in ("ignore", *NOTE_ROLES)
        ]
        guesses = (column.as_("choice")[0] for column in unasked if column.filled)
        raise Doubt(f"{error} `wilkins table suggest` has a model propose questions.", *guesses) from error
    except InvalidInput as error:  # all else that it can refuse is the order of the questions
        if "after" not in reading.described or isinstance(error, TooLarge):
            raise
        raise Doubt(str(error), whole.skipping([reading.described["after"]])) from error
    if (priors := columns.priors()) is not None:
        table = replace(table, priors=priors)
    if merges:
        table = merge_cases(table, items, told=columns.told(table), lists_signs=bool(columns.having("signs")))
        items = list(map(table.item_pool.spelling, items))
    notes = replace(
        table.notes,
        second_names=_joined(columns, "second-name", items),
        descriptions=_joined(columns, "description", items),
        pictures=_addresses(columns, "picture", items),
        links=_name_links(names, items, account) | _addresses(columns, "link", items),
        state_pictures=columns.state_pictures,
    )
    return _with_record(
        table if notes == table.notes else replace(table, notes=notes), columns, items
    ), account


def _asked(columns: Columns) -> Iterator[Asked]:
    """Every column's fault is raised at once, at the end."""
    doubts, firsts = list[Doubt](), dict[str, Column]()
    for column, ask in columns.asking():
        try:
            for asked in ask():
                _check_questions(column, asked, columns.reading.columns[column.index].role, firsts)
                yield asked
        except Doubt as doubt:
            doubts.append(doubt)
    if doubts:
        odd = _odd_rows(columns.frame, columns.unfit_rows, len(doubts))
        raise Doubt.together(doubts, *([columns.frame.skipping(odd)] if odd else []))


def _odd_rows(frame: Frame, unfit: list[int], columns: int) -> list[int]:
    """The rows that may be no items: a legend after a gap, or those that fit none of several columns."""
    first = min(unfit, default=0)
    steps = np.diff([frame.locate(row, 0)[0] for row in range(max(first - 2, 0), first + 1)]).tolist()
    if len(steps) == 2 and steps[0] == 1 < steps[1]:
        return list(range(first, len(frame)))
    odd = [row for row, count in sorted(Counter(unfit).items()) if count == columns > 1]
    return odd if 2 * len(odd) < len(frame) else []


def _check_questions(column: Column, asked: Asked, role: str, firsts: dict[str, Column]) -> None:
    for text in asked.questions:
        if len(text) > MAX_NAME_LENGTH:
            raise column.frame.doubt(HEADER, column.index, f"the question {_TOO_LONG}", *column.as_("ignore"))
        if first := firsts.get(name_key(text)):
            cause = f"{text!r} collides with {first.name!r}: names match ignoring case and outer spaces."
            guesses = column.as_(*[role] * (role in ("yes/no", "choice", "number")), "ignore")
            raise column.frame.doubt(HEADER, column.index, cause, *guesses)
        firsts[name_key(text)] = column


def _items(names: Column, merges: bool, account: Account) -> list[str]:
    """Each row's name. Unless rows are merged, one that is repeated letter for letter gets a number."""
    frame, texts = names.frame, names.texts()
    if faults := {row: cause for row, text in enumerate(texts) if (cause := _name_fault(text))}:
        raise frame.doubt(min(faults), names.index, faults[min(faults)], frame.skipping(list(faults)))
    items, firsts = list(map(unescape_name, texts)), dict[str, int]()
    if merges:
        return items
    again = {
        row: at for row, name in enumerate(items) if (at := firsts.setdefault(name_key(name), row)) != row
    }
    if clashes := [row for row, first in again.items() if texts[row] != texts[first]]:
        row, first = clashes[0], again[clashes[0]]
        cause = f"{items[row]!r} collides with {items[first]!r} in row {frame.line(first)}, but for its case."
        merged: Guess = "rows with one name are cases of one item", {"merge_rows": True}
        raise frame.doubt(row, names.index, cause, merged, frame.skipping(clashes))
    taken, remarks = set(firsts), []
    for row, first in again.items():
        items[row] = distinct_name(items[first], taken)
        remarks.append(
            f"row {frame.line(row)}: {items[first]!r} is there twice, so this one is {items[row]!r}"
        )
    if remarks:
        account.warn(f"{some(remarks, 5)}. --merge-rows would join them.")
    return items


def _name_fault(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        return f"the name {_TOO_LONG}"
    if text.startswith(("#", "Err")) and parse(text).kind == "error":
        return f"{text[:80]!r} is an error, and no name."
    return "" if text else "the row has answers but no name."


def _account_for_the_rest(whole: Frame, reading: Reading, items: list[str], account: Account) -> None:
    """Name what lies outside the items' rows, and outside the columns that are read."""
    grid, shape, noun = whole.grid, reading.shape, "column" if whole.is_turned else "row"
    rows = [(f"row {grid.numbers[row]}", grid.row(row), why) for row, why in sorted(shape.left_out.items())]
    rows += [
        (f"{noun} {whole.line(row)}", whole.row(row), why) for row, why in reading.left_out.items() if why
    ]
    for what, cells, why in rows:
        texts = list(filter(None, cells))
        account.left_out[f"{what} ({texts[0][:40]!r})"] = why
        account.extras.rows.append(" | ".join(texts))
        if why not in ("as told", "a comment", "the header again") and (
            len(texts) > 1 or why == "a footnote"
        ):
            account.warn(f"left out {what}, {', '.join(texts)[:80]!r}, as {why}.")
    header = grid.row(grid.numbers.index(shape.header)) if shape.header in grid.numbers else []
    filled = np.flatnonzero(grid.codes[shape.rows].any(axis=0)).tolist()
    for column in sorted({*filled} - {*(shape.keys if shape.layout == "long" else shape.columns)}):
        heading = "".join(header[column : column + 1])
        account.left_out[repr(heading[:40]) if heading else f"column {letters(column)}"] = "as told"
    hidden = {f"hidden row {row}": next(filter(None, cells)) for row, cells in grid.marks.hidden_rows.items()}
    account.extras.hidden_rows = list(grid.marks.hidden_rows.values())
    for column, by_row in grid.marks.hidden_columns.items():
        hidden[f"hidden column {letters(column)}"] = heading = by_row.get(shape.header, "")
        cells = [by_row.get(whole.locate(row, 0)[0], "") for row in reading.items]
        account.extras.columns.append(
            Aside(heading, dict(zip(items, cells, strict=True)), {"type": "ignore"}, True)
        )
    if named := [f"{what} ({text[:40]!r})" for what, text in hidden.items()]:
        account.left_out |= dict.fromkeys(named, "--hidden reads it")
        account.warn(f"left out {some(named)}. --hidden reads them.")
    if reading.unstudied:
        account.warn(
            f"nothing is known of {some([repr(items[row]) for row in reading.unstudied])} but the name."
        )


def _joined(columns: Columns, role: str, items: list[str]) -> dict[str, str]:
    """Each item's second names, or its descriptions. Several of those are told apart by their headings."""
    found, having = defaultdict[str, dict[str, None]](dict), columns.having(role)
    for column in having:
        label = f"{column.heading}: " * (role == "description" and len(having) > 1)
        for item, text in zip(items, columns.texts(column), strict=True):
            found[item] |= {label + text: None} if text else {}
    return {
        item: ("\n" if role == "description" else ", ").join(texts) for item, texts in found.items() if texts
    }


def _addresses(columns: Columns, role: str, items: list[str]) -> dict[str, str]:
    """Each item's first picture, or link, that is allowed."""
    found: dict[str, str] = {}
    accept = web_link if role == "link" else picture_path
    rule = "an http or https link" if role == "link" else "a picture within the table's folder"
    for column in columns.having(role):
        texts, left = columns.texts(column), defaultdict(list)
        for row, target in enumerate(column.targets() if role == "link" else texts):
            if texts[row] and not (address := accept(unescape_name(target))):
                left[f"is not {rule}"].append(row)
            elif texts[row] and address and found.setdefault(items[row], address) != address:
                left[f"is the item's second {role}"].append(row)
        for cause, rows in left.items():
            columns.leave(column, rows, cause)
    return found


def _name_links(names: Column, items: list[str], account: Account) -> dict[str, str]:
    targets = zip(items, names.targets(), strict=True) if names.frame.grid.marks.links else ()
    links = {item: link for item, target in targets if target != item and (link := web_link(target))}
    account.extras.columns += [Aside("link", links, {"type": "link"})] * bool(links)
    return links


def _with_record(table: Table, columns: Columns, items: list[str]) -> Table:
    if not (record := columns.having("record")):
        return table
    form = "a list of a model's answers, such as: can it fly? = yes (+3.25); feathers = no"
    cells = [
        columns.by_row(each, lambda cell: read_entries(unescape_name(cell.text)), list[Entry](), form)
        for each in record
    ]
    rows = list(map(table.item_pool.index, items))
    entries = (
        (row, entry) for lists in cells for row, found in zip(rows, lists, strict=True) for entry in found
    )
    table, strays = with_record(table, entries, {each.says("part of") for each in columns.having("yes/no")})
    if strays:
        columns.account.warn(
            f"the column {record[0].heading!r} names {counted(len(strays), 'question')} that the sheet no "
            f"longer asks, such as {strays[0][:80]!r}. If one was reworded, reword it there too, or its "
            "cells will count as a person's. If it was deleted, all is well."
        )
    engine = named_engine(cell.text for each in record for cell in each.filled)
    return replace(table, manifest=replace(table.manifest, engine=engine)) if engine else table
