"""What only a workbook has: merged, hidden, linked and broken cells, and other worksheets."""

import shutil
import zipfile

import pytest
from openpyxl import Workbook, load_workbook

from tests.shared.tables.contents import assert_same, contents
from tests.shared.tables.offered import offered
from tests.support.paths import FIXTURES
from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.formats import ReadOptions, read_with_extras, write_table
from wilkins_shared.tables.table import Table

HIDDEN = FIXTURES / "untidy" / "more" / "hidden.xlsx"


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_each_format_gives_the_same_table(tmp_path, ending):
    path = shutil.copy(FIXTURES / "workbooks" / f"trees.{ending}", tmp_path)
    table = Table.load(path)
    assert table.items == ["oak", "birch", "holly"]
    assert contents(table) == {"evergreen": [0, 0, 1], "height": [(20, 40), 25, 7.5], "native": [1, 1, 0]}
    assert table.notes.links == {name: f"https://example.org/{name}" for name in table.items}
    assert Table.load(path, hidden=True).items[-1] == "draft"
    message, tables = offered(path, sheet="Broken")
    assert "[B3]" in message and "'#DIV/0!' is an error" in message and "[C2]" in message
    assert contents(next(iter(tables.values()))) == {"legs": [4, None, 6], "petals": [None, 5, 8]}


def test_headings_in_two_rows_under_a_merged_title(tmp_path):
    book = Workbook()
    for row in (
        ["Trees of the park"],
        ["name", "leaf", None, "flower", None],
        [None, "colour", "edge", "colour", "scented"],
        ["oak", "green", "lobed", "green", "no"],
        ["lime", "pale", "toothed", "yellow", "yes"],
    ):
        book.active.append(row)
    for area in ("A1:E1", "A2:A3", "B2:C2", "D2:E2"):
        book.active.merge_cells(area)
    book.save(tmp_path / "trees.xlsx")
    table = Table.load(tmp_path / "trees.xlsx")
    assert (table.items, list(contents(table))) == (
        ["oak", "lime"],
        ["scented", "leaf colour", "edge", "flower colour"],
    )


def test_what_is_hidden_reaches_no_export_but_stays_hidden_in_a_filled_workbook(tmp_path):
    table, extras = read_with_extras(HIDDEN, ReadOptions())
    write_table(table, tmp_path / "filled.csv", extras)
    assert not any(word in (tmp_path / "filled.csv").read_text() for word in ("Plot", "DRAFT"))
    write_table(table, tmp_path / "filled.xlsx", extras)
    assert_same(Table.load(tmp_path / "filled.xlsx"), table)
    own, other = load_workbook(tmp_path / "filled.xlsx")
    assert own["D1"].value == "Site (confidential)" and own.column_dimensions["D"].hidden
    assert own.cell(own.max_row, 1).value == "DRAFT do not publish" and own.row_dimensions[own.max_row].hidden
    assert list(other.values) == list(load_workbook(HIDDEN)["More species"].values)


def test_text_stays_text(tmp_path):
    names = ["#N/A", "#REF!", "007", "12", "TRUE"]
    Table(names, ["#NAME?"], [[1], [0], [1], [0], [1]]).save(tmp_path / "table.xlsx")
    column = [row[0] for row in load_workbook(tmp_path / "table.xlsx").active.iter_rows()]
    assert {cell.data_type for cell in column} == {"s"} and "#N/A" in [cell.value for cell in column]
    assert Table.load(tmp_path / "table.xlsx").items == names


def test_a_small_ods_that_repeats_a_cell_without_end_is_refused(tmp_path):
    cell = '<table-cell number-columns-repeated="9999"><p>x</p></table-cell>'
    table = f'<table name="S"><table-row number-rows-repeated="999999">{cell}</table-row></table>'
    with zipfile.ZipFile(tmp_path / "bomb.ods", "w") as archive:
        archive.writestr(
            "content.xml", f"<document><body><spreadsheet>{table}</spreadsheet></body></document>"
        )
    with pytest.raises(TooLarge):
        Table.load(tmp_path / "bomb.ods")
