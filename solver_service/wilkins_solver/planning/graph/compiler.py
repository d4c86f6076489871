"""Compiles a problem into a graph with a node limit, in which every route ends in a list of guesses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wilkins_solver.planning.graph.flows import Game, totals
from wilkins_solver.planning.graph.growth import deepen
from wilkins_solver.planning.graph.layers import STOP, Graph
from wilkins_solver.planning.graph.sketch import sketch_graph
from wilkins_solver.planning.graph.sweep import Sweep
from wilkins_solver.planning.policy import OFF_PLAN, Policy
from wilkins_solver.planning.problem import Problem

GROWTH, DEEPENING, CHALLENGERS = 0.35, 0.1, 2
FIRST_PRICE = 0.15  # over max_nodes ** 1.5, as measured on Labyrinths; the sweeps then correct it
OVERFILL = 1.01  # the last sweep only removes nodes


def compile_graph(
    problem: Problem, max_nodes: int, sweeps: int, seed: int, advance: Callable[[int, int], None]
) -> Policy:
    """A list of guesses counts as one node. Question costs must be whole numbers.

    The graph takes shape with each item's hypotheses averaged, which is several times quicker.
    The last sweep, which settles the children, the stops and the lists, tells them apart.
    """
    rng, game = np.random.default_rng(seed), Game(_averaged(problem))
    graph = sketch_graph(game, max_nodes, rng)
    price = FIRST_PRICE / max_nodes**1.5
    for sweep in range(sweeps):
        advance(sweep + 1, sweeps + 2)
        if sweep:
            deepen(graph, int(DEEPENING * len(graph)) + 1, rng)
        Sweep(game, rng, price, GROWTH, CHALLENGERS).improve(graph)
        if sweep:  # the first sweep cuts the sketch down, which says little about the price
            price *= np.clip((len(graph) / (OVERFILL * max_nodes)) ** 2, 0.5, 2)
    advance(sweeps + 1, sweeps + 2)
    price = _trim(graph, OVERFILL * max_nodes, price, rng)
    graph = Graph(Game(problem), graph.layers)
    graph.run_forward()
    Sweep(graph.game, rng, price).improve(graph)
    _trim(graph, max_nodes, price, rng)
    advance(sweeps + 2, sweeps + 2)
    return _as_policy(graph)


def _trim(graph: Graph, limit: float, price: float, rng: np.random.Generator) -> float:
    """Raise the price of a node until the graph is within `limit`, and return that price."""
    while len(graph) > limit:
        price *= min(1.15 * (len(graph) / limit) ** 9, 4)
        Sweep(graph.game, rng, price).improve(graph)
    return price


def _averaged(problem: Problem) -> Problem:
    """One hypothesis for each item."""
    weights = np.maximum(problem.prior, 1e-30)
    shares = (weights / problem.by_item(weights)[problem.item_of]).astype(np.float32)
    rows = problem.dense.reshape(problem.hypotheses, -1) * shares[:, None]
    likelihood = totals(rows, problem.item_of, problem.items).reshape(-1, *problem.dense.shape[1:])
    return replace(problem, likelihood=likelihood, prior=problem.by_item(problem.prior), owners=None)


def _as_policy(graph: Graph) -> Policy:
    """A policy has a node for each guess, so a list becomes a chain joined by wrong guesses."""
    lengths = [np.where(layer.questions == STOP, layer.guesses.shape[1], 1) for layer in graph.layers]
    ends = np.cumsum(np.concatenate(lengths))
    starts, first_node = ends - np.concatenate(lengths), np.cumsum([0, *map(len, graph.layers)])
    children = np.full((ends[-1], graph.game.problem.outcomes), OFF_PLAN, np.int32)
    policy = Policy(np.ones(ends[-1], np.bool_), np.zeros(ends[-1], np.int32), children)
    for spent, layer in enumerate(graph.layers):
        own, asks = starts[first_node[spent] : first_node[spent + 1]], layer.questions != STOP
        chains = own[~asks, None] + np.arange(layer.guesses.shape[1])
        policy.indices[chains], children[chains[:, :-1], 0] = layer.guesses[~asks], chains[:, 1:]
        policy.guesses[own[asks]], policy.indices[own[asks]] = False, layer.questions[asks]
        next_layers = spent + graph.game.costs[layer.questions[asks]]
        children[own[asks]] = starts[first_node[next_layers, None] + layer.children[asks]]
    return policy
