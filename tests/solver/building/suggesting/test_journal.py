"""The journal's stored format."""

from tests.support.paths import FIXTURES
from wilkins_shared.cells import Verdict
from wilkins_solver.building.suggesting.journal import Journal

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
