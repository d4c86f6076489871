"""An oracle's database in format 1 must open whole in every later release."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.services import Service


def test_format_1_opens_whole(tmp_path, script, request):
    with closing(sqlite3.connect(tmp_path / "oracle.db")) as database:
        database.executescript(Path("tests/fixtures/oracle-v1.sql").read_text())
    script.set(fault="crash")  # so every answer below comes from the store
    oracle = Service("oracle", tmp_path, "--engine", "stub", "--stub-script", script.path)
    request.addfinalizer(oracle.kill)

    assert oracle.call("/info")["store_id"] == "b6aa0f8c2eb8ffde"
    assert oracle.call("/ask", {"item": "yeti", "question": "is it real?"}) == {
        "answer": "yes",
        "margin": 4.842315673828125,
    }
    finished = oracle.call("/games/finished")
    assert (finished["item"], finished["score"], finished["queries_used"]) == ("lion", 0.96, 2)
    assert oracle.call("/games/open/ask", {"question": "can it fly?", "turn": 2})["answer"] == "no"
    assert oracle.call("/games/open/guess", {"item": "lion"})["queries_used"] == 3
