import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.services import wait_until
from wilkins_oracle.batcher import Batcher
from wilkins_oracle.batches import Abandoned, Priority
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure, Overloaded, TooLarge, UnknownCell


class GatedEngine:
    """Holds every batch until the gate opens, and notes each step."""

    def __init__(self):
        self.prepared, self.batches, self.finished = [], [], []
        self.gate, self.store_gate = threading.Event(), threading.Event()
        self.store_gate.set()

    def __call__(self, cells):
        items = [item for item, _ in cells]
        if "long" in items:
            raise TooLarge("too long")
        self.prepared.append(items)

        def run():
            self.batches.append(items)
            self.gate.wait(30)
            if "bad" in items:
                raise UnknownCell("no such cell")

        def finish():
            self.store_gate.wait(30)
            self.finished.append(items)
            return dict.fromkeys(cells, Verdict(True))

        return SimpleNamespace(run=run, finish=finish)


def row(item, length=1):
    return [(item, str(number)) for number in range(length)]


@pytest.fixture
def engine():
    return GatedEngine()


@pytest.fixture
def batcher(engine):
    made = Batcher(batch_size=2, max_cells=8, timeout=30)
    yield made
    made.close()


@pytest.fixture
def queue_up(batcher, engine):
    def submit(cells, priority, gone=None):
        depth = batcher.depth()
        future = threads.submit(batcher.submit, engine, cells, priority, gone)
        wait_until(lambda: engine.batches and batcher.depth() == depth + len(cells))
        return future

    with ThreadPoolExecutor(8) as threads:
        yield submit
        engine.gate.set()
        engine.store_gate.set()


def test_a_game_turn_waits_for_one_batch_at_most(engine, queue_up):
    bulk = queue_up(row("bulk", 6), Priority.BULK)
    wait_until(lambda: len(engine.prepared) == 2)
    queue_up(row("single"), Priority.SINGLE)
    queue_up(row("game 1"), Priority.GAME)
    queue_up(row("game 2"), Priority.GAME)
    engine.gate.set()
    assert len(bulk.result()) == 6
    assert engine.batches == [["bulk"] * 2, ["game 1", "game 2"], ["single"], ["bulk"] * 2, ["bulk"] * 2]


def test_a_full_queue_refuses_bulk_but_not_games(batcher, engine, queue_up):
    queue_up(row("bulk", 8), Priority.BULK)
    with pytest.raises(Overloaded, match="8 cells"):
        batcher.submit(engine, row("more"), Priority.BULK)
    with pytest.raises(TooLarge, match="limit of 8"):
        batcher.submit(engine, row("huge", 9), Priority.BULK)
    game = queue_up(row("game"), Priority.GAME)
    engine.gate.set()
    assert game.result() == {("game", "0"): Verdict(True)}


@pytest.mark.parametrize("priority", Priority)
@pytest.mark.parametrize(("item", "error"), [("bad", UnknownCell), ("long", TooLarge)])
def test_a_bad_cell_fails_only_its_own_request(engine, queue_up, priority, item, error):
    queue_up(row("first", 4), Priority.BULK)
    bad, good = queue_up(row(item), priority), queue_up(row("good"), priority)
    engine.gate.set()
    assert isinstance(bad.exception(), error)
    assert good.result() == {("good", "0"): Verdict(True)}


def test_the_engine_waits_for_neither_preparing_nor_storing(engine, queue_up):
    engine.store_gate.clear()
    bulk = queue_up(row("bulk", 4), Priority.BULK)
    wait_until(lambda: len(engine.prepared) == 2)
    assert len(engine.batches) == 1
    engine.gate.set()
    wait_until(lambda: len(engine.batches) == 2)
    assert not engine.finished and not bulk.done()  # nothing is sent before it is stored
    engine.store_gate.set()
    assert len(bulk.result()) == 4


def test_cells_on_their_way_to_the_store_are_not_prepared_again(engine, queue_up):
    finished_before = []
    first, second = (queue_up(row("same", 2), Priority.BULK) for _ in range(2))
    engine.prepared = SimpleNamespace(append=lambda items: finished_before.append(len(engine.finished)))
    engine.gate.set()
    assert first.result() == second.result()
    assert finished_before == [1]


def test_a_prepared_batch_is_dropped_when_its_caller_hangs_up(batcher, engine, queue_up):
    gone = threading.Event()
    bulk = queue_up(row("bulk", 6), Priority.BULK, gone)
    wait_until(lambda: len(engine.prepared) == 2)
    gone.set()
    assert isinstance(bulk.exception(), Abandoned)
    engine.gate.set()
    batcher.submit(engine, row("next"), Priority.BULK)
    assert engine.batches == [["bulk"] * 2, ["next"]]


def test_a_stalled_engine_fails_its_callers_and_may_recover(engine):
    batcher = Batcher(batch_size=2, max_cells=8, timeout=0.2)
    with pytest.raises(EngineFailure, match=r"not answered for 0\.2 s"):
        batcher.submit(engine, row("stuck"), Priority.GAME)
    assert batcher.depth() == 0
    engine.gate.set()
    assert len(batcher.submit(engine, row("next"), Priority.GAME)) == 1
    batcher.close()
