"""Each file in `fixtures/untidy` stands for a kind of table that people bring."""

import shlex
import shutil
from math import inf

import pytest
from typer.testing import CliRunner

from tests.shared.tables.contents import assert_same, chances, contents
from tests.support.paths import FIXTURES
from wilkins.cli import app
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table

UNTIDY = FIXTURES / "untidy"
RED = {"is it red?": [1, 0, 1]}
TAILS = [f"{word} than the rest of the body" for word in ("longer", "shorter")]
# The first item, and all that is asked.
AS_THEY_ARE = {
    "names_last.csv": ("loose fan", {"hums": [1, 0, 0, 1], "leaks": [0, 1, 1, 0], "smells": [0, 0, 1, 1]}),
    "name_second.csv": ("kettle", RED | {"maker": ["Acorn", "Birch", "Cedar"]}),
    "catalogue.csv": ("kettle", RED),
    "photos.csv": ("kettle", RED),
    "several_states.csv": ("robin", {"colour": ["brown+red", "brown", "red", "black", "black+white"]}),
    "ranges.csv": ("minnow", {"length": [(4, 10), (15, 30), (10, 25), (40, 120)]}),
    "one_range.csv": ("minnow", {"length": [7, (15, 30), 18, 80]}),
    "open_ended.csv": ("alpha", {"petals": [5, (10, inf), 4, 3]}),
    "small_measures.csv": (
        "stool",
        {"height (m)": [0.45, 0.3, 0.75, 0.2], "weight (kg)": [0.9, 0.6, 1, 0.4]},
    ),
    "letter_codes.csv": ("plant1", {"stem": [*"f" * 10, "w"]}),
    "present_absent.csv": ("sloe", {"thorns": [1, 0, 0], "hairs": [0, 1, 0]}),
    "underscore_hedge.csv": ("drum", {"is it loud?": [1, 0.25, 0]}),
    "wordy_states.csv": ("alpha", {"tail": TAILS * 2}),
    "french.csv": ("pomme", {"couleur": ["rouge", "jaune"], "Quelle forme ?": ["ronde", "longue"]}),
    "repeated_column.csv": ("fan", {"hums": [1, 0], "leaks": [0, 1]}),
    "records.jsonl": ("Ada", {"hat": [1, 0, 1], "hair": ["red", "black", "grey"]}),
    "windows_1250.csv": ("kočka", {"can it fly?": [0, 1, 0, 0]}),
    "windows_1252.csv": ("émeu", {"Vole-t-il ?": [0, 1, 0], "Is it big?": [1, 0, 0]}),
}
WITH_OPTIONS = {
    "long_form.csv": (
        {"layout": "long"},
        "kettle",
        {"has a spout": [1, 0, 0], "gets hot": [1, 1, 0], "has slots": [0, 1, 0], "has blades": [0, 0, 1]},
    ),
    "cases.csv": ({"merge_rows": True}, "loose fan", {"hums": [1, 0], "leaks": [0, 1]}),
    "lists.csv": (
        {"layout": "lists"},
        "loose fan",
        {"hum": [1, 1, 0], "rattle": [1, 0, 0], "smell": [0, 1, 0], "drip": [0, 0, 1]},
    ),
    "items_in_columns.csv": (
        {"layout": "columns"},
        "oak",
        {
            "leaf edge": ["lobed", "toothed", "spiny", "needle"],
            "evergreen": [0, 0, 1, 0],
            "bark": ["rough", "papery", "smooth", "rough"],
        },
    ),
    "questions_in_rows.csv": (
        {"layout": "columns"},
        "kettle",
        {"does it get hot?": [1, 1, 0], "does it hold water?": [1, 0, 1]},
    ),
    "counts.csv": ({"scale": 4}, "plum", {"is round": [1, 0, 0.75], "is sweet": [0.75, 0, 0.25]}),
}


@pytest.mark.parametrize("name", AS_THEY_ARE)
def test_a_file_with_one_meaning_needs_no_options(name):
    table = Table.load(UNTIDY / name)
    assert (table.items[0], contents(table)) == AS_THEY_ARE[name]


@pytest.mark.parametrize("name", WITH_OPTIONS)
def test_a_file_with_two_meanings_is_refused_with_commands_that_work(tmp_path, name):
    options, *expected = WITH_OPTIONS[name]
    source = shutil.copy(UNTIDY / name, tmp_path / f"Ann's $file {name}")
    table = Table.load(source, **options)
    assert [table.items[0], contents(table)] == expected
    with pytest.raises(InvalidInput) as refusal:
        Table.load(source)
    lines = str(refusal.value).splitlines()
    written = []
    for words in (shlex.split(line) for line in lines if line.startswith("  wilkins ")):
        assert CliRunner().invoke(app, words[1:]).exit_code == 0
        written.append(Table.load(words[4]))
    assert_same(written[0], table)
    assert len({each.edition for each in written}) == len(written)


@pytest.mark.parametrize("ending", ["npz", "csv", "xlsx"])
def test_each_export_reads_back_the_same_with_no_options(tmp_path, ending):
    for path in sorted(UNTIDY.glob("*.*")):
        table = Table.load(path, **WITH_OPTIONS.get(path.name, [{}])[0])
        table.save(tmp_path / f"out.{ending}")
        assert_same(Table.load(tmp_path / f"out.{ending}"), table)


def test_several_states_and_ranges_give_graded_answers():
    assert chances(Table.load(UNTIDY / "several_states.csv"), "is its colour red?") == [0.75, 0, 1, 0, 0]
    assert chances(Table.load(UNTIDY / "ranges.csv"), "is its length at least 25?") == [0, 0.33, 0.25, 1]


def test_a_count_above_the_scale_is_refused():
    with pytest.raises(InvalidInput, match=r"\[B2\].*'4' is not a count from 0 to 3"):
        Table.load(UNTIDY / "counts.csv", scale=3)


def test_a_guessed_encoding_is_stated_and_can_be_overridden(caplog):
    assert Table.load(UNTIDY / "windows_1250.csv", encoding="cp1252").items[0] == "koèka"
    assert not caplog.text
    Table.load(UNTIDY / "windows_1250.csv")
    assert "read as Windows-1250" in caplog.text
    for encoding, message in (("utf-8", "is not in utf-8"), ("klingon", "not an encoding")):
        with pytest.raises(InvalidInput, match=message):
            Table.load(UNTIDY / "windows_1250.csv", encoding=encoding)


def test_what_release_13efa39_read_correctly_has_the_digest_that_it_gave(load):
    assert Table.load(UNTIDY / "colour_shape.csv").digest == "2bf9c25279c89742"
    assert load(MIXED).digest == "015b5a17ff6de8f4"


MIXED = """species,can it fly?,Colour,legs,Body_mass,class,Price,tail,sex,prior
cost,1,2,,,,,,,
owl,yes,Brown,2,0.4 kg,2,$30,"narrow, raised",F,1
cow,rarely,brown,4,"1,200.5 kg",1,$900,"narrow, flat",M,5
bee,0.9,yellow,6,,6,$0.5,absent,F,2
eel,no,?,0,3 kg,4,$12,absent,F,1
"""
