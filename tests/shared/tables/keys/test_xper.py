import csv

import openpyxl
import pytest

from tests.shared.tables.contents import assert_same, contents
from tests.shared.tables.keys.samples import KEYS, read, sample
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table


@pytest.mark.parametrize("changes", [[], [('";"', '","')], [('"";', '\ufeff"pot";')], [("\n", "\r\n")]])
def test_braces_keep_a_state_whole(changes):
    key = sample("xper.csv", *changes)
    assert (key.table.items[0], len(key.table.items), key.left_out) == ("Pot alpha", 6, [])
    assert contents(key.table) == {
        "Handle": ["wooden+steel", "steel", "wooden", "wooden+steel", "clay", "clay"],
        "Lid": ["present", "absent", "present", "absent", None, "present"],
        "Lid knob": ["round; with a hole", "not applicable", "flat", "not applicable", None, "flat"],
        "Spout": ["short", None, "long", "long", "short", None],
    }


def test_numbers_are_read_and_what_is_not_understood_is_named():
    key = read(';lid;height;depth\njar;{a}&{b};"[1.5;3]";about 2\nurn;{b};7;3\ncup;{a};not applicable;4\n')
    assert contents(key.table)["height"] == [(1.5, 3), 7, None]
    assert key.table.traits[1].is_inapplicable.tolist() == [False, False, True]
    assert key.left_out == ["'depth', where 'about 2' is no state, number or range"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"{steel}";', '"steel";', "'Handle' of 'Pot beta' is 'steel'"),
        ('"{clay}";"?";', '"?";', "Row 6 has 4 cells, but the header has 5"),
        ('"Pot gamma"', '""', "Row 4 has no name"),
        ('"Pot zeta"', '"Pot "zeta', "Line 7 is not valid CSV"),
    ],
)
def test_faults(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        sample("xper.csv", (old, new))


@pytest.mark.parametrize(
    "text",
    [
        ",tags\n0,{'a': 1}\n1,{'b': 2}\n",
        'name,tags\nowl,"{bird,night}"\nbat,{night}\n',
        "name,spout\njug,not described\nmug,short\n",
    ],
)
def test_other_sheets_are_not_taken_for_it(text):
    assert read(text) is None


def test_saved_as_a_workbook_it_reads_the_same(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader((KEYS / "xper.csv").read_text().splitlines(), delimiter=";"):
        book.active.append(row)
    book.save(tmp_path / "xper.xlsx")
    assert_same(Table.load(tmp_path / "xper.xlsx"), sample("xper.csv").table)
