"""A graph with one layer of nodes for each amount spent, so that no route can overspend or loop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wilkins_solver.planning.graph.flows import Game, Indices, Rows, flushed, totals

STOP = -1  # the question of a node that guesses


@dataclass
class Layer:
    questions: Indices  # [node], or STOP
    children: Indices  # [node, outcome]: in the layer that is the question's cost further on
    guesses: Indices  # [node, turn]: the items that a STOP node tries

    @classmethod
    def stopping(cls, game: Game, nodes: int, spent: int) -> "Layer":
        """Nodes that guess, whose lists are yet to be chosen."""
        children = np.zeros((nodes, game.problem.outcomes), np.intp)
        return cls(np.full(nodes, STOP), children, np.zeros((nodes, len(game.guess_payoffs(spent))), np.intp))

    def __len__(self) -> int:
        return len(self.questions)

    def __add__(self, other: "Layer") -> "Layer":
        return Layer(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def select(self, nodes: Indices) -> "Layer":
        return Layer(self.questions[nodes], self.children[nodes], self.guesses[nodes])


class Arrivals(NamedTuple):
    """The edges into one layer."""

    flows: Rows  # [edge, column]
    nodes: Indices  # [edge]: where each leads


class Graph:
    """Layers, and the flow through each of their nodes."""

    def __init__(self, game: Game, layers: list[Layer]) -> None:
        self.game = game
        self.layers = layers
        self.flows: list[Rows] = []

    def __len__(self) -> int:
        return sum(map(len, self.layers))

    def _parents(self, spent: int) -> list[tuple[int, Indices]]:
        """Each earlier layer, with those of its nodes that lead to this one."""
        return [
            (
                earlier,
                np.flatnonzero(
                    (layer.questions != STOP) & (self.game.costs[layer.questions] == spent - earlier)
                ),
            )
            for earlier, layer in enumerate(self.layers[:spent])
        ]

    def arrivals(self, spent: int) -> Arrivals:
        if spent == 0:
            return Arrivals(self.game.start(), np.zeros(1, np.intp))
        parents = [
            (self.flows[earlier], self.layers[earlier], rows) for earlier, rows in self._parents(spent)
        ]
        flows = np.concatenate([flows[rows] for flows, _, rows in parents])
        questions = np.concatenate([layer.questions[rows] for _, layer, rows in parents])
        nodes = np.concatenate([layer.children[rows].ravel() for _, layer, rows in parents])
        return Arrivals(self.game.follow(flows, questions).reshape(-1, self.game.columns), nodes)

    def redirect(self, spent: int, nodes: Indices) -> Indices:
        """Send the arrivals to `nodes`, renumbered without gaps. Returns the old numbers of those in use."""
        used, nodes = np.unique(nodes, return_inverse=True)
        for earlier, rows in self._parents(spent):
            edges = len(rows) * self.game.problem.outcomes
            self.layers[earlier].children[rows] = nodes[:edges].reshape(-1, self.game.problem.outcomes)
            nodes = nodes[edges:]
        return used

    def run_forward(self) -> None:
        """Work out the flows, and drop the nodes that nothing leads to."""
        self.flows = []
        for spent, layer in enumerate(self.layers):
            flows, nodes = self.arrivals(spent)
            used = self.redirect(spent, nodes)
            self.layers[spent] = layer.select(used)
            self.flows.append(flushed(totals(flows, nodes, len(layer))[used]))
