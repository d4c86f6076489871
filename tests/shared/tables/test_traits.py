"""Choices, numbers, wording, pictures and links in a sheet."""

from math import inf

import pytest

from tests.shared.tables.contents import contents
from wilkins_shared.errors import InvalidInput


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4-10 cm", "4 cm – 6 cm", "-5 to -2", "1.5..2"], [(4, 10), (4, 6), (-5, -2), (1.5, 2)]),
        ([">10", "≤ 3", "5 or more", "up to 2", "ca. 7"], [(10, inf), (-inf, 3), (5, inf), (-inf, 2), 7]),
        (["(2-)4-6(-9) mm", "3(-5)", "1e-5", "?"], [(2, 9), (3, 5), 1e-5, None]),
        (["0,5-1,5", "2,25"], [(0.5, 1.5), 2.25]),
        (["2020-01", "2021-03"], ["2020-01", "2021-03"]),
        (["red, brown", "brown", "none", "n/a"], ["brown+red", "brown", "none", None]),
        (["narrow, raised", "narrow, flat"], ["narrow, raised", "narrow, flat"]),
        (["red or blue", "blue", "black and white"], ["blue+red", "blue", "black and white"]),
        (["short (a; b)", "AC/DC", "1/2", "1"], ["short (a; b)", "AC/DC", "1/2", "1"]),
        (["['Blaze', 'Swarm']", "['Swarm']", "[]"], ["Blaze+Swarm", "Swarm", "none"]),
        (["absent", "absent", "small"], ["absent", "absent", "small"]),
        (["4", "6", "5", "4 or 6"], ["4", "6", "5", "4+6"]),
        (["f", "n", "f"], ["f", "n", "f"]),
        (["t", "f", "t"], [1, 0, 1]),
        (["present", "variable", "no"], [1, 0.5, 0]),
    ],
)
def test_a_column_of_cells(load, cells, expected):
    rows = "".join(f"plant {row}\t{cell}\n" for row, cell in enumerate(cells))
    assert contents(load("name\tleaf\n" + rows)) == {"leaf": expected}


DESCRIBED = """name,catsize,class,legs,cap
question,Est-il grand ?,Quelle classe ?,Combien de pattes ?,
labels,,1=mammifère; 2=oiseau; 3=poisson,,"bell=b, flat=f"
after,,,class,
owl,0,2,2,b
cow,1,1,4,f
help,Plus qu'un chat,,Sans les ailes,
"""


def test_rows_give_wording_labels_help_and_order(load):
    table = load(DESCRIBED)
    assert contents(table) == {
        "Est-il grand ?": [0, 1],
        "Quelle classe ?": ["oiseau", "mammifère"],
        "Combien de pattes ?": [2, 4],
        "cap": ["bell", "flat"],
    }
    kind, legs, _ = table.traits
    assert (kind.heading, kind.states, kind.questions[0]) == (
        "class",
        ("1", "2", "3"),
        "Quelle classe: mammifère?",
    )
    assert legs.after == "Quelle classe ?"
    assert table.notes.help == {"Est-il grand ?": "Plus qu'un chat", "Combien de pattes ?": "Sans les ailes"}


def test_a_type_row_overrules_what_the_cells_suggest(load):
    table = load(
        "name,rank,share,secret,size\ntype,choice,number,ignore,yes/no\nowl,1,0.5,x,0.25\ncow,2,1,y,1\n"
    )
    assert contents(table) == {"rank": ["1", "2"], "share": [0.5, 1], "size": [0.25, 1]}


def test_a_remark_that_runs_through_the_question_row_does_not_make_it_an_item(load):
    assert load("name,big,notes\nquestion,Is it big?,seen\nowl,0,seen\n").items == ["owl"]


def test_an_item_may_be_called_like_a_describing_row(load):
    assert load("word,a,b\nhelp,1,0\nquestion,0,0\ntype,yes,no\n").items == ["help", "question", "type"]
    assert load("command,kind\nhelp,built in\ncd,built in\nls,program\n").items == ["help", "cd", "ls"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("labels,7=big; 8=small,", r"\[B2\].*names no state"),
        ("labels,red=a; Red=b,", "names a state twice"),
        ("after,size,", "'size', which is not asked"),
        ("after,shape,colour", "after itself"),
        ("type,number,", r"\[B3\].*'red' is not a number"),
    ],
)
def test_faults_in_describing_rows(load, rows, message):
    with pytest.raises(InvalidInput, match=message):
        load(f"name,colour,shape\n{rows}\nowl,red,oval\ncow,blue,round\n")


def test_pictures_stay_within_the_folder_and_links_on_the_web(load, tmp_path, caplog):
    pictures = [".\\img\\a.JPG", "../b.png", "/tmp/c.png", "https://example.org/d.png", "C:\\e.png", "f.txt"]
    links = [
        "https://example.org/a",
        "javascript:void(0)",
        "file:///b",
        "//example.org",
        "",
        "HTTP://example.org",
    ]
    rows = "".join(
        f"{name},{picture},{link},1\n" for name, picture, link in zip("abcdef", pictures, links, strict=True)
    )
    table = load("name,photo,link,big\n" + rows)
    assert (table.questions, table.folder, table.notes.pictures) == (["big"], tmp_path, {"a": "img/a.JPG"})
    assert table.notes.links == {"a": links[0], "f": links[5]}
    assert "'../b.png' is not a picture within" in caplog.text and "not an http or https link" in caplog.text
