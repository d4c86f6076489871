"""Answers cells: from the store if they are there, and otherwise through the engine into the store."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from wilkins_oracle.answers import AnswerStore
from wilkins_oracle.batcher import Batcher
from wilkins_oracle.batches import Priority
from wilkins_oracle.engines.base import Engine, Writer, notices_of
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.prompt import (
    CONTEST_TEMPLATE,
    checked_template,
    for_reading_by_words,
    of_any_subject,
)
from wilkins_oracle.settings import OracleSettings
from wilkins_oracle.watchdog import Watchdog
from wilkins_oracle.work import Answering, Writing
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import CannotWrite, InvalidInput
from wilkins_shared.logs import log_event
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.wire import OracleInfo

RECENT_ANSWERS = 20_000


class Oracle:
    def __init__(
        self, engine: Engine, database: Database, settings: OracleSettings, metrics: OracleMetrics
    ) -> None:
        oracle_id = engine.identity.oracle_id
        self.watchdog = Watchdog(engine, settings.engine_timeout)
        self._settings = settings
        self._metrics = metrics
        template = engine.identity.prompt and checked_template(settings.model.template)
        self._asks_about_animals = template == CONTEST_TEMPLATE
        reads_words = template not in (None, CONTEST_TEMPLATE)
        self._store = AnswerStore(database, oracle_id, settings.pools, settings.cache_cells, reads_words)
        _check_served_model(engine, database)
        self._info = OracleInfo(
            oracle_id=oracle_id,
            store_id=self._store.store_id,
            reads_words=reads_words,
            about_pools=settings.pools.items.about,
            **asdict(engine.identity),
            **asdict(settings.rules),
        )
        self._engine, self._announcing = engine, threading.Lock()
        self._announce_notices()
        self._recent: dict[Cell, Verdict] = {}
        self._can_write = isinstance(engine, Writer)
        self._answering = partial(Answering, self.watchdog, self._store, metrics)
        self._batcher = Batcher(engine.batch_size, settings.queue_cells, settings.engine_timeout)
        metrics.queue_depth.set_function(self._batcher.depth)

    def info(self) -> OracleInfo:
        return self._info

    def pools(self) -> Pools:
        return self._settings.pools

    def answer(
        self,
        cells: Sequence[Cell],
        priority: Priority = Priority.BULK,
        gone: threading.Event | None = None,
        *,
        any_subject: bool = False,
    ) -> list[Verdict]:
        """With `any_subject`, an item outside the pools is not taken for an animal, and words are read."""
        items = {item: self._item_key(item, any_subject) for item in {item for item, _ in cells}}
        questions = {question: name_key(question) for question in {question for _, question in cells}}
        wanted = [(items[item], questions[question]) for item, question in cells]
        verdicts = self._verdicts(wanted, priority, gone)
        return [verdicts[cell] for cell in wanted]

    def write(
        self, prompts: Sequence[str], max_tokens: int, gone: threading.Event | None = None
    ) -> list[str]:
        """The model's greedy reply to each prompt. These are not stored."""
        if not self._can_write:
            raise CannotWrite(
                f"The {self._info.engine} engine cannot write text. Use an oracle that runs a model: "
                "--engine transformers, vllm, remote or chat."
            )
        writing = partial(Writing, self.watchdog, max_tokens)
        extra_seconds = self.watchdog.extra_seconds(max_tokens)
        texts = self._batcher.submit(writing, [*dict.fromkeys(prompts)], Priority.BULK, gone, extra_seconds)
        return [texts[prompt] for prompt in prompts]

    def ask(self, cell: Cell, gone: threading.Event) -> Verdict:
        """Answer one cell, and remember it for `recall`."""
        (verdict,) = self.answer([cell], Priority.SINGLE, gone)
        if len(self._recent) >= RECENT_ANSWERS:
            self._recent.clear()
        if cell[0] in self.pools().items and cell[1] in self.pools().questions:  # only these never change
            self._recent[cell] = verdict
        return verdict

    def recall(self, cell: Cell) -> Verdict | None:
        """A recent answer, with no I/O, so that a route need not leave the event loop for it."""
        if verdict := self._recent.get(cell):
            self._metrics.store_hits.inc()
        return verdict

    def close(self) -> None:
        self._batcher.close()
        self.watchdog.close()

    def _verdicts(
        self, cells: list[Cell], priority: Priority, gone: threading.Event | None
    ) -> dict[Cell, Verdict]:
        verdicts = self._store.look_up(cells)
        self._metrics.store_hits.inc(len(verdicts))
        if missing := [cell for cell in dict.fromkeys(cells) if cell not in verdicts]:
            missing.sort()  # like beside like, since an engine computes once what a batch's prompts share
            verdicts |= self._batcher.submit(self._answering, missing, priority, gone)
            self._announce_notices()
        return verdicts

    def _announce_notices(self) -> None:
        """Each is logged once, and stays in the info."""
        with self._announcing:
            for notice in notices_of(self._engine):
                if notice not in self._info.notices:
                    log_event("notice", logging.WARNING, message=notice)
                    self._info = self._info.model_copy(update={"notices": [*self._info.notices, notice]})

    def _item_key(self, item: str, any_subject: bool) -> str:
        """The contest's answer will not do for any subject: it stops at the "No" of "No idea"."""
        if not (any_subject and self._asks_about_animals):
            return name_key(item)
        return (for_reading_by_words if item in self.pools().items else of_any_subject)(name_key(item))


def _check_served_model(engine: Engine, database: Database) -> None:
    """A --revision keeps a chat server's own name for its model out of the id, so the store holds it."""
    if served := getattr(engine, "served_model", None):
        first = database.settle(f"model_of_{engine.identity.oracle_id}", served)
        if served != first:
            raise InvalidInput(
                f"The model server answers as {served!r}, but the stored answers came from {first!r}. "
                "Bring that model back, or give the new one another --revision."
            )
