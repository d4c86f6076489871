"""Lists as people save them, and tables that must not pass for lists."""

import pytest
from openpyxl import Workbook

from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.formats import read_item_list

ITEMS = ["apple tree", "café au lait", "saw"]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "# mine\napple tree\n\n café au lait \nsaw\nSaw\n", "utf-8"),
        ("a.txt", "apple tree\r\ncafé au lait\r\nsaw", "utf-16"),
        ("a.txt", "In the shed:\napple tree,\ncafé au lait,\nsaw", "utf-8"),
        ("a.txt", "apple tree, café au lait, saw", "utf-8"),
        ("a.md", "My things\n\n1. apple tree\n2. café au lait\n- [ ] saw", "utf-8"),
        ("a.txt", "apple tree、café au lait、saw", "utf-8"),
        ("a.txt", "Garden:\n- apple tree\n\nIndoors:\ncafé au lait\nsaw", "utf-8"),
        ("a.md", "Mine\n===\n## Out\n* **apple tree**\n---\n- [café au lait](a.html)\n- `saw`", "utf-8"),
        ("a.csv", "apple tree\ncafé au lait\nsaw", "utf-8-sig"),
        ("a.csv", 'Common name\n"apple tree"\ncafé au lait\nsaw', "utf-8"),
        ("a.csv", 'Stock report\n""\nName\napple\xa0tree\ncafé au lait\nsaw', "utf-8"),
        ("a.csv", "Product;;\napple tree;;\ncafé au lait;;\n;;\nsaw;;", "utf-8"),
    ],
)
def test_lists(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_item_list(tmp_path / name) == ITEMS


@pytest.mark.parametrize(
    "names",
    [
        ["Smith, John", "Curie, Marie"],
        ["Error code 404", "Error code 500", "Windows Server 2019"],
        ["hammer", "label", "object", "species"],
        ["gadget 1", "Boeing 747"],
        ["great white shark", "poison dart frog", "Boeing model 747"],
    ],
)
def test_names_keep_their_commas_and_spaces(tmp_path, names):
    (tmp_path / "a.txt").write_text("\n".join(names))
    (tmp_path / "a.csv").write_text("\n".join(f'"{name}"' for name in ["name", *names]))
    assert read_item_list(tmp_path / "a.txt") == read_item_list(tmp_path / "a.csv") == names


def test_a_workbook_with_a_heading_that_could_be_an_item(tmp_path, caplog):
    book = Workbook()
    for name in ["Gadget", *ITEMS]:
        book.active.append([None, name])
    book.save(path := tmp_path / "a.xlsx")
    with caplog.at_level("INFO", "wilkins.tables"):
        assert read_item_list(path) == ["Gadget", *ITEMS]
    assert "'Gadget'. If that is a heading, pass --header" in caplog.text
    assert read_item_list(path, header=True) == ITEMS


def test_no_table_is_taken_for_a_list(tmp_path):
    (tmp_path / "spaces.txt").write_text("name hair eggs\ncat 1 0\nhen 0 1\n")
    (tmp_path / "commas.txt").write_text("name,hair\ncat,yes\nhen,no\n")
    (tmp_path / "unfilled.csv").write_text("name,hair\ncat,\nhen,\nfox,\n")
    (tmp_path / "unfilled.tsv").write_text("tool\tIs it red?\nsaw\t\naxe\t\ndrill\t\n")
    tables = [
        *(FIXTURES / "untidy").glob("*.*"),
        FIXTURES / "key.sdd.xml",
        FIXTURES / "table-v1.npz",
        *tmp_path.iterdir(),
    ]
    assert [path.name for path in tables if read_item_list(path)] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "two items"),
        ("saw, axe, drill,\nfile, rasp, awl", "several items on a line"),
        ("item\nsaw", "two items"),
        ("saw\n" + "x" * 2000, "limit"),
    ],
)
def test_refusals_name_the_file(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InvalidInput, match=rf"a\.txt.*{cause}"):
        read_item_list(tmp_path / "a.txt")
