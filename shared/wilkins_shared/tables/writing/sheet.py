"""Lays a table out as a sheet that reads back the same, with no options.

A choice or a number takes one column, as a person would write it. Where that column would not give back the
same yes/no cells, as after learning from games, those follow it in columns of their own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from wilkins_shared.tables.account import Extras
from wilkins_shared.tables.asking import ask_choice, ask_measure, is_yes_no_question
from wilkins_shared.tables.reading.cells import escape_name, plain_spelling
from wilkins_shared.tables.record import RECORD_HEADING, record_columns
from wilkins_shared.tables.states import join_states
from wilkins_shared.tables.table import NO, Table
from wilkins_shared.tables.traits import NOT_APPLICABLE, Choice, Measure

_ROWS = ("question", "labels", "unit", "help", "after", "unless", "pictures", "part of")


class SheetRow(NamedTuple):
    cells: list[str]
    texts: Sequence[int]  # the cells that may hold more than a number
    shaded: Sequence[int] = ()  # the cells that a model filled in
    hidden: Sequence[int] = ()  # in the header, the columns to hide


@dataclass
class _Column:
    heading: str
    cells: int | list[str]  # the number of a yes/no question, or a text for each item
    says: dict[str, str] = field(default_factory=dict)  # its cells in the rows that describe columns
    holds: Sequence[int] = ()  # the yes/no questions whose cells it shows
    is_hidden: bool = False


def sheet_rows(table: Table, extras: Extras) -> Iterator[SheetRow]:
    record = [
        _Column(RECORD_HEADING, list(map(escape_name, cells)), {"type": "ignore"})
        for cells in record_columns(table)
    ]
    columns = [*_asking_columns(table, extras), *_item_columns(table, extras), *record]
    everywhere = range(len(columns) + 1)
    hidden = [place for place, column in enumerate(columns, 1) if column.is_hidden]
    legend = everywhere[len(everywhere) - len(record) :]
    yield SheetRow(["item", *(column.heading for column in columns)], everywhere, legend, hidden)
    rows = [row for row in _ROWS if any(column.says.get(row) for column in columns)]
    for row in (
        ["type"] * bool(rows or not _is_plain(table, columns)) + rows + ["cost"] * (table.costs is not None)
    ):
        said = [column.says.get(row, "") for column in columns]
        yield SheetRow([row, *(said if row == "type" else map(escape_name, said))], everywhere)
    asked = {place: each.cells for place, each in enumerate(columns, 1) if isinstance(each.cells, int)}
    written = {place: each.cells for place, each in enumerate(columns, 1) if isinstance(each.cells, list)}
    places, questions = np.array(list(asked), np.intp), np.array(list(asked.values()), np.intp)
    # In a sheet that never says no, a blank would read as no.
    unknown = "" if (table.answers == NO).any(axis=0)[questions].any() else "?"
    spellings = np.array(["0", "1", unknown], dtype=object)  # UNKNOWN, being -1, picks the last
    cells = np.empty(len(everywhere), object)
    place_of = {number: place for place, each in enumerate(columns, 1) for number in each.holds}
    for number, item in enumerate(table.items):
        cells[0], cells[places] = escape_name(item), spellings[table.answers[number, questions]]
        if table.probabilities is not None:
            chances = table.chances((number, questions))
            graded = (chances > 0) & (chances < 1)
            cells[places[graded]] = chances[graded].astype(str)
        cells[list(written)] = [texts[number] for texts in written.values()]
        labelled = (
            [] if table.model_labelled is None else np.flatnonzero(table.model_labelled[number]).tolist()
        )
        yield SheetRow(cells.tolist(), [0, *written], [place_of[question] for question in labelled])
    for text in extras.rows:
        yield SheetRow(["# " + text.removeprefix("# ")], [0])


def _is_plain(table: Table, columns: list[_Column]) -> bool:
    """Whether the cells are plainly answers about the items, so that other programs get no `type` row."""
    is_clear = table.probabilities is None or all(map(is_yes_no_question, table.questions))
    is_typed = any(column.says["type"] not in ("yes/no", "prior") for column in columns)
    return is_clear and not is_typed and not any(item.endswith(("?", "\uff1f")) for item in table.items)


def _asking_columns(table: Table, extras: Extras) -> Iterator[_Column]:
    owners = {table.question_pool.index(text): trait for trait in table.traits for text in trait.questions}
    is_compact: dict[Choice | Measure, bool] = {}
    for number, text in enumerate(table.questions):
        cost = "" if table.costs is None else repr(float(table.costs[number]))
        trait = owners.get(number)
        if trait and trait not in is_compact:
            compact = _compact_column(table, trait, extras.cells.get(trait.heading, {}))
            is_compact[trait] = compact is not None
            column = compact or _spelt_out_column(table, trait)
            column.says |= {"help": table.notes.help.get(trait.text, ""), "cost": cost}
            if trait.after and trait.after in table.askable_pool:
                column.says |= {"after": trait.after, "unless": join_states(trait.unless)}
            yield column
        if not trait or not is_compact[trait]:
            says = {"type": "yes/no", "help": table.notes.help.get(text, ""), "cost": cost}
            says |= (
                {"part of": trait.text} if trait else {"pictures": table.notes.state_pictures.get(text, "")}
            )
            yield _Column(escape_name(text), number, says, [number])


def _compact_column(table: Table, trait: Choice | Measure, written: Mapping[str, str]) -> _Column | None:
    """The trait as one column, if that asks the same yes/no questions and gives them the same cells."""
    numbers = [table.question_pool.index(text) for text in trait.questions]
    in_order = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    one_cost = table.costs is None or len(set(table.costs[numbers])) == 1
    if not in_order or not one_cost or any(text in table.notes.help for text in trait.questions):
        return None
    chances = table.chances((slice(None), numbers)).T
    needs_wording = trait.text != trait.heading or is_yes_no_question(trait.heading)
    for wording in [trait.text] if needs_wording else ["", trait.text]:
        if isinstance(trait, Measure):  # a unit that only the heading gives is not in the questions
            ways = [
                (
                    ask_measure(trait.heading, trait.low, trait.high, unit=unit, wording=wording),
                    _number_column(trait, wording, unit),
                )
                for unit in dict.fromkeys([trait.unit, ""])
            ]
        elif len(set(map(plain_spelling, trait.states)) - {""}) == len(trait.states):
            shown = chances > 0.5
            cells = [
                written.get(item) or join_states(list(compress(trait.states, states)))
                for item, states in zip(table.items, shown.T.tolist(), strict=True)
            ]
            known = np.array(list(map(bool, cells)))
            again = ask_choice(
                trait.heading, trait.states, shown, known, options=trait.options, wording=wording
            )
            ways = [(again, _choice_column(table, trait, cells, range(len(numbers)), wording))]
        else:
            return None
        for again, column in ways:
            is_same = again.questions == trait.questions and np.array_equal(
                again.chances.astype(np.float32), chances, True
            )
            if is_same and (getattr(trait, "unit", "") in ("", getattr(again.trait, "unit", ""))):
                column.holds = numbers
                return column
    return None


def _spelt_out_column(table: Table, trait: Choice | Measure) -> _Column:
    wording = "" if trait.text == trait.heading else trait.text
    if isinstance(trait, Measure):
        return _number_column(trait, wording, trait.unit)
    order = np.argsort([table.question_pool.index(text) for text in trait.questions]).tolist()
    return _choice_column(table, trait, [""] * len(table.items), order, wording)


def _choice_column(
    table: Table, choice: Choice, cells: list[str], order: Sequence[int], wording: str
) -> _Column:
    labels = join_states([choice.states[at] for at in order], [choice.options[at] for at in order])
    paths = map(table.notes.state_pictures.get, choice.questions)
    pictured = {state: path for state, path in zip(choice.states, paths, strict=True) if path}
    pictures = join_states(list(pictured), list(pictured.values()))
    says = {"type": "choice", "question": wording, "labels": labels, "pictures": pictures}
    return _Column(escape_name(choice.heading), cells, says)


def _number_column(measure: Measure, wording: str, unit: str) -> _Column:
    cells = list(map(_range_text, measure.low.tolist(), measure.high.tolist()))
    return _Column(escape_name(measure.heading), cells, {"type": "number", "question": wording, "unit": unit})


def _range_text(low: float, high: float) -> str:
    """In words, since a spreadsheet takes 4-10 for a date, and -4 to 2 for a formula."""
    first, last = (repr(float(end)).removesuffix(".0") for end in (low, high))
    if np.isnan(low):
        return "" if np.isnan(high) else NOT_APPLICABLE
    if np.isinf(low) or np.isinf(high):
        return f"up to {last}" if np.isinf(low) else f"at least {first}"
    return first if low == high else f"{'from ' * first.startswith('-')}{first} to {last}"


def _item_columns(table: Table, extras: Extras) -> Iterator[_Column]:
    """The columns that ask nothing: those of the sheet that was read, or else the table's own notes."""
    notes, kept = table.notes, {column.says["type"] for column in extras.columns}
    texts = {
        "second-name": notes.second_names,
        "description": notes.descriptions,
        "picture": notes.pictures,
        "link": notes.links,
    }
    for role, by_item in texts.items():
        if role not in kept and any(cells := [escape_name(by_item.get(item, "")) for item in table.items]):
            yield _Column(role.replace("-", " "), cells, {"type": role})
    if table.priors is not None:
        yield _Column("prior", list(map(repr, table.priors.tolist())), {"type": "prior"})
    for heading, by_item, says, is_hidden in extras.columns:
        cells = [escape_name(by_item.get(item, "")) for item in table.items]
        yield _Column(escape_name(heading), cells, says, is_hidden=is_hidden)
