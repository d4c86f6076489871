"""Damaged files and odd consoles get a sentence, never a traceback."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.services import wilkins, write_pools
from wilkins_shared.errors import Unavailable

PAGE = 4096


def test_a_service_that_has_met_a_zeroed_page_is_not_ready(services, tmp_path):
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", 40, 40))
    pairs = [{"item": f"item {i}", "question": f"is it question {q}?"} for i in range(40) for q in range(40)]
    oracle.call("/ask/batch", {"pairs": pairs})
    oracle.stop()
    path = oracle.folder / "oracle.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (key,) = database.execute("SELECT cell FROM answers ORDER BY cell LIMIT 1 OFFSET 1200").fetchone()
    data = path.read_bytes()
    start = data.rindex(key) // PAGE * PAGE
    path.write_bytes(data[:start] + bytes(PAGE) + data[start + PAGE :])

    oracle.start()
    assert oracle.call("/ask/batch", {"pairs": pairs}, 503)["code"] == "storage_failure"
    assert "damaged: database disk image is malformed" in oracle.call("/readyz", status=503)["message"]


@pytest.mark.parametrize("garbled", ["'{' || zeroblob(9)", "CAST(x'fffe' AS TEXT)"])
def test_a_garbled_row_is_damage_too(services, garbled):
    oracle = services.oracle()
    game = oracle.call("/games", {"item": "lion"})["id"]
    with closing(sqlite3.connect(oracle.folder / "oracle.db")) as database, database:
        database.execute(f"UPDATE game_entries SET entry = {garbled}")
    assert oracle.call(f"/games/{game}", status=503)["code"] == "storage_failure"
    assert "a stored row is garbled" in oracle.call("/readyz", status=503)["message"]


def test_a_damaged_format_number(services):
    oracle = services.oracle()
    oracle.stop()
    for number in ("one", "0", b"\xff"):
        with closing(sqlite3.connect(oracle.folder / "oracle.db")) as database, database:
            database.execute("UPDATE wilkins_facts SET value = ? WHERE name = 'answers_format'", [number])
        with pytest.raises(Unavailable, match="is damaged: the format of its answers"):
            oracle.start()
        assert "Traceback" not in oracle.log


def test_a_damaged_journal(services, tmp_path):
    oracle = services.oracle()
    (tmp_path / "list.txt").write_text("owl\ncow\neel\n")
    entry = f'{{"oracle_id": "{oracle.call("/info")["oracle_id"]}", "cells": [["owl", "Why?", 1, "x", 1]]}}'
    (tmp_path / "out.csv.journal").write_text(f'{{"wilkins": "suggest journal", "format": 1}}\n{entry}')
    done = wilkins("table", "suggest", "list.txt", "--oracle", oracle.url, "--out", "out.csv", cwd=tmp_path)
    assert done.returncode == 2 and "damaged at line 2" in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("command", ["--help", "table check fish.csv", "play --table fish.csv"])
def test_a_console_that_lacks_letters(tmp_path, encoding, command):
    (tmp_path / "fish.csv").write_text("name,大きい\n鯉,yes\nлящ,no\n鮭,yes\n", "utf-8")
    options = {"env": {"PYTHONIOENCODING": encoding}, "encoding": "latin-1", "cwd": tmp_path}
    done = wilkins(*command.split(), input="\x81\xff\ny\ny\n", **options)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
