"""The rows of played games, and their means with confidence intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from scipy.special import stdtrit

CONFIDENCE = 0.95
NORMAL_QUANTILE = 1.959964  # of that confidence, two-sided


class Row(TypedDict):
    """One game. A list of them makes a pandas DataFrame as it is."""

    split: str
    item: str
    solved: bool
    queries_used: int
    score: float
    weight: float  # 1, unless the table's priors apply
    error: str | None  # what the solution raised
    history: list[tuple[str, str, str]]  # kind, text, reply


@dataclass(frozen=True)
class Summary:
    """The intervals say where the means would lie over many more items like these."""

    n: int
    mean_score: float
    solved_rate: float
    mean_queries: float
    score_interval: tuple[float, float]
    solved_interval: tuple[float, float]


def summarise(rows: Sequence[Row]) -> Summary:
    weights = np.array([row["weight"] for row in rows])
    figures = np.array([(row["score"], row["solved"], row["queries_used"]) for row in rows])
    score, solved, queries = map(float, np.average(figures, axis=0, weights=weights))
    games = weights.sum() ** 2 / (weights**2).sum()  # as many equal games as these are worth (Kish)
    variance = float(np.average((figures[:, 0] - score) ** 2, weights=weights))
    return Summary(
        len(rows), score, solved, queries, _student(score, variance, games), _wilson(solved, games)
    )


def _student(mean: float, variance: float, games: float) -> tuple[float, float]:
    if games < 2:
        return 0.0, 1.0
    reach = float(stdtrit(games - 1, (1 + CONFIDENCE) / 2)) * math.sqrt(variance / (games - 1))
    return _within_scale(mean, reach)


def _wilson(rate: float, games: float) -> tuple[float, float]:
    pull = NORMAL_QUANTILE**2 / games
    reach = math.sqrt(max(0.0, pull * rate * (1 - rate)) + pull**2 / 4)
    return _within_scale((rate + pull / 2) / (1 + pull), reach / (1 + pull))


def _within_scale(centre: float, reach: float) -> tuple[float, float]:
    return max(0.0, float(centre - reach)), min(1.0, float(centre + reach))
