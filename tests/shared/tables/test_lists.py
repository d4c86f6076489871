import pytest

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.formats import read_split
from wilkins_shared.tables.pools import Pools


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "names", [("animals_pool.txt", "questions_pool.txt"), ("Items.TXT", "questions.txt")]
)
def test_pools(tmp_path, names, encoding):
    (tmp_path / names[0]).write_bytes("# ours\r\n Café owl \r\n\r\nbee, wild".encode(encoding))
    (tmp_path / names[1]).write_bytes("can it fly?\n".encode(encoding))
    pools = Pools.load(tmp_path)
    assert (pools.items.names, pools.questions.names) == (["Café owl", "bee, wild"], ["can it fly?"])


def test_faults_in_pools_name_the_file(tmp_path):
    with pytest.raises(InvalidInput, match="not a folder"):
        Pools.load(tmp_path / "none")
    (tmp_path / "items.txt").write_text("cat\n")
    with pytest.raises(InvalidInput, match=r"no questions_pool\.txt or questions\.txt"):
        Pools.load(tmp_path)
    (tmp_path / "items.txt").write_text("cat\nCat\n")
    with pytest.raises(InvalidInput, match=r"items\.txt: .*collides"):
        Pools.load(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "animal\ncat\nbee, wild\ncat\n",
        '\ufeff"Item"\r\n"cat"\r\n\r\n"bee, wild"\r\n"cat"',
        "Dev split\n\nid;Animal \n1;cat\n2;bee, wild\n;\n3;cat\n",
        'animal,\ncat,\n"bee, wild",\ncat,\n',
    ],
)
def test_splits(tmp_path, text):
    (tmp_path / "dev.csv").write_bytes(text.encode())
    assert read_split(tmp_path / "dev.csv") == ["cat", "bee, wild", "cat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("cat\nbee\n", "headed 'animal'"), ("", "empty"), ("animal\n", "no names"), ("id,item\n1,\n", "row 2")],
)
def test_faults_in_splits(tmp_path, text, message):
    (tmp_path / "dev.csv").write_text(text)
    with pytest.raises(InvalidInput, match=message):
        read_split(tmp_path / "dev.csv")


def test_a_no_break_space_is_a_space(tmp_path):
    (tmp_path / "items.txt").write_text("barn\xa0owl\n", "utf-8")
    (tmp_path / "questions.txt").write_text("can it\xa0fly?\n", "utf-8")
    (tmp_path / "dev.csv").write_text("animal\nbarn\xa0owl\n", "utf-8")
    pools = Pools.load(tmp_path)
    assert pools.items.names == read_split(tmp_path / "dev.csv") == ["barn owl"]
    assert Pools.of(["barn\xa0owl"], ["can it\xa0fly?"]).include(pools)
