"""The exported page's player beside the served page's, over whole games."""

from collections import Counter

import numpy as np
import pytest

from tests.export.page import tables
from tests.export.page.twins import twin_game, worth
from tests.solver.games import logs
from wilkins.export.page.document import static_page
from wilkins_solver.games.actions import local_actions

pytestmark = pytest.mark.timeout(300)

GAMES = 6
# Python adds up in 32 bits, in an order that depends on the processor, so a rare tie may fall either way.
TIE, SHARE_OF_TIES = 1e-4, 0.02


def play(visit, folder, table, budget, noise=None, identify=False):
    """Gives the turns, and for each that differs, how far apart the two moves' worth is."""
    (folder / "page.html").write_bytes(static_page(table, budget, noise, identify=identify).html.encode())
    page, rng = visit((folder / "page.html").as_uri()), np.random.default_rng(0)
    with local_actions(table, noise) as actions:
        turns = [
            turn
            for _ in range(GAMES)
            for turn in twin_game(page, actions, table, rng, budget, identify=identify)
        ]
        gaps = []
        for turn in (turn for turn in turns if not turn.agrees):
            ours, theirs = turn.session.advice.move, turn.page_move
            assert ours and theirs and ours.kind == theirs.kind, turn.session.said
            gaps.append(abs(worth(actions, turn.session, ours) - worth(actions, turn.session, theirs)))
    return turns, gaps


def assert_alike(page, python):
    """The page leaves out some fields. In a ranking, equal entries may come in either order."""
    if isinstance(page, dict):
        for name, value in page.items():
            if name in ("candidates", "if_yes", "if_no", "leaders", "branches"):
                assert_ranked_alike(value, python[name])
            elif name != "id":
                assert_alike(value, python[name])
    elif isinstance(page, list):
        for pair in zip(page, python, strict=True):
            assert_alike(*pair)
    else:
        assert page == (pytest.approx(python, rel=2e-3, abs=2e-4) if isinstance(python, float) else python)


def assert_ranked_alike(page, python):
    def parts(entry):
        return list(entry.values())[:2]  # its name and its chance

    chances = [parts(entry)[1] for entry in python]
    assert [parts(entry)[1] for entry in page] == pytest.approx(chances, rel=1e-3)
    by_name = {parts(entry)[0]: entry for entry in page}
    for entry in python:
        name, chance = parts(entry)
        if name in by_name or chance > chances[-1] * 1.001:
            assert_alike(by_name[name], entry)


@pytest.mark.parametrize(
    ("make", "budget", "noise"),
    [
        (tables.plain, 20, None),
        (tables.plain, 5, 0.0),
        (tables.graded, 20, None),
        (tables.blanks, 40, 0.15),
        (tables.priced, 20, None),
        (tables.priced, 6, None),
        (tables.key, 20, None),
        (tables.key, 4, 0.0),
        (tables.single, 20, None),
    ],
)
def test_the_same_moves_candidates_and_reasons(visit, tmp_path, make, budget, noise):
    turns, gaps = play(visit, tmp_path, make(tmp_path), budget, noise)
    assert len(gaps) <= max(1, SHARE_OF_TIES * len(turns)) and max(gaps, default=0) < TIE
    for turn in (turn for turn in turns if turn.agrees):
        assert_alike(turn.page_state, turn.state)
        assert_alike(turn.page_explanation, turn.explanation)
    if budget >= 20 and make is not tables.single:
        last = [turn.session.entries[-1] for turn in turns if turn.session.entries]
        seen = Counter(word for entry in last for word in (entry.action.name, entry.said and entry.said[2]))
        assert all(seen[word] for word in ("undo", "fact", "don't know", "wrong", "correct")), seen


def test_where_equal_items_are_sampled_the_moves_are_as_good(visit, tmp_path):
    turns, gaps = play(visit, tmp_path, tables.long(tmp_path), 20)
    assert len(gaps) < len(turns) / 3 and max(gaps, default=0) < 0.01


@pytest.mark.parametrize(
    "make", [tables.priced, tables.blanks, tables.key, tables.dependent, tables.single, logs.signs, logs.wide]
)
def test_the_same_identifications(visit, tmp_path, make):
    turns, gaps = play(visit, tmp_path, make(tmp_path), 20, identify=True)
    assert len(gaps) <= max(1, SHARE_OF_TIES * len(turns)) and max(gaps, default=0) < TIE
    for turn in (turn for turn in turns if turn.agrees):
        assert_alike(turn.page_state, turn.state)
        assert_alike(turn.page_explanation, turn.explanation)
    assert sum(turn.page_state["done"] for turn in turns) == GAMES
