"""Many hosted games under one id. No solver stores a batch: its games' ids follow from what was asked."""

import hashlib
import json
from statistics import fmean

from pydantic import BaseModel, Field

from wilkins_shared.tables.names import name_key
from wilkins_solver.games.hosted import RemotePlay, Seat, SolvedGame


class BatchGame(SolvedGame):
    item: str = Field(description="As it was sent.")


class SolvedBatch(BaseModel):
    id: str = Field(description="Send it with the same items to read these games again.")
    oracle_id: str = Field(description="Of the oracle that hosted every one of them.")
    n: int
    mean_score: float
    solved_rate: float
    mean_queries: float
    games: list[BatchGame]


class Batch:
    """The same id, items and oracle give the same games, on any replica. Any other three give others."""

    def __init__(self, id: str, items: list[str], remote: RemotePlay, seat: Seat) -> None:
        seat.match.check_items(items)
        self._id = id
        self._items = items
        self._remote = remote
        self._seat = seat
        asked = json.dumps([id, [name_key(item) for item in items], seat.origin.oracle_id])
        self._prefix = hashlib.sha256(asked.encode()).hexdigest()[:24]
        self.finished: dict[int, BatchGame] = {}  # by position

    def play(self, position: int) -> None:
        """Safe to call from several threads."""
        item = self._items[position]
        game = self._remote.start_or_resume(self._seat, item, f"{self._prefix}-{position}")
        self.finished[position] = BatchGame(item=item, **dict(game))

    def result(self) -> SolvedBatch:
        games = [self.finished[position] for position in range(len(self._items))]
        return SolvedBatch(
            id=self._id,
            oracle_id=self._seat.origin.oracle_id,
            n=len(games),
            mean_score=fmean(game.score for game in games),
            solved_rate=fmean(game.solved for game in games),
            mean_queries=fmean(game.queries_used for game in games),
            games=games,
        )
