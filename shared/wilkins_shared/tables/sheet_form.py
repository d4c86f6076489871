"""Lays a table out as a sheet that reads back the same, with no options.

A choice or a number takes one column, as a person would write it. Where that column would not give back the
same yes/no cells, as after learning from games, those follow it in columns of their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.tables.asking import Asked, ask_choice, ask_measure
from wilkins_shared.tables.reading.headings import is_yes_no_question
from wilkins_shared.tables.reading.kinds import could_be_amounts
from wilkins_shared.tables.reading.layout import Remarks
from wilkins_shared.tables.reading.provenance import RECORD_HEADING, record_columns
from wilkins_shared.tables.reading.spellings import escape_name, plain_spelling
from wilkins_shared.tables.reading.states import join_states
from wilkins_shared.tables.table import NO, Table
from wilkins_shared.tables.traits import Choice, Measure

_ROLES = ("type", "question", "labels", "unit", "help", "after", "part of")


class SheetRow(NamedTuple):
    cells: list[str]
    texts: Sequence[int]  # the cells that may hold more than a number
    shaded: Sequence[int] = ()  # the cells that a model filled in


@dataclass
class _Column:
    heading: str
    cells: int | list[str]  # the number of a yes/no question, or a text for each item
    says: dict[str, str] = field(default_factory=dict)  # its cells in the rows that describe columns
    cost: str = ""
    holds: Sequence[int] = ()  # the yes/no questions whose cells it shows


def sheet_rows(table: Table, remarks: Sequence[Remarks] = ()) -> Iterator[SheetRow]:
    record = [_Column(RECORD_HEADING, cells, {"type": "ignore"}) for cells in record_columns(table)]
    aside = [
        _Column(escape_name(heading), list(map(escape_name, cells)), {"type": "ignore"})
        for heading, cells in remarks
    ]
    columns = [*_asking_columns(table), *_item_columns(table), *aside, *record]
    everywhere = range(len(columns) + 1)
    legend = everywhere[len(everywhere) - len(record) :]
    yield SheetRow(["item", *(column.heading for column in columns)], everywhere, legend)
    roles = [role for role in _ROLES if any(column.says.get(role) for column in columns)]
    for role in dict.fromkeys(["type", *roles] if roles else ()):  # after `type`, none is taken for an item
        yield SheetRow([role, *(escape_name(column.says.get(role, "")) for column in columns)], everywhere)
    if table.costs is not None:
        yield SheetRow(["cost", *(column.cost for column in columns)], [0])
    asked = {place: each.cells for place, each in enumerate(columns, 1) if isinstance(each.cells, int)}
    written = {place: each.cells for place, each in enumerate(columns, 1) if isinstance(each.cells, list)}
    places, questions = np.array(list(asked), np.intp), np.array(list(asked.values()), np.intp)
    # In a sheet that never says no, a blank would read as no.
    unknown = "" if (table.answers == NO).any(axis=0)[questions].any() else "?"
    spellings = np.array(["0", "1", unknown], dtype=object)  # UNKNOWN, being -1, picks the last
    cells = np.empty(len(everywhere), object)
    place_of = {number: place for place, each in enumerate(columns, 1) for number in each.holds}
    for row, item in enumerate(table.items):
        cells[0], cells[places] = escape_name(item), spellings[table.answers[row, questions]]
        if table.probabilities is not None:
            chances = table.chances((row, questions))
            graded = (chances > 0) & (chances < 1)
            cells[places[graded]] = chances[graded].astype(str)
        cells[list(written)] = [texts[row] for texts in written.values()]
        labelled = [] if table.model_labelled is None else np.flatnonzero(table.model_labelled[row]).tolist()
        yield SheetRow(cells.tolist(), [0, *written], [place_of[number] for number in labelled])


def _asking_columns(table: Table) -> Iterator[_Column]:
    owners = {table.question_pool.index(text): trait for trait in table.traits for text in trait.questions}
    is_compact: dict[Choice | Measure, bool] = {}
    for number, text in enumerate(table.questions):
        cost = "" if table.costs is None else repr(float(table.costs[number]))
        trait = owners.get(number)
        if trait and trait not in is_compact:
            compact = _compact_column(table, trait)
            is_compact[trait] = compact is not None
            column = compact or _spelt_out_column(table, trait)
            after = trait.after if trait.after and trait.after in table.askable_pool else ""
            column.says |= {"help": table.notes.help.get(trait.text, ""), "after": after}
            column.cost = cost
            column.holds = list(map(table.question_pool.index, trait.questions)) if compact else ()
            yield column
        if not trait or not is_compact[trait]:
            says = {"help": table.notes.help.get(text, ""), "part of": trait.text if trait else ""}
            if table.probabilities is not None and could_be_amounts(text):
                says["type"] = "yes/no"
            yield _Column(escape_name(text), number, says, cost, [number])


def _compact_column(table: Table, trait: Choice | Measure) -> _Column | None:
    """The trait as one column, if the reader would make the same yes/no questions and cells of it."""
    numbers = [table.question_pool.index(text) for text in trait.questions]
    in_order = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    one_cost = table.costs is None or len(set(table.costs[numbers])) == 1
    if not in_order or not one_cost or any(text in table.notes.help for text in trait.questions):
        return None
    chances = table.chances((slice(None), numbers)).T
    shown = chances > 0.5
    if isinstance(trait, Choice):
        keys = set(map(plain_spelling, trait.states)) - {""}
        if len(keys) < len(trait.states) or (~shown.any(axis=0) & ~np.isnan(chances[0])).any():
            return None
    needs_wording = trait.text != trait.heading or is_yes_no_question(trait.heading)
    for wording in [trait.text] if needs_wording else ["", trait.text]:
        again = _ask_again(trait, shown, wording)
        if again.questions == trait.questions and np.array_equal(
            again.chances.astype(np.float32), chances, True
        ):
            if isinstance(trait, Measure):
                return _number_column(trait, wording)
            cells = [join_states(list(compress(trait.states, states))) for states in shown.T.tolist()]
            return _choice_column(trait, cells, range(len(numbers)), wording)
    return None


def _ask_again(trait: Choice | Measure, shown: NDArray[np.bool_], wording: str) -> Asked:
    if isinstance(trait, Measure):
        return ask_measure(trait.heading, trait.low, trait.high, unit=trait.unit, wording=wording)
    known = np.asarray(shown.any(axis=0))
    return ask_choice(trait.heading, trait.states, shown, known, options=trait.options, wording=wording)


def _spelt_out_column(table: Table, trait: Choice | Measure) -> _Column:
    wording = "" if trait.text == trait.heading else trait.text
    if isinstance(trait, Measure):
        return _number_column(trait, wording)
    order = np.argsort([table.question_pool.index(text) for text in trait.questions]).tolist()
    return _choice_column(trait, [""] * len(table.items), order, wording)


def _choice_column(choice: Choice, cells: list[str], order: Sequence[int], wording: str) -> _Column:
    labels = join_states(
        [choice.states[state] for state in order], [choice.options[state] for state in order]
    )
    return _Column(
        escape_name(choice.heading), cells, {"type": "choice", "question": wording, "labels": labels}
    )


def _number_column(measure: Measure, wording: str) -> _Column:
    cells = list(map(_range_text, measure.low.tolist(), measure.high.tolist()))
    return _Column(
        escape_name(measure.heading), cells, {"type": "number", "question": wording, "unit": measure.unit}
    )


def _range_text(low: float, high: float) -> str:
    """In words, since a spreadsheet takes 4-10 for a date, and -4 to 2 for a formula."""
    first, last = (repr(float(end)).removesuffix(".0") for end in (low, high))
    if np.isnan(low) or low == high:
        return "" if np.isnan(low) else first
    if np.isinf(low) or np.isinf(high):
        return f"up to {last}" if np.isinf(low) else f"at least {first}"
    return f"{'from ' * first.startswith('-')}{first} to {last}"


def _item_columns(table: Table) -> Iterator[_Column]:
    for kind, addresses in (("picture", table.notes.pictures), ("link", table.notes.links)):
        if any(cells := [escape_name(addresses.get(item, "")) for item in table.items]):
            yield _Column(kind, cells, {"type": kind})
    if table.priors is not None:
        yield _Column("prior", list(map(repr, table.priors.tolist())))
