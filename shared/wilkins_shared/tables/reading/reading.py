"""How a grid becomes a table, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wilkins_shared.tables.states import SURE_MARKS

MAX_STATES = 200  # of a choice, unless its `labels` row lists more


@dataclass(frozen=True)
class Shape:
    """Where the table lies in its grid, and which way its items run."""

    header: int  # its row's number in the file
    headings: Sequence[str]  # for each of the grid's columns
    rows: Sequence[int]  # the grid's rows under the header
    columns: Sequence[int]  # the grid's columns that are read
    left_out: Mapping[int, str]  # why each other row of the grid is no part of the table
    layout: str = "rows"
    keys: tuple[int, ...] = ()  # columns: the column of questions. long: those of names, questions and values
    merge_rows: bool = False


@dataclass(frozen=True)
class ColumnReading:
    role: str  # one of `ROLES`, or "counts", "score", "told" or "record"
    why: str = ""  # it is ignored
    is_stated: bool = False  # by the user, so a cell that does not fit is left out, where it would be refused
    wording: str = ""  # unless the heading is asked
    answers: Mapping[str, float] = field(default_factory=dict)  # the marks that mean something else here
    scale: float = 1  # of counts
    decimal: str = "."
    unit: str = ""
    separators: tuple[str, ...] = SURE_MARKS  # between states
    states: Mapping[str, tuple[str, str]] = field(
        default_factory=dict
    )  # by spelling: the state, and its label


@dataclass(frozen=True)
class Reading:
    """Rows and columns are counted in the frame that `shape` gives, which has a row for each item."""

    shape: Shape
    names: int  # their column
    items: Sequence[int]  # their rows
    described: Mapping[str, int]  # the rows such as "help", which say something of each column
    left_out: Mapping[int, str]  # why each other row is no item
    columns: Mapping[int, ColumnReading] = field(default_factory=dict)
    blanks: Mapping[int, str] = field(default_factory=dict)  # by column: what a blank stands for
    unknown: frozenset[str] = frozenset()  # more spellings of unknown
    unstudied: Sequence[int] = ()  # the items with only a name, whose blanks are unknown whatever others' are
