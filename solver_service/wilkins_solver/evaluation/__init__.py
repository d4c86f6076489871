"""Plays a solution through many games, and says how good its score is."""

from wilkins_solver.evaluation.baselines import baseline
from wilkins_solver.evaluation.results import Evaluation
from wilkins_solver.evaluation.runner import evaluate

__all__ = ["Evaluation", "baseline", "evaluate"]
