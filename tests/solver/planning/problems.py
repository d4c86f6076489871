"""Small random problems, and their best score by trying everything."""

from functools import cache

import numpy as np

from wilkins_shared.cells import Verdict
from wilkins_shared.interactors import LocalInteractor
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.planning.problem import Problem


def random_answers(seed, items, questions, yes=0.5):
    return (np.random.default_rng(seed).random((items, questions)) < yes).astype(np.int8)


def small_yes_no(seed, noise, budget=5):
    """Has identical rows now and then, and priors for odd seeds."""
    priors = np.random.default_rng(seed).uniform(0.2, 3, 8) if seed % 2 else None
    answers = random_answers(seed, 8, 4, 0.4)
    return yes_no_problem(answers, priors=priors, noise=noise, budget=budget, move_cost=0.05)


def small_general(seed, budget=7):
    """Three outcomes, costs, dear guesses, and two scattered hypotheses for each item."""
    rng = np.random.default_rng(seed)
    owners = rng.permutation(np.arange(10) // 2)
    likelihood = 0.8 * rng.dirichlet([0.2] * 3, (5, 4))[owners] + 0.2 * rng.dirichlet([0.5] * 3, (10, 4))
    return Problem(likelihood, rng.uniform(0.5, 2, 10), rng.integers(1, 4, 4), 2, budget, 0.03, owners)


def small_ragged(seed, budget=4):
    """Questions with two to five outcomes."""
    rng, counts = np.random.default_rng(seed), np.array([2, 5, 3, 2])
    likelihood = np.zeros((9, 4, 5))
    for question, count in enumerate(counts):
        likelihood[:, question, :count] = rng.dirichlet([0.15] * count, 9)
    return Problem(likelihood, rng.uniform(0.5, 2, 9), np.ones(4), 1, budget, 0.05, outcome_counts=counts)


def best_score(problem):
    @cache
    def value(answers, guessed):
        weights = problem.prior * ~np.isin(problem.item_of, list(guessed))
        for question, outcome in answers:
            weights = weights * problem.likelihood[:, question, outcome]
        asked = [question for question, _ in answers]
        spent = problem.question_costs[asked].sum() + problem.guess_cost * (len(guessed) + 1)
        if spent > problem.budget or not weights.any():
            return 0.0
        guesses = [
            chance * problem.payoff(spent) + value(answers, guessed | {item})
            for item, chance in enumerate(problem.by_item(weights))
            if chance > 0
        ]
        questions = [
            sum(value(answers | {(question, outcome)}, guessed) for outcome in range(problem.outcomes))
            for question in range(problem.questions)
            if question not in asked
        ]
        return max(guesses + questions)

    return value(frozenset(), frozenset())


def named_table(answers, **arrays):
    items, questions = answers.shape
    return Table(
        [f"Item {n}" for n in range(items)], [f"Trait {n}?" for n in range(questions)], answers, **arrays
    )


def hide(table, item, rules=None, answers=None):
    """An Interactor that answers from `answers`, by default the table's own."""
    row = (table.answers if answers is None else answers)[item]

    class Source:
        def answer(self, cells):
            return [Verdict(bool(row[table.question_pool.index(question)] == 1)) for _, question in cells]

    return LocalInteractor(table.items[item], Pools(table.item_pool, table.question_pool), Source(), rules)
