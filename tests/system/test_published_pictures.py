"""Neither the served page nor the exported one tells where a photo was taken."""

import base64
import io
import re

import pytest
from PIL import Image

from tests.support.photos import assert_clean, photo, scene
from tests.support.services import wilkins


@pytest.fixture
def table(tmp_path):
    photo(tmp_path / "orchid.jpg")
    (tmp_path / "loop.jpg").symlink_to("loop.jpg")
    (tmp_path / "plants.csv").write_text("name,flowers,photo\norchid,yes,orchid.jpg\nfern,no,loop.jpg\n")
    return tmp_path / "plants.csv"


def assert_clean_and_upright(data):
    assert_clean(data)
    assert Image.open(io.BytesIO(data)).size == scene().size[::-1]


def test_an_exported_page(table, tmp_path):
    done = wilkins("export", "page", "--table", table, "--out", tmp_path / "page.html")
    assert done.returncode == 0 and "'fern'" in done.stdout + done.stderr
    (picture,) = re.findall(r"data:image/jpeg;base64,([\w+/=]+)", (tmp_path / "page.html").read_text())
    assert_clean_and_upright(base64.b64decode(picture))


def test_a_served_page(table, services):
    solver = services.solver("--table", table)
    assert_clean_and_upright(solver.get("/table/picture?item=orchid").content)
    solver.call("/table/picture?item=fern", status=404)
