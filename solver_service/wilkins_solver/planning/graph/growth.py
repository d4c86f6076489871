"""Where more nodes might pay. These only propose: the next sweep keeps those that earn their price."""

import numpy as np
from numpy.random import Generator

from wilkins_solver.planning.graph.flows import Game, Indices, Rows, earnings, weighted_sample
from wilkins_solver.planning.graph.layers import STOP, Arrivals, Graph, Layer
from wilkins_solver.planning.graph.sketch import belief_worths


def misfits(game: Game, arrivals: Arrivals, flows: Rows, count: int, rng: Generator) -> Indices:
    """Edges that might want a node of their own: likely ones, whose belief is unlike their node's."""
    gaps = belief_worths(game, arrivals.flows) - belief_worths(game, flows)[arrivals.nodes]
    shared = np.bincount(arrivals.nodes)[arrivals.nodes] > 1
    return weighted_sample(earnings(arrivals.flows, gaps) * shared, count, rng)


def deepen(graph: Graph, count: int, rng: Generator) -> None:
    """Let `count` of the guess nodes that lose most ask one more question first."""
    game = graph.game
    shortfalls = [
        _shortfalls(game, graph.layers[spent], flows, spent) for spent, flows in enumerate(graph.flows)
    ]
    weights = np.concatenate(shortfalls) ** 1.5
    chosen = np.isin(np.arange(len(weights)), weighted_sample(weights, count, rng))
    for spent, picked in enumerate(np.split(chosen, np.cumsum(list(map(len, shortfalls)))[:-1])):
        layer, nodes = graph.layers[spent], np.flatnonzero(picked)
        rates = game.question_rates(graph.flows[spent][nodes])
        layer.questions[nodes] = np.where(spent + game.costs < game.depth, rates, -np.inf).argmax(axis=1)
        costs = game.costs[layer.questions[nodes]]
        for cost in np.unique(costs):
            parents = nodes[costs == cost]
            leaves = np.arange(len(parents) * game.problem.outcomes)
            layer.children[parents] = len(graph.layers[spent + cost]) + leaves.reshape(len(parents), -1)
            graph.layers[spent + cost] += Layer.stopping(game, len(leaves), spent + cost)
    graph.run_forward()


def _shortfalls(game: Game, layer: Layer, flows: Rows, spent: int) -> Rows:
    """[node]: how far a guess node that could afford a question falls short of being right first time."""
    ideal = game.masses(flows) * game.guess_payoffs(spent)[0]
    shortfalls = np.maximum(ideal - earnings(flows, game.guess_worths(layer.guesses, spent)), 0)
    return shortfalls * (layer.questions == STOP) * (spent + game.costs.min() < game.depth)
