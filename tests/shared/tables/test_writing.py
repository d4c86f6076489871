import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from openpyxl import load_workbook

from tests.shared.tables.contents import assert_same
from tests.shared.tables.synthetic import named_table
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.asking import ask_choice, ask_measure
from wilkins_shared.tables.assembly import assemble
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import Manifest, Table
from wilkins_shared.tables.traits import NO_NUMBER

FORMULAS = ["=1+1", "+A1", "-2", "@SUM(A1)", "\uff1d1", "a;=1", "b\t=1"]
AWKWARD = [
    *FORMULAS,
    "'=x",
    "'tis",
    "cost",
    "prior",
    "Total",
    "item",
    "id",
    "#",
    "yes",
    "help",
    "type",
    "name",
    "height (m)",
    "photo",
    "unknown",
    "a (",
    "b)",
    "red/blue",
    "4-10",
    "is it?",
    "1=2",
    "1",
    'a "b", c',
    "d\ne",
    "#N/A",
    "#REF!",
    "# note",
    "NA",
    "pictures",
    "2026-04-06",
]
NAMES = st.lists(
    st.sampled_from(AWKWARD) | st.text("aé猫 ,;|'\"=#?01", min_size=1, max_size=5).filter(str.strip),
    min_size=1,
    max_size=5,
    unique_by=name_key,
)


@st.composite
def tables(draw):
    items, questions = draw(NAMES), draw(NAMES)
    chance = (
        st.sampled_from([0, 1, np.nan]) | st.floats(0, 1, width=32)
        if draw(st.booleans())
        else st.sampled_from([0, 1, np.nan])
    )
    chances = draw(arrays(np.float32, (len(items), len(questions)), elements=chance))
    weight = st.integers(1, 10**7).map(lambda number: number / 1000)
    return Table(
        items,
        questions,
        np.where(np.isnan(chances), -1, chances > 0.5),
        probabilities=chances if ((chances > 0) & (chances < 1)).any() else None,
        priors=draw(st.none() | arrays(np.float64, len(items), elements=weight)),
        costs=draw(st.none() | arrays(np.float64, len(questions), elements=weight)),
    )


@pytest.mark.parametrize(("ending", "examples"), [("csv", 300), ("tsv", 100), ("xlsx", 25), ("npz", 20)])
def test_an_export_reads_back_the_same(tmp_path, ending, examples):
    @settings(max_examples=examples, deadline=None, derandomize=True, database=None)
    @given(tables())
    def round_trip(table):
        table.save(tmp_path / f"table.{ending}")
        again = Table.load(tmp_path / f"table.{ending}")
        assert (again.items, again.questions) == (table.items, table.questions)
        np.testing.assert_equal(again.arrays, table.arrays)

    round_trip()


@st.composite
def tables_with_traits(draw):
    items, (heading, *wordings) = draw(NAMES), draw(NAMES)
    states = [" ".join(state.split()) for state in draw(NAMES)]
    shown = draw(arrays(bool, (len(states), len(items))))
    labels = [f"{number} {draw(NAMES)[0]}".strip() for number in range(len(states))]
    wording = wordings[0].strip() if wordings else ""
    choice = ask_choice(heading.strip(), states, shown, shown.any(axis=0), options=labels, wording=wording)
    ends = st.sampled_from(
        [
            NO_NUMBER,
            (np.nan, np.nan),
            (-np.inf, 0.1),
            (-2.5, 1),
            (0.123456789012, 1.234),
            (1, 1),
            (1e20, np.inf),
        ]
    )
    low, high = np.array([(0, 3), *(draw(ends) for _ in items[1:])]).T
    measure = ask_measure("span", low, high, unit=draw(st.sampled_from(["", "m2", "%", "$"])))
    if draw(st.booleans()):
        waiting = replace(measure.trait, after=choice.questions[0], unless=tuple(labels[:2]))
        measure = replace(measure, trait=waiting)
    table = assemble(Path(), items, [replace(choice, help=draw(NAMES)[0].strip()), measure])
    first = table.items[0]
    notes = {
        "second_names": {first: draw(NAMES)[0].strip()},
        "descriptions": {item: draw(NAMES)[0].strip() for item in table.items},
        "pictures": {first: "img/a, b.png"},
        "links": {first: "https://example.org/?a=1;b"},
        "state_pictures": {table.questions[0]: "img/=(1).png"},
    }
    kept = draw(st.sets(st.sampled_from(list(notes))))
    table = replace(table, notes=replace(table.notes, **{name: notes[name] for name in kept}))
    if draw(st.booleans()):  # as learning or a selection leaves it
        return replace(table, answers=np.where(table.answers == 0, 1, table.answers), probabilities=None)
    return table


@pytest.mark.parametrize(("ending", "examples"), [("csv", 100), ("tsv", 15), ("xlsx", 15), ("npz", 10)])
def test_choices_and_numbers_read_back_the_same(tmp_path, ending, examples):
    @settings(max_examples=examples, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
    @given(tables_with_traits())
    def round_trip(table):
        table.save(tmp_path / f"table.{ending}")
        assert_same(Table.load(tmp_path / f"table.{ending}"), table)

    round_trip()


def test_a_choice_is_exported_as_a_person_would_write_it(load, tmp_path):
    load("name,colour,length\nrobin,red/brown,12-14\ncrow,black,45+\n").save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "item,colour,length",
        "type,choice,number",
        'labels,"black; brown; red",',
        'robin,"brown; red",12 to 14',
        "crow,black,at least 45",
    ]


def test_no_exported_cell_is_a_formula(tmp_path):
    table = Table(FORMULAS, FORMULAS, np.eye(len(FORMULAS)) - np.eye(len(FORMULAS), k=1))
    table.save(tmp_path / "table.csv")
    table.save(tmp_path / "table.xlsx")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@\uff1d")) for cell in cells)
    sheet = load_workbook(tmp_path / "table.xlsx").active
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}


@pytest.mark.parametrize(
    ("table", "name", "error"),
    [
        (named_table([[1]]), "table.json", InvalidInput),
        (Table(["bell\a"], ["q"], [[1]]), "table.xlsx", InvalidInput),
        (named_table(np.zeros((2001, 1000))), "table.xlsx", TooLarge),
    ],
)
def test_a_refused_export_leaves_the_old_file(tmp_path, table, name, error):
    (tmp_path / name).write_text("old")
    with pytest.raises(error):
        table.save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_format_1_still_loads():
    table = Table.load(FIXTURES / "table-v1.npz")
    assert (table.items, table.questions) == (["cat", "émeu"], ["can it fly?", "is it big?"])
    assert table.manifest == Manifest("model-labelled", "oracle", "store", "stub", "model", 1, 0.01, 0.1)
    expected = {
        "answers": [[0, -1], [0, 1]],
        "margins": [[-4, np.nan], [-0.5, 2]],
        "probabilities": [[0, np.nan], [0.25, 1]],
        "priors": [3, 1],
        "costs": [1, 2.5],
    }
    np.testing.assert_equal(table.arrays, expected)


def test_a_damaged_npz(tmp_path):
    path = tmp_path / "table.npz"
    named_table(np.eye(9)).save(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InvalidInput, match="cut short"):
        Table.load(path)
