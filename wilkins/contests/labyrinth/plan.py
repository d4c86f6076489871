"""From an instance to a strategy: choose a model, fit it, compile, and estimate the score."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import numpy as np

from wilkins.contests.labyrinth.baseline import greedy_tree, ridge_likelihood
from wilkins.contests.labyrinth.hypotheses import drifting_likelihood, labyrinth_problem, target_prior
from wilkins.contests.labyrinth.instance import Instance
from wilkins.contests.labyrinth.model.selection import Selection, Trial
from wilkins.contests.labyrinth.rehearsal import rehearsal_cases
from wilkins.contests.labyrinth.strategy import Scores, Strategy, from_policy, score_cases
from wilkins_shared.errors import InvalidInput
from wilkins_solver.planning.graph.compiler import compile_graph

Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]

SWEEPS = 4


@dataclass(frozen=True)
class Options:
    seed: int = 0
    effort: float = 1.0  # scales the fitting steps and the compiler's sweeps
    max_nodes: int | None = None  # by default the contract's
    unseen_share: float = 0.5  # of targets from families with no readings, as in the final split
    # A new receiver's variance over the calibrated ones', which understate it: the nominal one has no drift.
    drift: float = 1.5

    def __post_init__(self) -> None:
        if not 0 < self.effort <= 100:
            raise InvalidInput(f"The effort must be above 0 and at most 100, not {self.effort}.")
        if not 0 <= self.drift <= 100:
            raise InvalidInput(f"The drift must be from 0 to 100, not {self.drift}.")
        if not 0 <= self.unseen_share <= 1:
            raise InvalidInput(f"The unseen share must be from 0 to 1, not {self.unseen_share}.")

    def node_limit(self, instance: Instance) -> int:
        allowed = instance.contract.max_nodes
        if self.max_nodes is not None and not 1 <= self.max_nodes <= allowed:
            raise InvalidInput(f"The node limit must be from 1 to {allowed:,}, not {self.max_nodes:,}.")
        return self.max_nodes or allowed


@dataclass(frozen=True)
class Plan:
    strategy: Strategy
    trials: list[Trial] = field(default_factory=list)  # best first
    estimate: Scores | None = None


def make_plan(instance: Instance, options: Options, progress: Progress) -> Plan:
    max_nodes, rng = options.node_limit(instance), np.random.default_rng(options.seed)
    with progress("Fitting") as advance:
        selection = Selection(instance, options.seed, options.effort, advance)
        trials = selection.rank()
        forecast = selection.refit(trials).drifting(options.drift)
    prior = target_prior(instance, options.unseen_share)
    problem = labyrinth_problem(instance, drifting_likelihood(instance, forecast, rng), prior)
    with progress("Compiling") as advance:
        sweeps = max(1, round(SWEEPS * options.effort))
        strategy = from_policy(compile_graph(problem, max_nodes, sweeps, options.seed, advance))
    cases = rehearsal_cases(instance, forecast, prior, rng)
    return Plan(strategy, trials, score_cases(strategy, cases, instance.probes.costs, instance.contract))


def baseline_plan(instance: Instance, options: Options) -> Plan:
    prior = target_prior(instance, options.unseen_share)
    problem = labyrinth_problem(instance, ridge_likelihood(instance)[:, None], prior)
    return Plan(greedy_tree(problem, options.node_limit(instance)))
