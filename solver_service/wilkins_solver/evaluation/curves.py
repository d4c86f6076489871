"""How each solution's score falls as more of a table's cells are flipped."""

from dataclasses import dataclass

import numpy as np

from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation.baselines import FixedQuestions, GreedySplit, RandomGuesses
from wilkins_solver.evaluation.games import AnySolution, Game, Progress, list_games, play_games
from wilkins_solver.evaluation.gap import plain_problem
from wilkins_solver.evaluation.opponents import table_opponent
from wilkins_solver.evaluation.scores import Summary, summarise
from wilkins_solver.evaluation.time_limit import limited
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.solver import Solver

NOISE_LEVELS = (0.0, 0.01, 0.02, 0.05, 0.1)
GAMES_A_POINT = 300


@dataclass(frozen=True)
class NoiseCurves:
    ceilings: list[float]  # [noise level]
    scores: dict[str, list[Summary]]  # solution -> [noise level]


def noise_curves(
    solution: AnySolution,
    table: Table,
    rules: Rules,
    progress: Progress | None,
    time_limit: float | None = None,
) -> NoiseCurves:
    """Greedy Bayes stands in for the planner, which could take minutes at each level."""
    curves = NoiseCurves([], {})
    for noise in NOISE_LEVELS:
        opponent = table_opponent(table, rules, noise)
        games = _sample(list_games(opponent, None))
        players: dict[str, AnySolution] = {
            "this solution, unchanged": solution,
            "greedy Bayes, told the noise": Solver(table, noise, rules=rules, lookahead=False),
            "greedy split": GreedySplit(table),
            "fixed questions": FixedQuestions(table),
            "random": RandomGuesses(table.items),
        }
        for name, player in players.items():
            with limited(player, opponent, time_limit if player is solution else None) as playing:
                rows = play_games(playing, opponent, games)
            curves.scores.setdefault(name, []).append(summarise(rows))
        curves.ceilings.append(score_ceiling(plain_problem(table, rules, noise)))
        if progress:
            progress(len(curves.ceilings), len(NOISE_LEVELS))
    return curves


def _sample(games: list[Game]) -> list[Game]:
    return [games[index] for index in np.random.default_rng(0).permutation(len(games))[:GAMES_A_POINT]]
