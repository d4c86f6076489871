"""Plays a game that an oracle hosts. The game's ledger is there, so any solver can resume it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from prometheus_client import Histogram
from pydantic import BaseModel, Field

from wilkins_shared.errors import (
    Conflict,
    GameOver,
    InvalidInput,
    NotInPool,
    OracleFailure,
    TurnConflict,
    WilkinsError,
)
from wilkins_shared.game import MAX_BUDGET, Rules
from wilkins_shared.interactors import RemoteInteractor
from wilkins_shared.logs import log_event
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import OracleInfo, Turn
from wilkins_solver.games.hosts import Host, using_own_token
from wilkins_solver.games.loop import move_named, play_game, step_from_reply
from wilkins_solver.games.pool_match import PoolMatch
from wilkins_solver.planning.problem import Step
from wilkins_solver.plans.playbooks import Playbooks
from wilkins_solver.settings import DEFAULT_INTERACTOR


class SolvedGame(BaseModel):
    game_id: str
    solved: bool
    queries_used: int
    score: float
    history: list[Turn]
    noise: float = Field(description="What the planner assumed: 0 if the table is exact for this game.")
    plan: str = Field(description='The compiled plan that was followed, or "greedy".')


@dataclass(frozen=True)
class Seat:
    """A host as it was a moment ago, and the part of the table that can play there."""

    host: Host
    origin: OracleInfo
    match: PoolMatch
    playbooks: Playbooks


class RemotePlay:
    def __init__(
        self, playbooks: Playbooks, hosts: dict[str, Host], scores: Histogram, has_own_pools: bool
    ) -> None:
        self._playbooks = playbooks
        self._hosts = hosts
        self._scores = scores
        self._has_own_pools = has_own_pools  # then the operator has left items out on purpose

    def host(self, interactor: str | None) -> Host:
        name = interactor or DEFAULT_INTERACTOR
        if not self._hosts:
            raise InvalidInput("This solver has no oracle. Start it with --oracle, or use /solve/sessions.")
        if name not in self._hosts:
            raise InvalidInput(
                f"No Interactor is called {name!r}. This solver has: {', '.join(self._hosts)}."
            )
        return self._hosts[name]

    def seat(self, host: Host) -> Seat:
        origin, match = host.meet(self._playbooks.table)
        return Seat(host, origin, match, self._playbooks.narrowed(match.items.shared, match.questions.shared))

    def resume(self, host: Host, game_id: str) -> SolvedGame:
        with using_own_token(host.client):
            return self._finish(self.seat(host), RemoteInteractor(host.client, game_id))

    def start(self, host: Host, item: str | None) -> SolvedGame:
        seat = self.seat(host)
        if item is not None:
            seat.match.check_items([item])
        elif seat.match.items.lacking and not self._has_own_pools:
            raise seat.match.mismatch("Name an item that the table has, or give the solver --pools.")
        with using_own_token(host.client):
            game = RemoteInteractor(host.client, item=item or seat.match.item_to_hide())
            with naming(game_id=game.game_id):
                return self._finish(seat, game)

    def start_or_resume(self, seat: Seat, item: str, game_id: str) -> SolvedGame:
        """For an id that stands for this item alone. The game is one of the seat's oracle, and no other."""
        client, oracle_id = seat.host.client, seat.origin.oracle_id
        with using_own_token(client):
            while True:
                client.new_game(item, game_id=game_id)
                with naming(game_id=game_id):
                    game = RemoteInteractor(client, game_id)
                    if game.oracle_id == oracle_id:
                        return self._finish(seat, game)
                if (now := client.info().oracle_id) != oracle_id:
                    raise Conflict(
                        f"The oracle changed from {oracle_id} to {now} during this batch. "
                        "Send it again to play all of its games against the new one.",
                        cause="oracle_changed",
                    )
                game_id += "b"  # another oracle stood in for a while, and has taken the id

    def _finish(self, seat: Seat, game: RemoteInteractor) -> SolvedGame:
        if (game.oracle_id, game.store_id) != (seat.origin.oracle_id, seat.origin.store_id):
            seat = self.seat(seat.host)  # the game is an old one, or the host has just changed
        for _ in range(MAX_BUDGET):  # each lost race is a turn that someone else has played
            try:
                return self._play(seat, game)
            except (TurnConflict, GameOver):
                game = RemoteInteractor(seat.host.client, game.game_id)
            except NotInPool as error:
                before, seat = seat, self.seat(seat.host)
                if seat.playbooks is before.playbooks:
                    raise seat.match.mismatch(f"It refused a move: {error}") from error
        raise OracleFailure(f"The oracle at {seat.host.client.url} refuses turns that it has no record of.")

    def _play(self, seat: Seat, game: RemoteInteractor) -> SolvedGame:
        # For the host's usual budget, or each game's own would have a plan compiled.
        strategy = seat.playbooks.best(game, Rules(seat.origin.budget, game.cost))
        if not game.is_done():
            book = seat.playbooks.open(strategy)
            play_game(book.table, book.problem, book.policy, game, _known_steps(book.table, game.history))
            self._scores.observe(game.score())
            log_event("solve", game_id=game.game_id, moves=game.queries_used, score=round(game.score(), 4))
        if not game.solved and seat.match.items.lacking:
            _check_loss(seat, game.game_id)
        return SolvedGame(
            game_id=game.game_id,
            solved=game.solved,
            queries_used=game.queries_used,
            score=game.score(),
            history=[_as_spelt(self._playbooks.table, *turn) for turn in game.history],
            noise=strategy.noise,
            plan=strategy.plan,
        )


@contextmanager
def naming(**details: Any) -> Iterator[None]:
    """Add to any error what its caller needs to resume."""
    try:
        yield
    except WilkinsError as error:
        error.details.update(details)
        raise


def _check_loss(seat: Seat, game_id: str) -> None:
    """A game that someone else began shows its item only at the end, or never if the table gave up first."""
    item = seat.host.client.game(game_id).item
    if item is None or item not in seat.match.table.item_pool:
        raise seat.match.mismatch("This game's item is not one that the table can find.")


def _known_steps(table: Table, history: list[tuple[str, str, str]]) -> list[Step]:
    """Someone else may have made moves that this table lacks. They cost budget, but tell it nothing."""
    pools = Pools.from_table(table)
    return [
        step_from_reply(move_named(table, kind, text), reply)
        for kind, text, reply in history
        if text in pools.for_move(kind)
    ]


def _as_spelt(table: Table, kind: str, text: str, reply: str) -> Turn:
    """An Interactor's history is in lowercase, as the contest's is."""
    pool = Pools.from_table(table).for_move(kind)
    return Turn.model_validate(
        {"kind": kind, "text": pool.spelling(text) if text in pool else text, "reply": reply}
    )
