"""The rows of played games, and their means with confidence intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

CONFIDENCE = 0.95
NORMAL_QUANTILE = 1.959964  # of that confidence, two-sided


class Outcome(TypedDict):
    solved: bool
    queries_used: int
    score: float
    weight: float  # 1, unless the table's priors apply


class Row(Outcome):
    """One game. A list of them makes a pandas DataFrame as it is."""

    split: str
    item: str
    error: str | None  # what the solution raised, or why it was stopped
    error_at: str | None  # FILE:LINE
    timed_out: bool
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


@dataclass(frozen=True)
class Difference:
    """Of two solutions' scores, game by game."""

    n: int
    mean: float
    interval: tuple[float, float]


def summarise(rows: Sequence[Outcome]) -> Summary:
    weights = np.array([row["weight"] for row in rows])
    figures = np.array([(row["score"], row["solved"], row["queries_used"]) for row in rows])
    score, solved, queries = map(float, np.average(figures, axis=0, weights=weights))
    score_interval = _within_scale(score, _student_reach(figures[:, 0], weights))
    return Summary(len(rows), score, solved, queries, score_interval, _wilson(solved, _worth(weights)))


def paired_difference(first: Sequence[Outcome], second: Sequence[Outcome]) -> Difference:
    """Over the games that both played. Pairing takes out the luck that they shared."""
    pairs = list(zip(first, second, strict=False))
    weights = np.array([ours["weight"] for ours, _ in pairs])
    leads = np.array([ours["score"] - theirs["score"] for ours, theirs in pairs])
    mean, reach = float(np.average(leads, weights=weights)), _student_reach(leads, weights)
    return Difference(len(pairs), mean, (max(-1.0, mean - reach), min(1.0, mean + reach)))


def _worth(weights: NDArray[np.float64]) -> float:
    """As many equal games as these are worth (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def _student_reach(values: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    if (games := _worth(weights)) < 2:
        return math.inf
    variance = float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
    return float(stdtrit(games - 1, (1 + CONFIDENCE) / 2)) * math.sqrt(variance / (games - 1))


def _wilson(rate: float, games: float) -> tuple[float, float]:
    pull = NORMAL_QUANTILE**2 / games
    reach = math.sqrt(max(0.0, pull * rate * (1 - rate)) + pull**2 / 4)
    return _within_scale((rate + pull / 2) / (1 + pull), reach / (1 + pull))


def _within_scale(centre: float, reach: float) -> tuple[float, float]:
    return max(0.0, float(centre - reach)), min(1.0, float(centre + reach))
