"""Plays a solution through a list of games."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from wilkins_shared.failures import Attempt, Failure
from wilkins_shared.game import Interactor
from wilkins_shared.interactors import BaseInteractor
from wilkins_solver.evaluation.baselines import Cheat, Solution
from wilkins_solver.evaluation.opponents import Opponent
from wilkins_solver.evaluation.scores import Row
from wilkins_solver.evaluation.splits import Splits, resolve_splits
from wilkins_solver.evaluation.supervisor import ORACLE_FAILURES, Supervisor

AnySolution = Solution | Cheat | Supervisor | Callable[[Interactor], object]
Progress = Callable[[int, int], None]


class Game(NamedTuple):
    split: str
    item: str
    weight: float


def list_games(opponent: Opponent, splits: Splits | None) -> list[Game]:
    """A split is a sample already, so a table's priors weigh the games only when every item is played."""
    table = opponent.table
    priors = table.priors if table is not None and splits is None else None
    return [
        Game(name, item, 1.0 if priors is None else float(priors[row] / priors.mean()))
        for name, items in resolve_splits(splits, opponent.pools.items).items()
        for row, item in enumerate(items)
    ]


def play_games(solution: AnySolution, opponent: Opponent, games: list[Game]) -> list[Row]:
    return [play_one(solution, opponent, game)[0] for game in games]


def play_one(solution: AnySolution, opponent: Opponent, game: Game) -> tuple[Row, float]:
    """The game, and the seconds that the solution took over it."""
    interactor = opponent.new_game(game.item)
    if isinstance(solution, Supervisor):
        seconds, failure = solution.attempt(interactor)
    else:
        seconds, failure = _attempt(_player(solution, game.item), interactor)
    spelt = opponent.pools.for_move
    row = Row(
        split=game.split,
        item=game.item,
        solved=interactor.solved,
        queries_used=interactor.queries_used,
        score=interactor.score(),
        weight=game.weight,
        error=failure.message if failure else None,
        error_at=failure.place if failure else None,
        timed_out=failure is not None and failure.timed_out,
        history=[(kind, spelt(kind).spelling(text), reply) for kind, text, reply in interactor.history],
    )
    return row, seconds


def _player(solution: Any, hidden: str) -> Callable[[BaseInteractor], object]:
    if isinstance(solution, Cheat):
        return partial(solution.solve_knowing, hidden)
    return getattr(solution, "solve", solution)


def _attempt(play: Callable[[BaseInteractor], object], interactor: BaseInteractor) -> Attempt:
    started, failure = time.monotonic(), None
    try:
        play(interactor)
    except ORACLE_FAILURES:
        raise
    except (Exception, SystemExit) as raised:
        failure = Failure.of(raised)
    return Attempt(time.monotonic() - started - interactor.reply_seconds, failure)
