"""Plays a game that an oracle hosts. The game's ledger is there, so any solver can resume it."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Histogram
from pydantic import BaseModel, Field

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import (
    Conflict,
    GameOver,
    InvalidInput,
    NotInPool,
    OracleFailure,
    TurnConflict,
    Unauthorized,
    WilkinsError,
)
from wilkins_shared.game import MAX_BUDGET
from wilkins_shared.interactors import RemoteInteractor
from wilkins_shared.logs import log_event
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import Turn
from wilkins_solver.games.loop import move_named, play_game, step_from_reply
from wilkins_solver.planning.problem import Step
from wilkins_solver.plans.playbooks import Playbooks

DEFAULT_INTERACTOR = "oracle"


class SolvedGame(BaseModel):
    game_id: str
    solved: bool
    queries_used: int
    score: float
    history: list[Turn]
    noise: float = Field(description="What the planner assumed: 0 if the table is exact for this game.")
    plan: str = Field(description='The compiled plan that was followed, or "greedy".')


class RemotePlay:
    def __init__(self, playbooks: Playbooks, hosts: dict[str, OracleClient], scores: Histogram) -> None:
        self._playbooks = playbooks
        self._hosts = hosts
        self._scores = scores

    def solve(self, interactor: str | None, game_id: str | None, item: str | None) -> SolvedGame:
        host = self._host(interactor or DEFAULT_INTERACTOR)
        try:
            with using_own_token(host):
                game = RemoteInteractor(host, game_id, item=item)
                game_id = game.game_id
                for _ in range(MAX_BUDGET):  # each lost race is a turn that someone else has played
                    try:
                        return self._play(game)
                    except (TurnConflict, GameOver):
                        game = RemoteInteractor(host, game_id)
                raise OracleFailure(f"The oracle at {host.url} refuses turns that it has no record of.")
        except WilkinsError as error:
            if game_id is not None:
                error.details["game_id"] = game_id  # what the caller needs to resume
            raise

    def _host(self, name: str) -> OracleClient:
        if not self._hosts:
            raise InvalidInput("This solver has no oracle. Start it with --oracle, or use /solve/sessions.")
        if name not in self._hosts:
            raise InvalidInput(
                f"No Interactor is called {name!r}. This solver has: {', '.join(self._hosts)}."
            )
        return self._hosts[name]

    def _play(self, game: RemoteInteractor) -> SolvedGame:
        strategy = self._playbooks.best(game)
        if not game.is_done():
            book = self._playbooks.open(strategy)
            try:
                play_game(book.table, book.problem, book.policy, game, _known_steps(book.table, game.history))
            except NotInPool as error:
                raise Conflict(f"The solver's table is for other pools than this game's. {error}") from error
            self._scores.observe(game.score())
            log_event("solve", game_id=game.game_id, moves=game.queries_used, score=round(game.score(), 4))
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
def using_own_token(oracle: OracleClient) -> Iterator[None]:
    """A 401 passed on would blame the caller's token."""
    try:
        yield
    except Unauthorized as error:
        raise OracleFailure(f"The oracle at {oracle.url} refused the solver's token.") from error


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
