import codecs
import zipfile

import numpy as np
import pytest
from openpyxl import Workbook

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.table import Table

CLEAN = "name,can it fly?,is it big?,furry\ncafé owl,yes,0.25,0\ncow,no,0.75,1\nbee,yes,0,\n"


def columns(table):
    return dict(zip(table.questions, table.answers.T.tolist(), strict=True))


def test_a_clean_file(load):
    table = load(CLEAN)
    assert table.items == ["café owl", "cow", "bee"]
    assert columns(table) == {"can it fly?": [1, 0, 1], "is it big?": [0, 1, 0], "furry": [0, 1, -1]}
    np.testing.assert_array_equal(table.probabilities, [[1, 0.25, 0], [0, 0.75, 1], [1, 0, np.nan]])


def with_column(first, values):
    return "".join(f"{a},{b}\n" for a, b in zip([first, *values], CLEAN.splitlines(), strict=True))


AS_SAVED = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Animals, by Ann\nRows:,3\n\n" + CLEAN,
    "padded title, no corner": "Animals,,,\n,,,\n" + CLEAN.replace("name", ""),
    "title, own corner": "Animals\nRows:,3\n" + CLEAN.replace("name", "species"),
    "group headings": ",moves,looks,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "comment": CLEAN.replace("cow", "# checked, twice\ncow"),
    "footnote": CLEAN + "\nSource: memory\n",
    "totals": CLEAN + "Total,2,1,1\n",
    "serial numbers": with_column("id", "123"),
    "pandas index": with_column("", "012"),
    "notes": CLEAN.replace("\n", ",seen\n").replace("seen", "Notes", 1),
    "other words": CLEAN.replace("yes", " TRUE ").replace("no", "N").replace("1\n", "1.0\n"),
    "percentages": CLEAN.replace("0.25", "25%").replace("0.75", "75 %"),
    "unknown spelt out": CLEAN.replace("0,\n", "0,n/a\n"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, form):
    assert load(AS_SAVED[form]).digest == load(CLEAN).digest


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis"])
def test_other_code_pages(load, encoding):
    names = {
        "cp1251": ["серая кошка", "большая собака", "рыжая лисица"],
        "shift_jis": ["ねこ", "いぬ", "きつね"],
    }
    text = "item,a\n" + "".join(f"{name},0\n" for name in names[encoding])
    assert load(text.encode(encoding)).items == names[encoding]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a,x,\nb,,X", [[1, 0], [0, 1]]),
        ("a,yes,\nb,,yes", [[1, 0], [0, 1]]),
        ("a,x,no\nb,,", [[1, 0], [0, -1]]),
        ("a,✓,no\nb,,", [[1, 0], [0, -1]]),
        ("a,✓,✗\nb,✗,", [[1, 0], [0, -1]]),
        ("a,+,-\nb,-,", [[1, 0], [0, -1]]),
        ("a,1,0\nb,-1,?", [[1, 0], [-1, -1]]),
        ("a,1,-1\nb,-1,", [[1, 0], [0, -1]]),
        ("a,0.5,0.51\nb,maybe,probably", [[0, 1], [0, 1]]),
        ("a,,\nb,,", [[-1, -1], [-1, -1]]),
    ],
)
def test_marks_and_blanks(load, rows, expected):
    assert load(f"item,p,q\n{rows}").answers.tolist() == expected


def test_categories_and_numbers_become_questions(load):
    table = load(
        'name,Colour,legs,Body_mass,class\na,red,0,"1,200.5 kg",1\nb,Red ,2,3 kg,2\n'
        "c,blue,4,,3\nd,,6,0.5 kg,1\n"
    )
    assert columns(table) == {
        "is its colour blue?": [0, 0, 1, -1],
        "is its colour red?": [1, 1, 0, -1],
        "does it have no legs?": [1, 0, 0, 0],
        "does it have 2 legs?": [0, 1, 0, 0],
        "does it have 4 legs?": [0, 0, 1, 0],
        "does it have 6 legs?": [0, 0, 0, 1],
        "does it have at least 4 legs?": [0, 0, 1, 1],
        "is its body mass at least 3 kg?": [1, 1, -1, 0],
        "is its body mass at least 1200.5 kg?": [1, 0, -1, 0],
        "is its class 1?": [1, 0, 0, 1],
        "is its class 2?": [0, 1, 0, 0],
        "is its class 3?": [0, 0, 1, 0],
    }


def test_many_numbers_get_even_thresholds_and_free_text_is_left_out(load, caplog):
    table = load("item,price,seller\n" + "".join(f"i{n},${n * n + 2},firm {n}\n" for n in range(640)))
    assert len(table.questions) == 63 and table.questions[0] == "is its price at least $102?"
    assert np.unique(table.answers, axis=0, return_counts=True)[1].max() <= 11
    assert "left out 'seller', as free text" in caplog.text


def test_priors_and_costs(load):
    table = load("item;a;colour;Prior\ncost;2,5;3;\nx1;1;red;0,5\nx2;0;blue;1200\n")
    assert table.items == ["x1", "x2"]
    assert table.priors.tolist() == [0.5, 1200] and table.costs.tolist() == [2.5, 3, 3]


def test_items_that_are_called_like_headings_stay(load):
    assert load("word,a,b\ncost,1,0\nname,0,0\ntotal,1,1\n").items == ["cost", "name", "total"]


def test_a_repeated_name_is_numbered_with_a_warning(load, caplog):
    assert load("item,a\nfrog,1\nfrog,0\nfrog (2),1\n").items == ["frog", "frog (3)", "frog (2)"]
    assert "row 3: 'frog' is there twice" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,a\nx1,yes\nx2,no\nx3,yse\n", r"row 4, column 2 .*'yse' is not an answer"),
        ("item,is it?\nx1,0.5\nx2,1.5\n", r"row 3, column 2 .*'1.5' is not an answer"),
        ("item,mass\nx1,12\nx2,30\nx3,heavy\n", r"row 4, column 2 .*'heavy' is not a number"),
        ("item,mass\nx1,12 kg\nx2,30 g\n", r"row 3, column 2 .*one unit"),
        ("item;mass\nx1;12\nx2;1.234\n", r"row 3, column 2 .*could be 1.234 or 1234"),
        ("item,a,b\nx1,1,0\nx2,1\n", r"row 3, column 3 .*ends after 2"),
        ("item,a\nx1,1\nx2,0,5\n", r"row 3, column 3 .*beyond the header"),
        ('item,a\nx1,1\n"x2,0\nx3,1\n', r"row 3, column 2"),
        ("item,a\nx1,1\n,0\n", r"row 3, column 1 .*no name"),
        ("item,a,\nx1,1,1\nx2,0,1\n", r"row 1, column 3 .*no heading"),
        ("item,a\nCat,1\ncat,0\n", r"row 3, column 1 .*collides with 'Cat' in row 2"),
        ("item,a,A\ncat,1,0\n", r"row 1, column 3 .*collides"),
        ("item,a,prior\nx1,1,2\nx2,0,0\n", r"row 3, column 3 .*not a prior"),
        ("item,a\ncost,-2\nx1,1\n", r"row 2, column 2 .*not a cost"),
        ("cat,1,0\ndog,0,1\n", "may be no header"),
        ("item\ncat\n", "no questions"),
        ("item,a\n", "no items"),
        ("\n\n", "is empty"),
        (bytes(range(256)) * 9, "not text"),
        (b"PK\x03\x04 cut", "damaged"),
    ],
)
def test_a_fault_is_named_with_its_place(load, content, message):
    with pytest.raises(InvalidInput, match=message):
        load(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InvalidInput, match="Cannot read"):
        Table.load(tmp_path / "none.csv")


def test_a_workbook_with_a_cover_sheet(tmp_path, load):
    book = Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    for row in (["Animals"], [], ["name", "can it fly?", "is it big?", "furry"]):
        sheet.append(row)
    for row in (["café owl", True, 0.25, 0], ["cow", False, 0.75, 1], ["bee", "Yes", 0]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert Table.load(tmp_path / "book.xlsx").digest == load(CLEAN).digest


def test_too_many_cells_are_refused_before_any_is_parsed(load):
    row = b"x" + b"," * 10_000 + b"\n"  # parsing would fail on the header instead
    with pytest.raises(TooLarge, match="100,000,000 cells"):
        load(row * 10_100)


def test_workbooks_that_unpack_to_too_much(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(101_000_000))
    book = Workbook()
    for row in range(1, 200):
        book.active.cell(row, 16_384, 1)
    book.save(tmp_path / "sparse.xlsx")
    for name in ("bomb.xlsx", "sparse.xlsx"):
        with pytest.raises(TooLarge, match="limit"):
            Table.load(tmp_path / name)
