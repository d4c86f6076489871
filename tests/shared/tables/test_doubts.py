"""Sheets that could mean two things, or that have a cell that does not fit."""

import pytest

from tests.shared.tables.contents import contents
from tests.shared.tables.offered import offered
from wilkins_shared.errors import InvalidInput

# A file, one of the commands that its refusal offers, and what that gives.
DOUBTFUL = {
    "answers under a heading that says nothing": (
        "Merkmal;Eiche;Birke\ngelappt;ja;nein\nweiss;nein;ja\n",
        "--layout columns",
        {"gelappt": [1, 0], "weiss": [0, 1]},
    ),
    "statements under a heading that names the header's own cells": (
        "name,dog,trout\nhas fur,yes,no\ncan swim,yes,yes\nlives in water,no,yes\n",
        "--layout columns",
        {"has fur": [1, 0], "can swim": [1, 1], "lives in water": [0, 1]},
    ),
    "numbered tests in rows": (
        "No.,Test,E. coli,S. aureus\n1,Indole,+,-\n2,Oxidase,-,-\n3,Urease,-,v\n",
        "--layout columns --questions Test --skip A",
        {"Indole": [1, 0], "Oxidase": [0, 0], "Urease": [0, 0.5]},
    ),
    "states in rows, under their characters": (
        "Character,State,ash,elm\nLeaf,oval,1,0\n,round,0,1\nStem,hairy,1,1\n,smooth,0,1\n,red,0,0\n",
        "--layout columns --questions State",
        {
            "Leaf: oval": [1, 0],
            "Leaf: round": [0, 1],
            "Stem: hairy": [1, 1],
            "Stem: smooth": [0, 1],
            "Stem: red": [0, 0],
        },
    ),
    "rules": (
        "rule,if1,if2,then\nR1,fever,cough,flu\nR2,rash,fever,pox\nR3,cough,,cold\n",
        "--layout lists --names then",
        {"fever": [1, 1, 0], "cough": [1, 0, 1], "rash": [0, 1, 0]},
    ),
    "words with no header": (
        "lime,green\nkiwi,green\nplum,blue\n",
        "--no-header",
        {"column 2": ["green", "green", "blue"]},
    ),
    "a row of types": (
        "animal,legs,flies\nkind,integer,boolean\nowl,2,yes\ncow,4,no\nant,6,no\n",
        "--skip 2",
        {"legs": [2, 4, 6], "flies": [1, 0, 0]},
    ),
    "a legend below": (
        "name,big\ncow,1\neel,0\nowl,0\n\nKey,meaning\n1,yes\n",
        "--skip 6,7",
        {"big": [1, 0, 0]},
    ),
    "two metric units": ("bird,mass\nwren,9 g\nswan,11 kg\n", "--column mass=number", {"mass": [9, 11000]}),
    "a number for unknown": ("name,age\nAl,12\nBo,-999\n", "--unknown -999", {"age": [12, None]}),
    "shares among other columns": (
        "fruit,water,seeds\napple,84%,yes\nbanana,74%,no\n",
        "--column water=number",
        {"water": [84, 74], "seeds": [1, 0]},
    ),
    "a thousands mark": ("name;mass\nAl;12\nBo;1.234\n", "--decimal ,", {"mass": [12, 1234]}),
    "short rows": ("name,big,wet\ncow,1\neel,0,1\n", "--ragged", {"big": [1, 0], "wet": [None, 1]}),
    "a row with no name": ("name,big\ncow,1\n,1\neel,0\n", "--skip 3", {"big": [1, 0]}),
    "one heading twice": (
        "name,big,big\ncow,1,0\neel,0,0\n",
        "--column column 3=yes/no",
        {"big": [1, 0], "big (2)": [0, 0]},
    ),
    "names in another language": (
        "name,Deutsch,big\n"
        + "".join(f"{a},{b},1\n" for a, b in zip("abcde", ["Kuh", "Aal", "Eule", "Reh", "Wal"], strict=True)),
        "--column Deutsch=second-name",
        {"big": [1] * 5},
    ),
    "parts of a JSON file": (
        '{"pets": [{"name": "cat", "fur": 1}, {"name": "eel", "fur": 0}], "vets": [{"name": "Al"}]}',
        "--sheet pets",
        {"fur": [1, 0]},
    ),
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_every_command_works_and_one_gives_the_right_table(tmp_path, kind):
    text, flags, expected = DOUBTFUL[kind]
    (tmp_path / "table.txt").write_text(text)
    assert contents(offered(tmp_path / "table.txt")[1][flags]) == expected


def test_any_one_mark_is_a_tick(load):
    assert contents(load("name,big,wet\ncow,*,\neel,,*\n")) == {"big": [1, 0], "wet": [0, 1]}
    assert contents(load("name,big,wet\ncow,tak,\neel,,tak\n")) == {"big": [1, 0], "wet": [0, 1]}


def test_a_stated_role_leaves_out_what_does_not_fit_unless_nothing_does(load, caplog):
    text = "name,mass,colour\ncow,500,red\neel,light,grey\nowl,1,grey\n"
    assert contents(load(text, columns={"mass": "number"}))["mass"] == [500, None, 1]
    assert "left out B3 in 'mass': 'light' is not a number" in caplog.text
    with pytest.raises(InvalidInput, match=r"\[C2\].*'red' is not a number"):
        load(text, column=["mass=ignore", "colour=number"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": ["big"]}, "an equals sign"),
        ({"column": ["big=question"]}, "A role must be one of name, second-name"),
        ({"column": ["bog=ignore"]}, "no column 'bog' among: 'name', 'big'"),
        ({"sheet": "Birds"}, "no sheet 'Birds'"),
        ({"skip": "2-4"}, "rows by number"),
    ],
)
def test_a_wrong_option_is_named(load, options, message):
    with pytest.raises(InvalidInput, match=message):
        load("name,big\ncow,1\neel,0\n", **options)
