"""One backward sweep of policy graph improvement (Pajarinen and Peltonen 2011), with a price on nodes.

From the last layer to the first, each node takes the move and the children that earn most for its flow,
misfit edges get nodes of their own, and nodes that do not earn their price merge into their neighbours.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from wilkins_solver.planning.graph.flows import Game, Indices, Rows, earnings, flushed, largest
from wilkins_solver.planning.graph.growth import misfits
from wilkins_solver.planning.graph.layers import STOP, Graph, Layer
from wilkins_solver.planning.graph.matching import best_matches, rematch, share_nodes

REPEAT_LOSS = 0.15  # the share of what is still at stake that a wasted question is taken to lose
JITTER = 0.15  # so that each sweep tries different questions


@dataclass
class Sweep:
    game: Game
    rng: Generator
    price: float  # of one node, in expected payoff
    growth: float = 0.0  # the new nodes to propose, as a share of each layer
    challengers: int = 0  # the questions to try at each node besides its own
    _worths: dict[int, Rows] = field(default_factory=dict)  # of the layers swept so far

    def improve(self, graph: Graph) -> None:
        for spent in reversed(range(self.game.depth)):
            if len(graph.layers[spent]):
                self._improve_layer(graph, spent)
            self._worths.pop(spent + self.game.costs.max(), None)
        graph.run_forward()

    def _improve_layer(self, graph: Graph, spent: int) -> None:
        layer, flows, arrivals = graph.layers[spent], graph.flows[spent], graph.arrivals(spent)
        if self.growth:
            edges = misfits(self.game, arrivals, flows, int(self.growth * len(layer)) + 8, self.rng)
            layer += layer.select(arrivals.nodes[edges])
            flows = np.concatenate([flows, arrivals.flows[edges]])
        self._choose_moves(layer, flows, spent)
        worths = self._layer_worths(layer, flows, spent)
        used = graph.redirect(
            spent, share_nodes(self.game, arrivals.flows, worths, arrivals.nodes, self.price)
        )
        graph.layers[spent], self._worths[spent] = layer.select(used), worths[used]

    def _choose_moves(self, layer: Layer, flows: Rows, spent: int) -> None:
        game = self.game
        layer.guesses = game.best_guesses(flows, spent)
        best = earnings(flows, game.guess_worths(layer.guesses, spent)) + np.float64(self.price)
        offers = [layer.questions, *self._challengers(layer, flows, spent).T]
        layer.questions = np.full(len(layer), STOP)
        for rank, questions in enumerate(offers):
            for cost, nodes in _by_cost(game, questions):
                edges = game.follow(flows[nodes], questions[nodes]).reshape(-1, game.columns)
                later = self._worths[spent + cost]
                present = layer.children[nodes].ravel()
                matches = best_matches(game, edges, later) if rank else rematch(game, edges, later, present)
                values = matches.values.reshape(len(nodes), -1).sum(axis=1)
                asked = flows[nodes, game.hypotheses + questions[nodes]]
                values -= asked * self._stakes(values / game.masses(flows)[nodes], cost, spent)
                better = values > best[nodes]
                won = nodes[better]
                best[won], layer.questions[won] = values[better], questions[won]
                layer.children[won] = matches.nodes.reshape(len(nodes), -1)[better]

    def _challengers(self, layer: Layer, flows: Rows, spent: int) -> Indices:
        """[node, challenger]: informative questions other than its own, or STOP where they run out."""
        usable = np.isin(spent + self.game.costs, list(self._worths))
        if not (self.challengers and usable.any()):
            return np.empty((len(layer), 0), np.intp)
        rates = self.game.question_rates(flows) * usable
        rates *= np.exp(JITTER * self.rng.standard_normal(rates.shape, dtype=np.float32))
        asking = layer.questions != STOP
        rates[asking, layer.questions[asking]] = 0
        questions = largest(rates, self.challengers)
        return np.where(np.take_along_axis(rates, questions, 1) > 0, questions, STOP)

    def _layer_worths(self, layer: Layer, flows: Rows, spent: int) -> Rows:
        game, split = self.game, self.game.hypotheses
        worths = game.guess_worths(layer.guesses, spent)
        for cost, nodes in _by_cost(game, layer.questions):
            columns, rows = split + layer.questions[nodes], np.arange(len(nodes))
            shares = flows[nodes] / game.masses(flows)[nodes, None]
            chances, after = game.chances[columns - split], self._worths[spent + cost][layer.children[nodes]]
            odds = np.einsum("noh,nh->no", chances, shares[:, :split])
            payoffs = np.einsum("noh,noh->nh", chances, after[..., :split])
            repeats = np.einsum("no,noq->nq", odds, after[..., split:])
            # Below this node its question has been asked for sure, whatever the route here.
            payoffs += repeats[rows, columns - split, None]
            worths[nodes] = np.hstack([payoffs, repeats])
            worths[nodes, columns] = -self._stakes(earnings(shares, worths[nodes]), cost, spent)
        return flushed(worths)

    def _stakes(self, expected: Rows, cost: int, spent: int) -> Rows:
        """What repeating a question loses, for each unit of probability that does so."""
        return REPEAT_LOSS * cost**0.5 * (self.game.guess_payoffs(spent)[0] - expected)


def _by_cost(game: Game, questions: Indices) -> list[tuple[int, Indices]]:
    """The nodes that ask, grouped by the cost that decides which layer their children are in."""
    costs = np.where(questions == STOP, 0, game.costs[questions])
    return [(cost, np.flatnonzero(costs == cost)) for cost in np.unique(costs[costs > 0]).tolist()]
