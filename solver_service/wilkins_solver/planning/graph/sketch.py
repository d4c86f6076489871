"""A first graph, built forwards: ask greedily, and cluster each layer's beliefs.

The clustering is k-means under a Bregman divergence close to relative entropy (Banerjee et al. 2005).
"""

import numpy as np
from numpy.random import Generator

from wilkins_solver.planning.graph.flows import Game, Indices, Rows, flushed, totals, weighted_sample
from wilkins_solver.planning.graph.layers import STOP, Graph, Layer
from wilkins_solver.planning.graph.matching import best_matches

ASKING_SHARE = 0.7  # of the budget. Improvement cuts routes short more easily than it lengthens them.
USEFUL_RATE = 1e-4
POWER = 0.2  # 0 would be relative entropy, which minds the faintest hypotheses too much
SAME_QUESTIONS = 0.1  # the pull between flows that have asked the same questions
ROUNDS = 2


def sketch_graph(game: Game, max_nodes: int, rng: Generator) -> Graph:
    graph = Graph(game, [])
    last = min(round(ASKING_SHARE * game.problem.budget), game.depth - 1)
    for spent in range(game.depth):
        arrivals = graph.arrivals(spent).flows
        width = max(1, (max_nodes - len(graph)) // max(1, last + 1 - spent))
        nodes = _cluster(game, arrivals, width, rng)
        used = graph.redirect(spent, nodes)
        flows = flushed(totals(arrivals, nodes, len(arrivals))[used])
        rates = game.question_rates(flows) * (spent + game.costs <= last)
        layer = Layer.stopping(game, len(flows), spent)
        layer.questions = np.where(rates.max(axis=1) > USEFUL_RATE, rates.argmax(axis=1), STOP)
        graph.layers.append(layer)
        graph.flows.append(flows)
    return graph


def belief_worths(game: Game, flows: Rows) -> Rows:
    """Worths from a proper scoring rule, under which a belief does best at a node with the same belief."""
    shares = flows / game.masses(flows)[:, None]
    beliefs, asked = shares[:, : game.hypotheses], shares[:, game.hypotheses :]
    powers = beliefs**POWER
    scores = powers / POWER - np.einsum("nh,nh->n", powers, beliefs)[:, None] / (1 + POWER)
    return np.hstack([scores, SAME_QUESTIONS * asked])


def _cluster(game: Game, flows: Rows, width: int, rng: Generator) -> Indices:
    if len(flows) <= width:
        return np.arange(len(flows))
    centres = flows[weighted_sample(game.masses(flows), width, rng)]
    for _ in range(ROUNDS):
        nodes = best_matches(game, flows, belief_worths(game, centres)).nodes[:, 0]
        centres = totals(flows, nodes, width)[np.unique(nodes)]
    return nodes
