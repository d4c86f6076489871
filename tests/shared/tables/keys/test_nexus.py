import random

import pytest

from tests.shared.tables.contents import contents
from tests.shared.tables.keys.samples import read, sample
from wilkins_shared.errors import InvalidInput

POTS = {
    "Handle": ["wooden+steel", "steel", "wooden", "clay"],
    "Lid": ["present", "absent", "present", None],
    "Lid knob": ["round", "not applicable", "flat", None],
}
TAXA = "BEGIN TAXA; DIMENSIONS NTAX=4; TAXLABELS 'Pot alpha' 'pot beta' Pot_gamma Pot_delta; END;"


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [("{01}", "(0 1)")],
        [("{01}", "(0,1)")],
        [('Format Missing=? Gap=N Symbols="0 1 2"', 'Format Symbols="0~2" DataType=Standard Gap=N')],
        [('Missing=? Gap=N Symbols="0 1 2"', "DataType=Standard"), ("10N", "10-")],
        [("Begin Data;", TAXA + "Begin Characters;"), ("NTax=4 ", "")],
        [("Begin Data;", TAXA + "Begin Characters;"), ("Pot_delta\t", "4 ")],
        [("\n", "\r\n"), ("#NEXUS", "\ufeff#nexus")],
    ],
)
def test_one_matrix_in_its_spellings(changes):
    key = sample("matrix.nex", *changes)
    assert key.table.items == ["Pot alpha", "Pot beta", "Pot gamma", "Pot delta"]
    assert (contents(key.table), key.left_out) == (POTS, ["the ASSUMPTIONS block"])


def test_labels_go_by_number_even_if_some_are_missing_or_alike():
    table = sample("matrix.nex", ("2 Lid/ absent present,", ""), ("Lid_knob/ round", "Handle/ _")).table
    assert contents(table) == {
        "Handle": POTS["Handle"],
        "character 2": ["1", "0", "1", None],
        "Handle (2)": ["0", "not applicable", "flat", None],
    }


def test_matrices_are_joined_by_taxon_and_sequences_are_named():
    blocks = [("STANDARD", "a 0 b 1"), ("DNA", "a A b C"), ("STANDARD", "c 0 a 1")]
    block = "BEGIN DATA; DIMENSIONS NTAX=2 NCHAR=1; FORMAT DATATYPE={}; MATRIX {}; END;"
    key = read("#NEXUS " + " ".join(block.format(*each) for each in blocks))
    assert contents(key.table) == {"character 1": ["0", "1", None], "character 2": ["1", None, "0"]}
    assert key.left_out == ["the DNA matrix"]


@pytest.mark.parametrize("seed", range(20))
def test_any_layout_gives_the_cells_that_were_written(seed):
    chance = random.Random(seed)
    meanings = {"1": "a", "2": "b", "3": "c", "(13)": "a+c", "{23}": "b+c", "?": None, "-": "not applicable"}
    rows = [list("1231")] + [chance.choices(list(meanings), k=4) for _ in range(2)]
    names, layout = ["x", "y", "z"], ["", "INTERLEAVE", "NOLABELS", "TRANSPOSE"][seed % 4]
    if layout == "TRANSPOSE":
        lines = [f"c{place} {''.join(column)}" for place, column in enumerate(zip(*rows, strict=True))]
    else:
        parts = [slice(0, 3), slice(3, 4)] if layout == "INTERLEAVE" else [slice(0, 4)]
        lines = [
            f"{name * (layout != 'NOLABELS')} {''.join(row[part])} [note]"
            for part in parts
            for name, row in zip(names, rows, strict=True)
        ]
    table = read(
        "#NEXUS\nBEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS x y z; END;\n"
        f'BEGIN CHARACTERS; DIMENSIONS NCHAR=4; FORMAT SYMBOLS="123" {layout}; CHARLABELS c0 c1 c2 c3;\n'
        "STATELABELS 1 a b c, 2 a b c, 3 a b c, 4 a b c;\nMATRIX\n" + "\n".join(lines) + "\n;END;"
    ).table
    assert table.items == names
    assert contents(table) == {f"c{place}": [meanings[row[place]] for row in rows] for place in range(4)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("011", "0110", "should have 4 rows of 3 cells.* 2 could be read, the last being 'Pot beta'"),
        ("2??", "2?", "3 could be read"),
        ("011", "01", "could be read|cannot be read"),
        ("Pot_gamma", "Pot_beta", "a name of its own"),
        ("011", "01x", "listed SYMBOLS"),
        ("round flat", "<2 flat", "label of character 3 has punctuation"),
        ("3 Lid_knob", "4 Lid_knob", "labels character 4"),
        (";\nEnd;\n\nBegin Assumptions;\nOptions DefType = Ord;\nEnd;", "", "cut short"),
        ("Missing=?", "DataType=Continuous", "has the CONTINUOUS matrix"),
        ("Missing=?", "Tokens", "TOKENS is not supported"),
        ("NChar=3", "NChar=3000000000", "too short"),
    ],
)
def test_faults(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        sample("matrix.nex", (old, new))
