import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.services import wait_until
from wilkins_oracle.batcher import Batcher, Priority
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure, Overloaded, TooLarge, UnknownCell


class GatedEngine:
    """Holds every batch until the gate opens."""

    def __init__(self):
        self.batches = []
        self.gate = threading.Event()

    def __call__(self, cells):
        self.batches.append([item for item, _ in cells])
        self.gate.wait(30)
        if ("bad", "0") in cells:
            raise UnknownCell("no such cell")
        return dict.fromkeys(cells, Verdict(True))


def row(item, length=1):
    return [(item, str(number)) for number in range(length)]


@pytest.fixture
def engine():
    return GatedEngine()


@pytest.fixture
def batcher(engine):
    made = Batcher(engine, batch_size=2, max_cells=8, timeout=30)
    yield made
    made.close()


@pytest.fixture
def queue_up(batcher, engine):
    def submit(cells, priority):
        depth = batcher.depth()
        future = threads.submit(batcher.answer, cells, priority)
        wait_until(lambda: engine.batches and batcher.depth() == depth + len(cells))
        return future

    with ThreadPoolExecutor(8) as threads:
        yield submit
        engine.gate.set()


def test_a_game_turn_waits_for_one_batch_at_most(engine, queue_up):
    bulk = queue_up(row("bulk", 6), Priority.BULK)
    queue_up(row("single"), Priority.SINGLE)
    queue_up(row("game 1"), Priority.GAME)
    queue_up(row("game 2"), Priority.GAME)
    engine.gate.set()
    assert len(bulk.result()) == 6
    assert engine.batches == [["bulk"] * 2, ["game 1", "game 2"], ["single"], ["bulk"] * 2, ["bulk"] * 2]


def test_a_full_queue_refuses_bulk_but_not_games(batcher, engine, queue_up):
    queue_up(row("bulk", 8), Priority.BULK)
    with pytest.raises(Overloaded, match="8 cells"):
        batcher.answer(row("more"), Priority.BULK)
    with pytest.raises(TooLarge, match="limit of 8"):
        batcher.answer(row("huge", 9), Priority.BULK)
    game = queue_up(row("game"), Priority.GAME)
    engine.gate.set()
    assert game.result() == {("game", "0"): Verdict(True)}


def test_a_bad_cell_fails_only_its_own_request(engine, queue_up):
    queue_up(row("first"), Priority.BULK)
    bad, good = queue_up(row("bad"), Priority.GAME), queue_up(row("good"), Priority.GAME)
    engine.gate.set()
    assert isinstance(bad.exception(), UnknownCell)
    assert good.result() == {("good", "0"): Verdict(True)}


def test_a_stalled_engine_fails_its_callers_and_may_recover(engine):
    batcher = Batcher(engine, batch_size=2, max_cells=8, timeout=0.2)
    with pytest.raises(EngineFailure, match=r"not answered for 0\.2 s"):
        batcher.answer(row("stuck"), Priority.GAME)
    assert batcher.depth() == 0
    engine.gate.set()
    assert len(batcher.answer(row("next"), Priority.GAME)) == 1
    batcher.close()
