"""The marks that a column's cells use: its decimal mark and unit, what parts its states, and what says no."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from wilkins_shared.tables.asking import amount
from wilkins_shared.tables.reading.cells import CROSSES, DASHES, TICKS, Cell, is_gap, plain_spelling
from wilkins_shared.tables.reading.frame import Column, Frame
from wilkins_shared.tables.reading.options import Guess, ReadOptions
from wilkins_shared.tables.reading.reading import MAX_STATES, ColumnReading
from wilkins_shared.tables.states import SURE_MARKS, parse_labels, split_states

_BLANK_IS_NO = dict.fromkeys(["", *DASHES], 0.0)
_DOUBTFUL_MARKS = ("/", ",", " or ", "&", "\n")  # these also occur within one state

States = dict[str, tuple[str, str]]


def settle_decimal(column: Column, elsewhere: set[str]) -> str:
    """Every cell reads both ways, as 1.000 and 2,3 do. The separator decides, or else the other columns."""
    separator = column.frame.grid.separator
    for cell in column.filled:
        if (point := cell.amounts[0]) and (comma := cell.amounts[1]) and point != comma:
            is_list = point.low < point.high and comma.low == comma.high
            if not is_list and (separator == "," or ("," not in cell.text and separator != ";")):
                return "."
            if elsewhere == {","} or (is_list and not elsewhere and separator in (";", "\t")):
                return ","
            end = point.low == comma.low
            first = f"the list {cell.text.replace(',', ', ')}" if is_list else f"{point[end]:.10g}"
            guesses = (f"it is {first}", {"decimal": "."}), (f"it is {comma[end]:.10g}", {"decimal": ","})
            raise column.doubt(cell, f"could be {first} or {comma[end]:.10g}.", *guesses)
    return "."


def find_unit(column: Column, decimal: str) -> str:
    units = Counter(found.unit for cell in column.filled if (found := cell.amount(decimal)) and found.unit)
    return column.says("unit") or max(units, key=units.__getitem__, default="")


def with_noes(readings: Mapping[Column, ColumnReading], is_long: bool) -> dict[int, ColumnReading]:
    """A blank is no in a column of ticks, and in a sheet that has no other way to say it."""
    answered = [column for column, reading in readings.items() if reading.role == "yes/no"]
    counted = [column for column, reading in readings.items() if reading.role == "counts"]
    meanings = _sheet_noes({cell.spelling: cell for column in answered for cell in column.cells}, is_long)
    noes = {}
    for column in answered:
        is_ticked = column.filled and all(cell.spelling in TICKS | CROSSES for cell in column.filled)
        noes[column] = _BLANK_IS_NO if is_ticked and "x" not in meanings else meanings
    if not any(column.count(lambda cell: cell.chance() == 0 or cell.is_fraction) for column in counted):
        noes |= dict.fromkeys(counted, _BLANK_IS_NO)
    return {
        column.index: replace(reading, answers={**noes.get(column, {}), **reading.answers})
        for column, reading in readings.items()
    }


def _sheet_noes(cells: dict[str, Cell], is_long: bool) -> dict[str, float]:
    chances = {cell.chance() for cell in cells.values() if cell.kind != "gap" and cell.spelling != "-1"}
    if cells.keys() & CROSSES and (cells.keys() & TICKS or (cells.keys() & {"✗", "✘"} and "yes" in cells)):
        return dict.fromkeys(CROSSES, 0.0)
    if "+" in cells and cells.keys() & DASHES:
        return dict.fromkeys(DASHES, 0.0)
    if 0 in chances or (chances - {1, None} and not is_long):
        return {}
    return {"-1": 0.0} if "-1" in cells else _BLANK_IS_NO if chances else {}


def unstudied(frame: Frame, readings: Mapping[int, ColumnReading], options: ReadOptions) -> list[int]:
    """The rows with only a name. With one or two questions, some item is bound to say no to all."""
    ticked = sum(reading.answers.get("") == 0 for reading in readings.values())
    if options.merge_rows or (0 < ticked < 3 and options.layout != "lists"):
        return []
    asked = [
        at for at, each in readings.items() if each.role in ("yes/no", "counts", "signs", "choice", "number")
    ]
    return np.flatnonzero(~frame.codes[:, asked].any(axis=1)).tolist()


def find_states(
    column: Column, reading: ColumnReading, is_declared: bool
) -> tuple[ColumnReading, Counter[str]]:
    """`reading` with the column's states and what parts them, and how many rows show each state."""
    listed = _listed_states(column)
    meant = {*listed, *(DASHES if any(cell.text == "+" for cell in column.cells) else ())}  # and not unknown
    if not listed and (code := _missing_or_code(column)):
        if not is_declared:
            state: Guess = "it is a state", {"column": {column.name: "choice"}}
            missing: Guess = "it is unknown", {"unknown": [code.text]}
            raise column.doubt(code, "may be a state like the others, or unknown.", state, missing)
        meant.add(code.spelling)
    cells = Counter(cell for cell in column.cells if cell.spelling in meant) | column.filled
    texts = [cell.text for cell in cells]
    is_listed = all(plain_spelling(state) in listed for text in texts for state in split_states(text))
    marks = SURE_MARKS if is_listed else _marks_between_states(texts)
    counts, found = Counter[str](), dict[str, str]()
    for cell, count in cells.items():
        states = {plain_spelling(state): state for state in split_states(cell.text, marks)}
        has_own_quotes = len(states) == 1 and cell.text.startswith('"') and not is_declared
        for key in (key for key in states if key in meant or not is_gap(key)):
            found.setdefault(key, " ".join(cell.text.split()) if has_own_quotes else states[key])
            counts[key] += count
    strays = {key: key.strip('"') for key in found if re.fullmatch('"[^"]+|[^"]+"', key)}
    strays = {
        key: bare for key, bare in strays.items() if bare in found
    }  # a quotation mark that was left over
    others = sorted(found.keys() - listed.keys() - strays.keys(), key=lambda key: plain_spelling(found[key]))
    commonest = set(sorted(others, key=counts.__getitem__, reverse=True)[: max(0, MAX_STATES - len(listed))])
    kept = listed | {key: (found[key],) * 2 for key in others if key in commonest}
    kept |= {key: kept[bare] for key, bare in strays.items() if bare in kept}
    return replace(reading, separators=marks, states=kept), counts


def numbered_states(column: Column) -> States | None:
    """Whole numbers as labels, in their order."""
    amounts = {cell: cell.amount(column.decimal) for cell in column.filled}
    values = {cell: found.low for cell, found in amounts.items() if found and found.low == found.high}
    if len(values) < len(amounts) or any(value % 1 for value in values.values()) or len(values) > MAX_STATES:
        return None
    unit, cells = find_unit(column, column.decimal or "."), sorted(values, key=values.__getitem__)
    return {cell.spelling: (amount(values[cell], unit),) * 2 for cell in cells}


def _missing_or_code(column: Column) -> Cell | None:
    """`NA` among `EU` and `AS`, or `Na` among `Fe` and `K`."""
    for cell in (cell for cell in column.cells if cell.text in ("NA", "Na")):
        texts = [text for each in column.filled for text in re.split(r"\W+", each.text)]
        is_alike = all(map(str.isupper if cell.text == "NA" else str.istitle, texts))
        if is_alike and max(map(len, texts), default=0) == 2:
            return cell
    return None


def _listed_states(column: Column) -> States:
    """Each state and its label from the `labels` row, by the state's spelling."""
    if not (pairs := parse_labels(column.says("labels"))):
        return {}
    texts = [cell.text for cell in column.cells]
    marks = _marks_between_states(texts)
    used = {
        plain_spelling(state)
        for text in texts
        for each in (SURE_MARKS, marks)
        for state in split_states(text, each)
    }
    as_states, as_labels = (len(used & set(map(plain_spelling, side))) for side in zip(*pairs, strict=True))
    if as_labels > as_states and not column.says("type"):  # a codebook may say "bell=b"
        pairs = [(label, state) for state, label in pairs]
    elif not as_states and column.filled:
        raise column.doubt_in("labels", "names no state of its column. Write it as: 1=mammal; 2=bird")
    listed = {plain_spelling(state): (state, label) for state, label in pairs}
    if len(listed) < len(pairs):
        raise column.doubt_in("labels", "names a state twice.")
    return listed


def _marks_between_states(texts: Collection[str]) -> tuple[str, ...]:
    alone = set(map(plain_spelling, texts))
    return (*SURE_MARKS, *(mark for mark in _DOUBTFUL_MARKS if _parts_states(mark, texts, alone)))


def _parts_states(mark: str, texts: Collection[str], alone: set[str]) -> bool:
    """ "red, brown" is two states if "brown" is also found alone. "narrow, raised" is one."""
    cut = [parts for text in texts if mark in text and len(parts := split_states(text, (mark,))) > 1]
    if mark == "/":
        cut = [parts for parts in cut if not any(map(str.isdigit, parts))]
        if any(all(len(part) > 2 and part[1:].islower() for part in parts) for parts in cut):
            return True
    lists = [list(map(plain_spelling, parts)) for parts in cut]
    positions = defaultdict(set)
    for parts in lists:
        for position, part in enumerate(parts):
            positions[part].add(position)
    return any(
        all(part in alone or len(positions[part]) > 1 for part in parts)
        or (mark != "/" and len(parts) > 2 and any(len(positions[part]) > 1 for part in parts))
        or (not alone.isdisjoint(parts) and not any(" " in part for part in parts))
        for parts in lists
    )
