"""Plays a solution through a list of games."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wilkins_shared.errors import Overloaded, Unauthorized, Unavailable
from wilkins_shared.game import Interactor
from wilkins_solver.evaluation.baselines import Cheat, Solution
from wilkins_solver.evaluation.opponents import Opponent
from wilkins_solver.evaluation.scores import Row
from wilkins_solver.evaluation.splits import Splits, resolve_splits

AnySolution = Solution | Cheat | Callable[[Interactor], object]
Progress = Callable[[int, int], None]
ERROR_LENGTH = 300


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


def play_games(
    solution: AnySolution, opponent: Opponent, games: list[Game], progress: Progress | None = None
) -> list[Row]:
    rows = []
    for game in games:
        rows.append(_play(solution, opponent, game))
        if progress:
            progress(len(rows), len(games))
    return rows


def _play(solution: Any, opponent: Opponent, game: Game) -> Row:
    interactor, error = opponent.new_game(game.item), None
    try:
        if isinstance(solution, Cheat):
            solution.solve_knowing(game.item, interactor)
        else:
            getattr(solution, "solve", solution)(interactor)
    except (Unavailable, Overloaded, Unauthorized):
        raise  # the oracle failed, and a score of 0 would blame the solution
    except (Exception, SystemExit) as raised:
        error = f"{type(raised).__name__}: {raised}"[:ERROR_LENGTH]
    pools = {"ask": opponent.pools.questions, "guess": opponent.pools.items}
    return Row(
        split=game.split,
        item=game.item,
        solved=interactor.solved,
        queries_used=interactor.queries_used,
        score=interactor.score(),
        weight=game.weight,
        error=error,
        history=[(kind, pools[kind].spelling(text), reply) for kind, text, reply in interactor.history],
    )
