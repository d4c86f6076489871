"""The loop that fills cells. It spreads them over the oracles of one `oracle_id`, while any lives."""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.client import OracleLike
from wilkins_shared.errors import InvalidInput, Overloaded, Unavailable, UnknownCell
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Manifest
from wilkins_shared.wire import OracleInfo
from wilkins_solver.building.refusals import NO_ANSWER, despite_refusals

LANES_PER_ORACLE = 2  # one request computes while the other travels
MIN_CELLS, MAX_CELLS = 64, 4096  # in one request
REQUEST_SECONDS = 4.0
OVERDUE_SECONDS = 30.0

Places = NDArray[np.intp]
Round = tuple[Places, Places]  # rows and columns, sorted by row
Answered = tuple[Places, Places, list[Verdict]]
Reply = list[Verdict] | BaseException

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Lane:
    """Carries one request at a time, sized to the oracle's speed."""

    oracle: OracleLike
    size: int = MIN_CELLS


@dataclass(eq=False)
class Order:
    lane: Lane
    rows: Places
    columns: Places
    sent_at: float
    reply: Reply | None = None


class Fleet:
    """With `any_subject`, items need not be animals. With one lane an oracle's replies come in order."""

    def __init__(
        self, oracles: Sequence[OracleLike], *, any_subject: bool = False, lanes: int = LANES_PER_ORACLE
    ) -> None:
        infos = _introduce(oracles)
        self.manifest = _manifest(list(infos.values()))
        self._options: dict[str, Any] = {"any_subject": True} if any_subject else {}
        self._idle = deque(Lane(oracle) for _ in range(lanes) for oracle in infos)
        self._alive, self._first = set(infos), next(iter(infos))
        self._reads_words = infos[self._first].reads_words
        self._replies: queue.SimpleQueue[tuple[Order, Reply]] = queue.SimpleQueue()

    def pools_and_manifest(self, wanted: Pools | None) -> tuple[Pools, Manifest]:
        """Of a table of the `wanted` pools, by default the oracle's own."""
        kept = self._first.pools()
        if kept.include(pools := wanted or kept):
            return pools, self.manifest
        log.warning("These pools go beyond the oracle's, so the table will not count as exact.")
        return pools, replace(self.manifest, store_id=None)  # the store may evict them, and later give others

    def fill(
        self,
        names: tuple[Sequence[str], Sequence[str]],  # of the rows, and of the columns
        rounds: Iterable[Round],
        record: Callable[[Places, Places, list[Verdict]], None],
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        """`record` gets a request's cells as they arrive. A round leaves before its forerunner is read."""
        self._names, self._should_stop = names, should_stop
        waiting = (deque([cells] if len(cells[0]) else []) for cells in rounds)
        under_way = (self._collect(unsent, self._dispatch(unsent)) for unsent in waiting)
        for replies, _ in pairwise(chain(under_way, [iter(())])):
            for answered in replies:
                record(*answered)
            if should_stop():
                break

    def _collect(self, unsent: deque[Round], awaited: list[Order]) -> Iterator[Answered]:
        while (unsent or awaited) and not self._should_stop():
            awaited += self._dispatch(unsent)
            if order := next((order for order in awaited if order.reply is not None), None):
                awaited.remove(order)
                if isinstance(order.reply, list):
                    yield order.rows, order.columns, order.reply
                else:
                    unsent.appendleft((order.rows, order.columns))
            elif not self._receive():
                unsent.extend(self._take_back_overdue(awaited))

    def _receive(self) -> bool:
        """Wait a moment for the reply to any order."""
        try:
            order, reply = self._replies.get(timeout=0.1)
        except queue.Empty:
            return False
        order.reply = reply
        if isinstance(reply, BaseException):
            self._retire(order.lane.oracle, reply)
        elif order.lane.oracle in self._alive:
            self._idle.append(order.lane)
        return True

    def _dispatch(self, unsent: deque[Round]) -> list[Order]:
        orders = []
        while unsent and self._idle and not self._should_stop():
            orders.append(self._send(self._idle.popleft(), unsent))
        return orders

    def _send(self, lane: Lane, unsent: deque[Round]) -> Order:
        rows, columns = unsent.popleft()
        cut = _whole_rows(rows, lane.size)
        if cut < len(rows):
            unsent.appendleft((rows[cut:], columns[cut:]))
        order = Order(lane, rows[:cut], columns[:cut], time.monotonic())
        # A daemon, so that a stopped build need not wait: the oracle stores those answers anyway.
        threading.Thread(target=self._carry, args=(order,), daemon=True).start()
        return order

    def _carry(self, order: Order) -> None:
        items, questions = self._names
        positions = zip(order.rows.tolist(), order.columns.tolist(), strict=True)
        cells: list[Cell] = [(items[row], questions[column]) for row, column in positions]
        try:
            verdicts = despite_refusals(partial(order.lane.oracle.answer, **self._options), cells, NO_ANSWER)
            if self._reads_words:  # only the contest takes an unparsed reply for a no
                verdicts = [verdict if verdict.parsed else NO_ANSWER for verdict in verdicts]
        except BaseException as error:
            self._replies.put((order, error))
        else:
            fits = len(cells) * REQUEST_SECONDS / max(time.monotonic() - order.sent_at, 1e-3)
            order.lane.size = int(np.clip(min(fits, 4 * order.lane.size), MIN_CELLS, MAX_CELLS))
            self._replies.put((order, verdicts))

    def _take_back_overdue(self, awaited: list[Order]) -> list[Round]:
        """A host that died without a word holds its cells for ever, so an idle oracle gets them too."""
        stuck = [order for order in awaited if time.monotonic() - order.sent_at > OVERDUE_SECONDS]
        others = [
            lane for lane in self._idle if all(lane.oracle is not order.lane.oracle for order in awaited)
        ]
        if not (stuck and others):
            return []
        self._idle = deque([*others, *(lane for lane in self._idle if lane not in others)])
        awaited.remove(stuck[0])
        return [(stuck[0].rows, stuck[0].columns)]

    def _retire(self, oracle: OracleLike, error: BaseException) -> None:
        if isinstance(error, UnknownCell):
            raise UnknownCell(f"{error} A table with blanks cannot be built from: pass it as --table.")
        self._alive.discard(oracle)
        if not (self._alive and isinstance(error, Unavailable | Overloaded)):
            raise error
        self._idle = deque(lane for lane in self._idle if lane.oracle is not oracle)
        log.warning("Carrying on without one oracle. %s", error)


def _whole_rows(rows: Places, size: int) -> int:
    """Where to end a request of about `size` cells: between two rows, if one ends in reach."""
    if len(rows) <= size:
        return len(rows)
    return int(np.searchsorted(rows[:size], rows[size])) or size


def _introduce(oracles: Sequence[OracleLike]) -> dict[OracleLike, OracleInfo]:
    if not oracles:
        raise InvalidInput("A build needs an oracle.")
    infos, failures = {}, []
    for oracle in oracles:
        try:
            infos[oracle] = oracle.info()
        except Unavailable as error:
            failures.append(error)
    if not infos:
        raise failures[0]
    for failure in failures:
        log.warning("Carrying on without one oracle. %s", failure)
    return infos


def _manifest(infos: list[OracleInfo]) -> Manifest:
    first = infos[0]
    if len(ids := {info.oracle_id for info in infos}) > 1:
        raise InvalidInput(
            f"The oracles of one build must share an oracle_id, not have {', '.join(sorted(ids))}."
        )
    sources = {"stub": "stub answers, for tests", "recorded": "a recorded table"}
    return Manifest(
        source=sources.get(first.engine, "model-labelled"),
        oracle_id=first.oracle_id,
        store_id=first.store_id if all(info.store_id == first.store_id for info in infos) else None,
        engine=first.engine,
        model=first.model,
    )
