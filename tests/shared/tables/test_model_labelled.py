"""The record of which cells a model filled in."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from openpyxl import load_workbook

from tests.shared.tables.contents import assert_same, contents
from tests.shared.tables.synthetic import named_table
from tests.shared.tables.test_writing import tables, tables_with_traits
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.labelling import with_model_cells, with_model_columns
from wilkins_shared.tables.table import Manifest, Table
from wilkins_solver.answerers.learning import ConfirmedGame, learn_from
from wilkins_solver.evaluation.fitting import fit_table

BIRDS = """name,flies,colour,prior
help,In the wild.,,
cost,2,1,
robin,yes,red,3
crow,,,2
emu,0.25,brown,1
swan,,white,1
"""
NAN = np.nan


@pytest.fixture
def birds(load):
    """The model says that the crow and the swan fly, and that the crow is brown."""
    margins = np.array([[9, 9, 9, 9], [3.25, 0.5, -2, -4], [9, 9, 9, 9], [NAN, 9, 9, 9]])
    return with_model_cells(load(BIRDS), ~(margins < 0), margins)


def labelled(table):
    return {
        item: [table.questions[column] for column in np.flatnonzero(row)]
        for item, row in zip(table.items, table.model_labelled, strict=True)
        if row.any()
    }


def test_only_blanks_are_filled(birds):
    assert contents(birds) == {"flies": [1, 1, 0.25, 1], "colour": ["red", "brown", "brown", "white"]}
    assert labelled(birds) == {"crow": birds.questions, "swan": ["flies"]}
    np.testing.assert_equal(birds.margins[:, 0], [NAN, 3.25, NAN, NAN])


def test_new_columns_keep_the_rest(birds):
    wider = with_model_columns(birds, ["is it big?"], [[0], [-1], [1], [1]], [[-5], [NAN], [6], [1]])
    assert_same(wider.select(questions=birds.questions), birds)
    assert wider.model_labelled[:, -1].tolist() == [True, False, True, True]
    np.testing.assert_equal(wider.margins[:, -1], [-5, NAN, 6, 1])
    assert wider.costs[-1] == 1


def test_a_built_table_stays_the_models_and_stops_being_exact():
    built = named_table([[1], [-1]], manifest=Manifest("model-labelled", "oracle", "store"))
    wider = with_model_columns(built, ["new?"], [[1], [0]])
    assert wider.model_labelled.tolist() == [[True, True], [False, True]]
    assert (wider.manifest.oracle_id, wider.manifest.store_id) == (None, None)


@st.composite
def tables_with_records(draw):
    table = draw(tables() | tables_with_traits())
    record = draw(arrays(bool, table.shape)) & (table.answers >= 0)
    margins = np.where(record, draw(arrays(np.float32, table.shape)), NAN)
    return replace(table, model_labelled=record, margins=None if np.isnan(margins).all() else margins + 0)


@pytest.mark.parametrize(("ending", "examples"), [("csv", 100), ("tsv", 10), ("xlsx", 10), ("npz", 10)])
def test_the_record_reads_back_the_same(tmp_path, ending, examples):
    @settings(max_examples=examples, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
    @given(tables_with_records())
    def round_trip(table):
        table.save(tmp_path / f"table.{ending}")
        again = Table.load(tmp_path / f"table.{ending}")
        assert again.questions == table.questions
        for name in ("answers", "model_labelled", "margins"):
            np.testing.assert_equal(getattr(again, name), getattr(table, name))

    round_trip()


def test_a_record_too_long_for_one_cell(tmp_path):
    table = named_table(margins=np.random.default_rng(0).normal(size=(2, 1500)))
    table = replace(table, model_labelled=np.ones(table.shape, bool))
    table.save(tmp_path / "wide.xlsx")
    assert_same(Table.load(tmp_path / "wide.xlsx"), table)


def test_a_workbook_shades_them_and_a_changed_cell_is_the_persons(birds, tmp_path):
    birds.save(path := tmp_path / "birds.xlsx")
    book = load_workbook(path)
    rows = {row[0].value: row for row in book.active.iter_rows()}
    shaded = [(name, cell.column_letter) for name, row in rows.items() for cell in row if cell.fill.fill_type]
    assert shaded == [("item", "E"), ("crow", "B"), ("crow", "C"), ("swan", "B")]
    rows["crow"][2].value, rows["crow"][0].value, rows["swan"][1].value = "white", "rook", "probably"
    book.save(path)
    edited = Table.load(path)
    assert labelled(edited) == {"rook": ["flies"]}
    assert edited.margins[~np.isnan(edited.margins)].tolist() == [3.25]


def test_a_csv_may_be_sorted_and_lose_its_type_row(birds, tmp_path):
    birds.save(path := tmp_path / "birds.csv")
    header, _, *rows = csv.reader(path.read_text().splitlines())
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows[:3], *sorted(rows[3:])])
    assert_same(Table.load(path).select(birds.items), birds)


def test_faults_in_the_record_are_told(load, caplog):
    table = load("name,can fly,Model_Labelled\nowl,1,flies = yes (+2)\ncow,0,can fly = no\n")
    assert labelled(table) == {"cow": ["can fly"]} and "no longer asks, such as 'flies'" in caplog.text
    with pytest.raises(InvalidInput, match=r"\[C3\].*not a list of a model's answers"):
        load("name,flies,model-labelled\nowl,1,flies = yes\ncow,0,checked\n")


def test_a_persons_column_of_that_name_is_a_question(load):
    table = load("name,big,model-labelled\nmnist,0,no\nalpaca,1,yes\n")
    assert table.questions == ["big", "model-labelled"] and table.model_labelled is None


def test_learning_keeps_what_the_players_did_not_overturn(birds):
    games = [ConfirmedGame("crow", {"flies": "no"})] * 3 + [ConfirmedGame("owl", {"flies": "yes"})]
    learned = learn_from(birds, games, add_items_after=1).table
    assert learned.items[-1] == "owl"
    assert labelled(learned) == {"crow": birds.questions[1:], "swan": ["flies"]}


def test_fitting_to_larger_pools_keeps_the_record_and_the_numbers(load):
    table = load("name,flies,legs,model-labelled\nowl,1,2,flies = yes\ncow,0,4,\n")
    with pytest.warns(UserWarning, match="no answers for: ant"):
        fitted = fit_table(table, ["ant", *table.items], table.questions)
    assert labelled(fitted) == {"owl": ["flies"]} and contents(fitted)["legs"] == [2, 4, None]


@pytest.mark.parametrize("name", ["table-v3.npz", "model-labelled-v1.csv"])
def test_the_stored_formats_still_load(birds, name):
    assert_same(Table.load(FIXTURES / name), birds)
