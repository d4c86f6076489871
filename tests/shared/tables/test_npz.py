from dataclasses import replace

import pytest

from tests.shared.tables.contents import assert_same
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table


@pytest.fixture
def key():
    table = Table.load(FIXTURES / "table-v2.npz")
    notes = replace(
        table.notes,
        second_names={"Beta": "Beta vulgaris"},
        descriptions={"Gamma": "Often taken for Beta."},
        state_pictures={table.traits[0].questions[0]: "states/wings.png"},
    )
    return replace(table, notes=notes)


def test_notes_are_kept_and_change_no_digest(key, tmp_path):
    key.save(tmp_path / "key.npz")
    assert_same(Table.load(tmp_path / "key.npz"), key)
    assert key.edition == Table.load(FIXTURES / "table-v2.npz").edition


def test_the_picture_of_a_state_stays_in_the_folder(key, tmp_path):
    notes = replace(key.notes, state_pictures={key.questions[0]: "../wings.png"})
    replace(key, notes=notes).save(tmp_path / "key.npz")
    with pytest.raises(InvalidInput, match="outside its folder"):
        Table.load(tmp_path / "key.npz")


def test_format_4_still_loads():
    table = Table.load(FIXTURES / "table-v4.npz")
    assert (table.items, table.priors.tolist(), table.edition) == (
        ["fan", "hose"],
        [2, 1],
        "c6964fa8a57cd016",
    )
    assert (table.notes.second_names, table.notes.descriptions) == (
        {"fan": "blower"},
        {"hose": "Replace it."},
    )
    assert table.notes.state_pictures == {"is its colour red?": "red.png"}
    assert table.cases.items.tolist() == [0, 1, 0] and table.cases.told.sum() == 1
    assert table.cases.ranges[:, 0, 0].tolist() == [20, 35, 30]
