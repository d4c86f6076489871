"""What the oracle waits for: a text that is slow to write, and the disk under a new answer."""

import threading
from contextlib import closing
from functools import partial

import pytest

from tests.support.paths import CHECKOUT
from tests.support.services import wilkins
from wilkins_oracle.answers import AnswerStore
from wilkins_oracle.batcher import Batcher
from wilkins_oracle.batches import Priority
from wilkins_oracle.engines.stub import StubEngine
from wilkins_oracle.watchdog import Watchdog
from wilkins_oracle.work import Writing
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.pools import Pools

TIMEOUT = 0.2


class SlowWriter(StubEngine):
    def write(self, prompts, max_tokens):
        threading.Event().wait(3 * TIMEOUT)
        return list(prompts)


def test_a_long_text_gets_more_than_the_timeout():
    with closing(Watchdog(SlowWriter(), TIMEOUT)) as watched, closing(Batcher(2, 8, TIMEOUT)) as batcher:

        def write(tokens):
            writing = partial(Writing, watched, tokens)
            return batcher.submit(writing, ["a"], Priority.BULK, None, watched.extra_seconds(tokens))

        assert write(10_000) == {"a": "a"}
        with pytest.raises(EngineFailure, match=r"0\.2 s"):
            write(5)


def test_a_new_answer_waits_for_the_disk_and_other_work_does_not(tmp_path, monkeypatch):
    modes = []
    with closing(Database(f"sqlite:///{tmp_path}/oracle.db")) as database:
        store, insert = AnswerStore(database, "id", Pools.of(["owl"], ["wise?"]), 10), database.insert_absent

        def watched_insert(connection, *rest):
            modes.append(connection.exec_driver_sql("PRAGMA synchronous").scalar())
            return insert(connection, *rest)

        monkeypatch.setattr(database, "insert_absent", watched_insert)
        store.settle({("owl", "wise?"): Verdict(True)})
        database.settle("name", "value")
    assert modes == [2, 1]  # FULL, NORMAL


def test_an_interactor_refuses_an_oracles_database(services, tmp_path):
    shared, examples = ("--database-url", f"sqlite:///{tmp_path}/both.db"), CHECKOUT / "examples"
    services.oracle(*shared)
    arguments = f"{examples}/interactor.py:Interactor", "--pools", examples / "spelling"
    done = wilkins("interactor", "serve", *arguments, "--port", 0, *shared, cwd=tmp_path)
    assert done.returncode == 2 and "holds an oracle's games" in done.stderr
