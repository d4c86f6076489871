"""Plays a solution through its games."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import InvalidInput, Overloaded, Unauthorized, Unavailable
from wilkins_shared.rules import Interactor, Rules
from wilkins_shared.table import Table
from wilkins_solver.evaluation.baselines import Cheat, FixedQuestions, GreedySplit, Solution
from wilkins_solver.evaluation.opponents import Against, Opponent, oracle_opponent, table_opponent
from wilkins_solver.evaluation.results import MISMATCH_NOISE, Evaluation
from wilkins_solver.evaluation.scores import Row, summarise
from wilkins_solver.evaluation.splits import Splits, resolve_splits
from wilkins_solver.solver import Solver

AnySolution = Solution | Cheat | Callable[[Interactor], object]
Progress = Callable[[int, int], None]
ERROR_LENGTH = 300


class Game(NamedTuple):
    split: str
    item: str
    weight: float


def evaluate(
    solution: AnySolution,
    against: Against,
    splits: Splits | None = None,
    *,
    noise: float = 0.0,
    margin_noise: float = 0.0,
    seed: int = 0,
    rules: Rules | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Play one game for each item of each split, and carry on when the solution raises an error.

    `solution` has `solve(interactor)`, or is such a function. `against` is a table, an oracle's URL or
    client, or an oracle in this process. `splits` is a list of items, one or more CSV files, or a mapping
    from names to either; by default every item is played once. `noise` and `margin_noise` change a table's
    answers, once for all games, by draws from `seed`. `rules` default to the oracle's or the Solver's.
    """
    _check_solution(solution)
    with ExitStack() as cleanup:
        if isinstance(against, str):
            against = cleanup.enter_context(OracleClient(against))
        if isinstance(against, Table):
            rules = rules or (solution.rules if isinstance(solution, Solver) else Rules())
            opponent = table_opponent(against, rules, noise, margin_noise, seed)
        else:
            _check_oracle(against, noise or margin_noise)
            opponent = oracle_opponent(against, rules)
        games = list_games(opponent, splits)
        rows = play_games(solution, opponent, games, progress)

    # Only our own solutions are known to play from a table, and to be unchanged by playing again.
    table = solution.table if isinstance(solution, Solver | FixedQuestions | GreedySplit) else None
    if table is None or not opponent.answers_as(table):
        return Evaluation(rows, opponent.description, opponent.rules)
    flipped = table_opponent(table, opponent.rules, MISMATCH_NOISE, seed=seed)
    again = play_games(solution, flipped, [game for game in games if game.item in table.item_pool])
    return Evaluation(rows, opponent.description, opponent.rules, True, summarise(again) if again else None)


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
    return Row(
        split=game.split,
        item=game.item,
        solved=interactor.solved,
        queries_used=interactor.queries_used,
        score=interactor.score(),
        weight=game.weight,
        error=error,
        history=list(interactor.history),
    )


def _check_solution(solution: object) -> None:
    if isinstance(solution, type):
        raise InvalidInput(f"{solution.__name__} is a class: build it first, and pass the object.")
    if not (isinstance(solution, Cheat) or callable(getattr(solution, "solve", solution))):
        raise InvalidInput(
            f"A solution has solve(interactor) or is a function, unlike {type(solution).__name__}."
        )


def _check_oracle(oracle: object, noise: float) -> None:
    if not all(hasattr(oracle, name) for name in ("answer", "info", "pools")):
        raise InvalidInput(
            f"Games are played against a Table, a URL or an oracle, not {type(oracle).__name__}."
        )
    if noise:
        raise InvalidInput("Noise can be added to a table's answers, but not to an oracle's.")
