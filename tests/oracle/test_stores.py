"""The answer store and the ledger, on SQLite and on PostgreSQL."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from wilkins_oracle.answers import AnswerStore
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import Conflict, InvalidInput, NotFound, Overloaded, StorageFailure
from wilkins_shared.storage.database import Database
from wilkins_shared.storage.ledger import Ledger, Retention
from wilkins_shared.tables.pools import Pools

POOLS = Pools.of(["cat", "owl"], ["can it fly?"])
CELL = ("cat", "can it fly?")
YES, NO = Verdict(True, 0.25), Verdict(False, None, parsed=False)


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as opened:
        yield opened


def test_the_first_answer_stands_after_reopening(database, database_url):
    store = AnswerStore(database, "one", POOLS, 10)
    assert store.settle({CELL: NO}) == {CELL: NO}
    with closing(Database(database_url)) as again:
        reopened = AnswerStore(again, "one", POOLS, 10)
        assert reopened.settle({CELL: YES, ("owl", "x"): YES}) == {CELL: NO, ("owl", "x"): YES}
        assert reopened.store_id == store.store_id


def test_each_oracle_id_has_its_own_answers(database):
    AnswerStore(database, "one", POOLS, 10).settle({CELL: YES})
    assert AnswerStore(database, "two", POOLS, 10).look_up([CELL]) == {}


def test_racing_replicas_agree_on_every_cell(database_url):
    cells = [(f"item {i}", f"question {j}") for i in range(20) for j in range(20)]

    def replica(seed):
        chance = random.Random(seed)
        mine = {
            cell: Verdict(chance.random() < 0.5, float(seed)) for cell in chance.sample(cells, len(cells))
        }
        with closing(Database(database_url)) as database:
            store = AnswerStore(database, "one", POOLS, 10_000)
            return store.store_id, store.settle(mine)

    with ThreadPoolExecutor(6) as threads:
        first, *others = threads.map(replica, range(6))
    assert all(other == first for other in others)


def test_free_text_is_capped_and_pool_cells_are_kept(database):
    store = AnswerStore(database, "one", POOLS, 5)
    store.settle({CELL: YES})
    free = [("cat", f"free \0 text {number}") for number in range(30)]
    for cell in free:
        store.settle({cell: NO})
    assert set(store.look_up([CELL, *free])) == {CELL, *free[-5:]}


def test_a_cached_cell_is_kept_for_good_once_it_joins_the_pools(database):
    newcomer = ("bat", "can it fly?")
    AnswerStore(database, "one", POOLS, 2).settle({newcomer: YES})
    store = AnswerStore(database, "one", Pools.of(["bat"], ["can it fly?"]), 2)
    assert store.look_up([newcomer]) == {newcomer: YES}
    store.settle({("x", str(number)): NO for number in range(9)})
    assert store.look_up([newcomer]) == {newcomer: YES}


def test_one_of_many_racers_gets_a_turn(database):
    ledger = Ledger(database, "game", Retention())
    ledger.start("g", {"text": "'); DROP TABLE games; \0 é"})
    with ThreadPoolExecutor(8) as threads:
        won = list(threads.map(lambda n: ledger.append("g", 1, {"by": n}, closes=False), range(8)))
    assert sum(won) == 1
    assert ledger.read("g") == [{"text": "'); DROP TABLE games; \0 é"}, {"by": won.index(True)}]
    with pytest.raises(Conflict, match="in use"):
        ledger.start("g", {})


def test_open_transcripts_are_limited_until_one_closes(database):
    ledger = Ledger(database, "game", Retention(max_open=2))
    ledger.start("a", {})
    ledger.start("b", {})
    with pytest.raises(Overloaded, match="limit of 2 open games"):
        ledger.start("c", {})
    ledger.append("a", 1, {}, closes=True)
    ledger.start("c", {})
    assert ledger.read("a") == [{}, {}]


def test_the_oldest_finished_transcripts_make_room_and_open_ones_stay(database):
    ledger = Ledger(database, "game", Retention(max_finished=2))
    ledger.start("open", {})
    for id in "abcd":
        ledger.start(id, {})
        ledger.append(id, 1, {}, closes=True)
    ledger.start("next", {})
    assert [len(ledger.read(id)) for id in ("open", "c", "d")] == [1, 2, 2]
    with pytest.raises(NotFound):
        ledger.read("b")


def test_expiry_makes_room_and_leaves_no_entries(database):
    ledger = Ledger(database, "game", Retention(max_open=1, lifetime=0))
    ledger.start("old", {})
    ledger.start("new", {})
    with pytest.raises(NotFound, match="expired"):
        ledger.read("old")
    assert not ledger.append("old", 1, {}, closes=False)


def test_a_newer_format_is_refused(database):
    database.create("games", sa.MetaData(), migrations=[None] * 98)
    with pytest.raises(InvalidInput, match="format 99: it needs a newer Wilkins"):
        Ledger(database, "game", Retention())


def test_a_file_that_is_no_database_is_named_as_such(tmp_path):
    (tmp_path / "oracle.db").write_text("not a database, but someone's notes" * 50)
    with pytest.raises(StorageFailure, match="not a database"):
        Ledger(Database.open(None, tmp_path / "oracle.db"), "game", Retention())
