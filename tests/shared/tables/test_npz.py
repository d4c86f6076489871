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
