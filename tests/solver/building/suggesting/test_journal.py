"""The journal's stored format."""

import pytest

from tests.support.paths import FIXTURES
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import InvalidInput
from wilkins_solver.building.suggesting.journal import FIRST_LINE, Journal

GADGETS = tuple(f"gadget {number}" for number in range(4))


def test_a_journal_in_format_1_opens_whole():
    journal = Journal(FIXTURES / "suggest-v1.journal", "eaff77d8975fa8a2", GADGETS)
    assert journal.kept == ["Does it hum?", "Is it red?"]
    assert (journal.cells, len(journal.replies)) == (16, 3)
    assert journal.attempts == {GADGETS: 1, GADGETS[:2]: 2, GADGETS[2:]: 2}
    assert {question: verdicts["gadget 2"] for question, verdicts in journal.verdicts.items()} == {
        "Does it hum?": Verdict(True, 4.0, True),
        "Is it odd?": Verdict(False, None, False),
        "Is it red?": Verdict(False, -4.0, True),
        "Is it useful?": Verdict(True, 4.0, True),
    }


def test_an_answer_that_was_read_by_letters_is_asked_again_unless_it_has_a_margin(tmp_path):
    path, old = tmp_path / "journal", (FIXTURES / "suggest-v1.journal").read_text()
    path.write_text(
        old.replace('"gadget 0", "Does it hum?", false, -4.0', '"gadget 0", "Does it hum?", false, null')
    )
    journal = Journal(path, "eaff77d8975fa8a2", GADGETS)
    assert set(journal.verdicts["Does it hum?"]) == set(GADGETS[1:])
    journal.add_verdicts([("gadget 0", "Does it hum?")], [Verdict(True)])
    assert Journal(path, "eaff77d8975fa8a2", GADGETS).verdicts["Does it hum?"]["gadget 0"] == Verdict(True)


@pytest.mark.parametrize(
    "line",
    [
        b'{"oracle_id": "a", "kept": 5}',
        b'{"oracle_id": "a", "replies": {"prompt": null}}',
        b'{"oracle_id": "a", "cells": [["gadget 0", 7, true, 1.0, true]]}',
        b'{"oracle_id": "a", "attempts": [[["gadget 0"]]]}',
        b"[]",
        b'"\xff"',
        b"[" * 100_000,
    ],
    ids=range(7),
)
def test_a_damaged_line_is_named(tmp_path, line):
    (path := tmp_path / "journal").write_bytes(FIRST_LINE + b"\n" + line)
    with pytest.raises(InvalidInput, match="damaged at line 2"):
        Journal(path, "a", GADGETS)
