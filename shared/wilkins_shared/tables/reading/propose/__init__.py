"""Grid + options → a Reading, or a `Doubt` with each meaning. Nothing else in the reader infers.

It works from the outside in. `shape` finds the header and the rows, `rows` the names and the items among
them, `layout` doubts whether those are items at all, `roles` says what each column is, and `marks` how its
cells are written.
"""

from dataclasses import replace

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.grid import Grid
from wilkins_shared.tables.reading.cells import parse
from wilkins_shared.tables.reading.frame import arrange
from wilkins_shared.tables.reading.options import ReadOptions
from wilkins_shared.tables.reading.propose.layout import doubt_layout, rearranged
from wilkins_shared.tables.reading.propose.marks import unstudied
from wilkins_shared.tables.reading.propose.roles import Roles
from wilkins_shared.tables.reading.propose.rows import find_names, find_wording, sort_rows
from wilkins_shared.tables.reading.propose.shape import find_shape
from wilkins_shared.tables.reading.reading import Reading


def propose(grid: Grid, options: ReadOptions) -> Reading:
    shape = find_shape(grid, options)
    if not shape.rows:
        raise InvalidInput(f"{grid.path} has a header in row {shape.header}, but no items below it.")
    whole = arrange(grid, shape := rearranged(grid, shape, options))
    stated = {whole.column_named(name).index: role for name, role in options.column.items() if role != "name"}
    side, wording = find_wording(whole, stated)
    names = (
        find_names(whole, options, stated | side) if shape.layout in ("rows", "lists") else whole.columns[0]
    )
    reading = replace(
        sort_rows(names, shape, stated | side),
        blanks={whole.column_named(name).index: text for name, text in options.blank.items()},
        unknown=frozenset(parse(text).spelling for text in options.unknown),
    )
    if not reading.items:
        raise InvalidInput(f"{grid.path} has rows that describe its columns, but no items below them.")
    frame = whole.of_items(reading)
    names = frame.columns.get(names.index, names)
    doubt_layout(names, options, bool(wording))
    columns = Roles(names, options, stated | side, wording).read()
    return replace(reading, columns=columns, unstudied=unstudied(frame, columns, options))
