from dataclasses import replace
from math import inf

import pytest

from tests.shared.tables.contents import assert_same, contents
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Notes

KEY = (FIXTURES / "key.sdd.xml").read_text()


@pytest.mark.parametrize("name", ["key.sdd.xml", "table-v2.npz"])
def test_a_key_and_its_copy_in_format_2(name):
    table = Table.load(FIXTURES / name)
    assert table.items == ["Alpha alba", "Beta", "Gamma", "Delta"]
    assert contents(table) == {
        "Wings": ["present", "absent", "present+absent", None],
        "Wing colour": ["red; glossy+blue", "not applicable", "blue+not applicable", "not applicable"],
        "Wingspan": [(4, 9.5), None, (18, 22), (30, inf)],
    }
    assert [trait.after for trait in table.traits] == [None, "Wings", "Wings"]
    assert table.traits[2].unit == "mm"
    assert table.notes == Notes({"Wings": "Look under the case."}, {"Alpha alba": "images/alpha alba.jpg"})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_key_survives_as_a_sheet(load, tmp_path, ending):
    table = load(KEY.replace("UTF-8", "UTF-16").encode("utf-16"), "key.txt")
    table.save(tmp_path / f"key.{ending}")
    assert_same(Table.load(tmp_path / f"key.{ending}"), table)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<Datasets ", '<!DOCTYPE Datasets [<!ENTITY a "b">]><Datasets ', "declares XML entities"),
        (
            "<Datasets ",
            '<!DOCTYPE Datasets [<!ENTITY a SYSTEM "other.txt">]><Datasets ',
            "declares XML entities",
        ),
        ("</Datasets>", "", "not well-formed"),
        ("CodedDescription", "Other", "must be SDD"),
        (
            '<State ref="red"/>',
            '<State ref="absent"/>',
            "'Alpha alba' has the state 'absent', which 'Wing colour' lacks",
        ),
        ('<Categorical ref="wings">', '<Categorical ref="legs">', "'legs' is used, but not defined"),
        ('value="9.5"', 'value="long"', "'Wingspan' of 'Alpha alba' is 'long'"),
    ],
)
def test_faults(load, old, new, message):
    with pytest.raises(InvalidInput, match=rf"key\.xml: .*{message}"):
        load(KEY.replace(old, new), "key.xml")


@pytest.mark.parametrize("notes", [Notes(pictures={"Beta": "../a.png"}), Notes(links={"Beta": "file:///a"})])
def test_an_npz_cannot_point_elsewhere(load, tmp_path, notes):
    replace(load(KEY), notes=notes).save(tmp_path / "key.npz")
    with pytest.raises(InvalidInput, match="outside its folder, or a link"):
        Table.load(tmp_path / "key.npz")
