"""A host of games, be it the oracle or a named Interactor, and what it is at this moment."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import NotAnOracle, NotReady, OracleFailure, Unauthorized, WilkinsError
from wilkins_shared.logs import log_event
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import OracleInfo, Origin
from wilkins_solver.games.pool_match import PoolMatch

POLL_SECONDS = 3.0

FreshnessCheck = Callable[[Table, Origin, Pools], None]  # raises NotReady if the table is to be replaced


class Host:
    def __init__(self, name: str, client: OracleClient, check: FreshnessCheck | None = None) -> None:
        self.name = name
        self.client = client
        self._check = check
        self._match: PoolMatch | None = None

    def meet(self, table: Table) -> tuple[OracleInfo, PoolMatch]:
        """Ask who the host is now. It raises unless `table` can play there."""
        with using_own_token(self.client):
            origin, pools = self.client.info(), self.client.pools()
        if self._check:
            self._check(table, origin, pools)
        match = self._match
        if match is None or match.table is not table or match.pools is not pools:
            self._match = match = PoolMatch(table, pools, f"{self.name!r} at {self.client.url}")
            if differences := match.differences():
                log_event("table_mismatch", logging.WARNING, host=self.name, message=differences)
        if not match.is_usable:
            raise match.mismatch("Give it another --table, or none, so that it builds its own.")
        return origin, match

    def watch(self, served: Callable[[], Table], stopping: threading.Event) -> None:
        """Meet the host every few seconds, so that a change or a fault shows before a game needs it."""
        logged = None
        while not stopping.is_set():
            try:
                self.meet(served())
                logged = None
            except NotReady:
                pass
            except WilkinsError as error:
                if error.message != logged and not stopping.is_set():
                    logged = error.message
                    log_event("host_unusable", logging.WARNING, host=self.name, message=logged)
            stopping.wait(POLL_SECONDS)


@contextmanager
def using_own_token(oracle: OracleClient) -> Iterator[None]:
    """A 401 passed on would blame the caller's token."""
    try:
        yield
    except Unauthorized as error:
        raise OracleFailure(
            f"The oracle at {oracle.url} refused the solver's token, which is missing or wrong. "
            "Give both services the same --token, or WILKINS_TOKEN.",
            cause="token_refused",
        ) from error
    except NotAnOracle as error:
        error.details["cause"] = "not_an_oracle"
        raise
