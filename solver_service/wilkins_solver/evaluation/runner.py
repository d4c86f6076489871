"""`evaluate`: from a solution and an opponent to a result."""

from contextlib import ExitStack
from dataclasses import replace

from wilkins_shared.client import OracleClient
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.phrases import counted
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation.baselines import Cheat, FixedQuestions, GreedySplit, baseline
from wilkins_solver.evaluation.games import (
    AnySolution,
    Game,
    Progress,
    list_games,
    play_games,
    play_one,
)
from wilkins_solver.evaluation.opponents import Against, Opponent, oracle_opponent, table_opponent
from wilkins_solver.evaluation.results import MISMATCH_NOISE, Evaluation
from wilkins_solver.evaluation.scores import Row, summarise
from wilkins_solver.evaluation.splits import Splits
from wilkins_solver.evaluation.supervisor import Supervisor
from wilkins_solver.evaluation.time_limit import check_time_limit, limited
from wilkins_solver.solver import Solver


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the games that were played before it."""

    def __init__(self, result: Evaluation) -> None:
        games = counted(result.n, "game")
        super().__init__(f"after {games}, with a score of {result.mean_score:.4f}: see its `result`")
        self.result = result


def evaluate(
    solution: AnySolution | str,
    against: Against,
    splits: Splits | None = None,
    *,
    noise: float = 0.0,
    margin_noise: float = 0.0,
    seed: int = 0,
    rules: Rules | None = None,
    progress: Progress | None = None,
    time_limit: float | None = None,
) -> Evaluation:
    """Play one game for each item of each split, and carry on when the solution raises an error.

    `solution` has `solve(interactor)`, is such a function, or names a baseline such as "greedy-split".
    `against` is a table, an oracle's URL or client, or an oracle in this process. `splits` is a list of
    items, one or more CSV files, or a mapping from names to either; by default every item is played once.
    `noise` and `margin_noise` change a table's answers, once for all games, by draws from `seed`.
    `rules` default to the oracle's or the Solver's. With a `time_limit`, the solution plays in a copy of this
    process, which can be stopped. Ctrl-C is raised on, with the games so far as its `result`.
    """
    if isinstance(solution, str):
        if not isinstance(against, Table):
            raise InvalidInput(f"The baseline {solution!r} needs a Table to play from, and against.")
        solution = baseline(solution, against)
    _check_solution(solution)
    if time_limit is not None:
        check_time_limit(time_limit)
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
        if isinstance(solution, Solver):
            _ = solution.policy  # compiling it is no part of the first game
        player = cleanup.enter_context(limited(solution, opponent, time_limit))
        played, interrupted = _play_until_interrupted(player, opponent, games, progress)
    rows, seconds = [row for row, _ in played], sum(seconds for _, seconds in played)

    # Only our own solutions are known to play from a table, and to be unchanged by playing again.
    own_table = solution.table if isinstance(solution, Solver | FixedQuestions | GreedySplit) else None
    table = opponent.table or own_table
    exact = table is not None and opponent.is_known_to_match(table)
    if table is not None and all(game.weight == 1 for game in games):
        table = replace(table, priors=None)
    result = Evaluation(rows, opponent.description, opponent.rules, solution, table, opponent.noise, exact)
    result = replace(result, reference=table, time_limit=time_limit, play_seconds=seconds)
    result = replace(result, own_oracle=own_table is not None and opponent.is_known_to_match(own_table))
    if interrupted:
        raise Interrupted(replace(result, interrupted=len(rows) < len(games)))
    if own_table is None or not result.own_oracle:
        return result
    flipped = table_opponent(own_table, opponent.rules, MISMATCH_NOISE, seed=seed)
    try:
        again = play_games(solution, flipped, [game for game in games if game.item in own_table.item_pool])
    except KeyboardInterrupt:
        raise Interrupted(result) from None
    return replace(result, mismatched=summarise(again) if again else None)


def _play_until_interrupted(
    solution: AnySolution, opponent: Opponent, games: list[Game], progress: Progress | None
) -> tuple[list[tuple[Row, float]], bool]:
    played = []
    try:
        for game in games:
            played.append(play_one(solution, opponent, game))
            if progress:
                progress(len(played), len(games))
    except KeyboardInterrupt:
        if not played:
            raise
        return played, True
    return played, False


def _check_solution(solution: object) -> None:
    if isinstance(solution, type):
        raise InvalidInput(f"{solution.__name__} is a class: build it first, and pass the object.")
    if not (isinstance(solution, Cheat | Supervisor) or callable(getattr(solution, "solve", solution))):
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
