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
from wilkins_oracle.prompt import CONTEST_TEMPLATE, of_any_subject
from wilkins_oracle.settings import OracleSettings
from wilkins_oracle.watchdog import Watchdog
from wilkins_oracle.work import Answering, Writing
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import CannotWrite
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
        self._store = AnswerStore(database, oracle_id, settings.pools, settings.cache_cells)
        self._info = OracleInfo(
            oracle_id=oracle_id,
            store_id=self._store.store_id,
            **asdict(engine.identity),
            **asdict(settings.rules),
            notices=notices_of(engine),
        )
        for notice in self._info.notices:
            log_event("notice", logging.WARNING, message=notice)
        self._recent: dict[Cell, Verdict] = {}
        self._can_write = isinstance(engine, Writer)
        self._asks_about_animals = CONTEST_TEMPLATE in (engine.identity.prompt or "")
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
        """With `any_subject`, an item outside the pools is not taken for an animal."""
        items = {item: self._item_key(item, any_subject) for item in {item for item, _ in cells}}
        questions = {question: name_key(question) for question in {question for _, question in cells}}
        wanted = [(items[item], questions[question]) for item, question in cells]
        verdicts = self._store.look_up(wanted)
        self._metrics.store_hits.inc(len(verdicts))
        if missing := [cell for cell in dict.fromkeys(wanted) if cell not in verdicts]:
            missing.sort()  # like beside like, since an engine computes once what a batch's prompts share
            verdicts |= self._batcher.submit(self._answering, missing, priority, gone)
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
        texts = self._batcher.submit(writing, list(dict.fromkeys(prompts)), Priority.BULK, gone)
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

    def _item_key(self, item: str, any_subject: bool) -> str:
        is_unknown = any_subject and self._asks_about_animals and item not in self.pools().items
        return of_any_subject(name_key(item)) if is_unknown else name_key(item)
