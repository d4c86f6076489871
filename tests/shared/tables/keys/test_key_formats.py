import random

import pytest

from tests.shared.tables.contents import assert_same
from tests.shared.tables.keys.samples import KEYS, read
from tests.support.services import wilkins
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files import key_formats
from wilkins_shared.tables.table import Table

READ = sorted(path.name for path in KEYS.glob("*.*") if "lucid" not in path.name)


@pytest.mark.parametrize("name", ["delta/items", "delta/chars", "delta/specs", "lucid_player.json"])
def test_delta_and_lucids_player_data_are_refused_by_name(name):
    with pytest.raises(InvalidInput, match=f"(?i) {name[:5]} .* as SDD"):
        Table.load(KEYS / name)


@pytest.mark.parametrize(
    "text",
    [
        '<?xml version="1.0"?><lif3_key/>',
        "[..General..]\nTitle\n",
        "var key = " + (KEYS / "lucid_player.json").read_text(),
    ],
)
def test_so_are_lucids_other_files(text):
    with pytest.raises(InvalidInput, match=r"Lucid Builder .* as SDD"):
        read(text)


def test_records_with_the_same_words_are_no_key():
    assert read('{"taxa": ["a"], "characters": ["b"], "statements": ["c"]}') is None


@pytest.mark.parametrize("ending", ["npz", "csv", "xlsx"])
@pytest.mark.parametrize("name", READ)
def test_a_key_survives_being_saved(tmp_path, name, ending):
    table = Table.load(KEYS / name)
    table.save(tmp_path / f"key.{ending}")
    assert_same(Table.load(tmp_path / f"key.{ending}"), table)


@pytest.mark.parametrize("name", READ)
def test_a_damaged_file_is_read_or_gets_a_message(name):
    text, chance, refused = (KEYS / name).read_text(), random.Random(0), 0
    for _ in range(60):
        start = chance.randrange(len(text))
        try:
            read(text[:start] + text[start + chance.choice([1, 3, 20]) :])
        except InvalidInput:
            refused += 1
    assert refused or name == "clavis.json"  # broken JSON is left to the reader of records


def test_the_limit(monkeypatch):
    monkeypatch.setattr(key_formats, "MAX_NEXUS_BYTES", 100)
    with pytest.raises(TooLarge, match="100 bytes for NEXUS"):
        Table.load(KEYS / "matrix.nex")


def test_the_command_names_what_is_left_out():
    done = wilkins("table", "check", KEYS / "parent_taxa.sdd.xml")
    assert done.returncode == 0 and "the group 'Cups'" in done.stdout + done.stderr
