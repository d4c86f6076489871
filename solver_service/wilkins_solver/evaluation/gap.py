"""The best score that a table allows, and where the difference from a real score went."""

from dataclasses import dataclass

from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.evaluation.opponents import mismatched
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.planning.problem import Problem
from wilkins_solver.planning.scoring import expected_score
from wilkins_solver.solver import Solver


@dataclass(frozen=True)
class Gap:
    """`ideal` less the three losses is the score. A ceiling bounds the mean over all items."""

    ceiling: float  # for this table's rows and the noise added to it, with any questions one could wish for
    ideal: float  # for as many distinct items and no noise
    identical_rows: float
    uneven_splits: float  # what good play loses on the table's own answers, since its questions are not ideal
    rest: float  # wrong answers, the solution's own choices, and the luck of a split


def find_gap(table: Table, rules: Rules, noise: float, score: float, solver: Solver | None) -> Gap:
    """Good play is greedy Bayes with no noise, or `solver` if it does better on the table's own answers."""
    believed, truth = plain_problem(table, rules), plain_problem(mismatched(table, 0), rules)
    ideal, distinct = score_ceiling(believed, identical_rows=False), score_ceiling(believed)
    good_play = expected_score(believed, None, truth)
    if solver is not None and solver.policy is not None and _plays_on(solver, table, rules):
        good_play = max(good_play, expected_score(solver.problem, solver.policy, truth))
    good_play = min(good_play, distinct)  # unknown cells are drawn once, and can fall luckily
    ceiling = score_ceiling(plain_problem(table, rules, noise)) if noise else distinct
    return Gap(ceiling, ideal, max(0.0, ideal - distinct), distinct - good_play, good_play - score)


def plain_problem(table: Table, rules: Rules, noise: float = 0.0) -> Problem:
    """Games are answered from the yes and no of a table, whatever its grades and margins say."""
    return yes_no_problem(table.answers, priors=table.priors, costs=table.costs, noise=noise, **vars(rules))


def _plays_on(solver: Solver, table: Table, rules: Rules) -> bool:
    return (solver.table.items, solver.table.questions, solver.rules) == (table.items, table.questions, rules)
