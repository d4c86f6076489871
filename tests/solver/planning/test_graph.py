from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from wilkins.contests.labyrinth.contract import Contract
from wilkins.contests.labyrinth.strategy import from_policy
from wilkins.contests.labyrinth.validation import check_routes
from wilkins_solver.planning.graph.compiler import compile_graph
from wilkins_solver.planning.graph.flows import Game
from wilkins_solver.planning.graph.matching import best_matches, exact_matches
from wilkins_solver.planning.graph.sketch import belief_worths
from wilkins_solver.planning.information import information
from wilkins_solver.planning.policy import OFF_PLAN
from wilkins_solver.planning.problem import Problem


def random_problem(seed, items, questions, budget, outcomes=3, each=1):
    rng = np.random.default_rng(seed)
    shared = rng.dirichlet(np.full(outcomes, 0.3), (items, questions)).repeat(each, axis=0)
    likelihood = 0.9 * shared + 0.1 * rng.dirichlet(np.ones(outcomes), (items * each, questions))
    prior, owners = rng.uniform(0.2, 1, items * each), np.arange(items).repeat(each)
    return Problem(likelihood, prior, rng.integers(1, 3, questions), 2, budget, 0.0125, owners)


def compiled(problem, max_nodes, sweeps=4):
    return compile_graph(problem, max_nodes, sweeps, 0, lambda done, total: None)


def true_score(problem, policy):
    """Walks every route. A question that is asked again gets the answer it got before."""

    def walk(node, weights, spent, answers):
        if node == OFF_PLAN:
            return 0.0
        move, children = policy.move(node), policy.children[node]
        spent += problem.cost(move)
        if move.kind == "guess":
            right = weights[problem.item_of == move.index].sum()
            return right * problem.payoff(spent) + walk(children[0], weights, spent, answers)
        if move.index in answers:
            return walk(children[answers[move.index]], weights, spent, answers)
        return sum(
            walk(
                child,
                weights * problem.likelihood[:, move.index, outcome],
                spent,
                {**answers, move.index: outcome},
            )
            for outcome, child in enumerate(children)
        )

    return walk(0, problem.prior, 0, {})


def best_possible_score(problem):
    @cache
    def best(answers):
        weights = problem.prior * np.prod([problem.likelihood[:, *answer] for answer in answers], axis=0)
        spent = sum(problem.question_costs[question] for question, _ in answers)
        chances = np.sort(problem.by_item(weights))[::-1][: int(problem.budget - spent) // 2]
        options = [sum(chance * problem.payoff(spent + 2 * turn) for turn, chance in enumerate(chances, 1))]
        for question in set(range(problem.questions)) - dict(answers).keys():
            if spent + problem.question_costs[question] + 2 <= problem.budget:
                options.append(
                    sum(best(answers | {(question, outcome)}) for outcome in range(problem.outcomes))
                )
        return max(options)

    return best(frozenset())


@pytest.mark.parametrize(("seed", "outcomes", "each"), [(0, 3, 1), (1, 3, 3), (2, 2, 1), (3, 4, 2)])
def test_a_small_game_is_played_nearly_perfectly(seed, outcomes, each):
    problem = random_problem(seed, 16, 7, 8, outcomes, each)
    best = best_possible_score(problem)
    assert 0.95 * best <= true_score(problem, compiled(problem, 500)) <= best + 1e-6


@pytest.mark.parametrize("seed", range(16))
def test_every_graph_keeps_to_its_limits(seed):
    rng = np.random.default_rng(seed)
    items, questions, budget = rng.choice([1, 3, 40]), rng.choice([1, 4, 30]), int(rng.integers(2, 15))
    problem, max_nodes = random_problem(seed, items, questions, budget), [1, 4, 30, 200][seed % 4]
    strategy = from_policy(compiled(problem, max_nodes, sweeps=2))
    assert len(strategy.nodes) <= max_nodes
    assert check_routes(strategy, problem.question_costs, Contract(budget=budget)) <= budget


def test_nodes_are_shared_and_sweeps_improve_the_graph():
    problem = random_problem(0, 60, 40, 10)
    policy = compiled(problem, 300)
    children = policy.children[~policy.guesses]
    assert children.size > 1.2 * len(np.unique(children))  # in a tree they are equal
    assert true_score(problem, policy) > true_score(problem, compiled(problem, 300, sweeps=0)) + 0.005


def test_fresh_bits_are_the_planners_information_until_a_question_is_asked():
    problem = random_problem(0, 20, 9, 10)
    game = Game(problem)
    flow = game.follow(game.start(), np.array([4]))[0, 1:2]
    belief = problem.prior * problem.likelihood[:, 4, 1]
    expected = information(problem, belief / belief.sum()) * (np.arange(9) != 4)
    np.testing.assert_allclose(game.fresh_bits(flow)[0], expected, atol=1e-5)


def test_shortlists_nearly_always_hold_the_best_node():
    game, rng = Game(random_problem(0, 30, 20, 10)), np.random.default_rng(0)
    flows = game.start()
    for _ in range(7):
        flows = game.follow(flows, rng.integers(20, size=len(flows))).reshape(-1, game.columns)
    worths = belief_worths(game, flows[::4])
    assert (best_matches(game, flows, worths).nodes == exact_matches(flows, worths).nodes).mean() > 0.9


def test_fractional_costs_are_refused():
    with pytest.raises(ValueError, match="whole-number"):
        compiled(replace(random_problem(0, 5, 2, 8), question_costs=np.array([1.5, 1])), 10)
