"""Which node each flow does best to join, and which nodes are not worth keeping."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.graph.flows import Game, Indices, Rows, earnings, largest, totals

SHORTLIST = 128
CHOICES = 5
THINNING_PASSES = 14
LOST_SHARE = 0.1  # the guessed loss for a flow whose choices have all gone


class Matches(NamedTuple):
    nodes: Indices  # [flow, choice], best first
    values: Rows  # [flow, choice]


def exact_matches(flows: Rows, worths: Rows, choices: int = 1) -> Matches:
    """The nodes with the largest `flow @ worth`."""
    values = flows @ worths.T
    nodes = largest(values, choices)
    return Matches(nodes, values[np.arange(len(flows))[:, None], nodes])


def best_matches(game: Game, flows: Rows, worths: Rows, choices: int = 1) -> Matches:
    """Nearly `exact_matches`: flows with one likeliest item try only the nodes that suit their sum."""
    if len(worths) <= SHORTLIST:
        return exact_matches(flows, worths, choices)
    leaders = game.problem.item_of[flows[:, : game.hypotheses].argmax(axis=1)]
    _, groups, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
    fits = totals(flows, groups, len(sizes)) @ worths.T
    shortlists = np.sort(np.argpartition(-fits, SHORTLIST, axis=1)[:, :SHORTLIST], axis=1)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1])
    matches = Matches(np.empty((len(flows), choices), np.intp), np.empty((len(flows), choices), np.float32))
    for rows, shortlist in zip(members, shortlists, strict=True):
        nodes, matches.values[rows] = exact_matches(flows[rows], worths[shortlist], choices)
        matches.nodes[rows] = shortlist[nodes]
    return matches


def rematch(game: Game, flows: Rows, worths: Rows, present: Indices, choices: int = 1) -> Matches:
    """`best_matches` with each flow's present node in the running, in case its shortlist lacks it."""
    found = best_matches(game, flows, worths, choices)
    others = np.where(found.nodes == present[:, None], -np.inf, found.values)
    values = np.column_stack([earnings(flows, worths[present]), others])
    order = np.argsort(-values, axis=1, kind="stable")[:, :-1]
    nodes = np.column_stack([present, found.nodes])
    return Matches(np.take_along_axis(nodes, order, 1), np.take_along_axis(values, order, 1))


def share_nodes(game: Game, flows: Rows, worths: Rows, present: Indices, price: float) -> Indices:
    """Give each flow a node, using only nodes that earn `price` more than their flows would get elsewhere."""
    matches = rematch(game, flows, worths, present, CHOICES)
    kept = np.bincount(matches.nodes[:, 0], minlength=len(worths)) > 0
    masses = game.masses(flows)
    for passes_left in range(THINNING_PASSES, 0, -1):
        kept[_idle_nodes(matches, masses, kept, price, share=max(0.3, 1 / passes_left))] = False
    available = kept[matches.nodes]
    nodes = matches.nodes[np.arange(len(flows)), available.argmax(axis=1)]
    homeless, homes = ~available.any(axis=1), np.flatnonzero(kept)
    if homeless.any():
        nodes[homeless] = homes[best_matches(game, flows[homeless], worths[homes]).nodes[:, 0]]
    return nodes


def _idle_nodes(
    matches: Matches, masses: Rows, kept: NDArray[np.bool_], price: float, share: float
) -> Indices:
    """The idlest `share` of the nodes that do not earn their price, and never the last one."""
    rows, available = np.arange(len(masses)), kept[matches.nodes]
    first = available.argmax(axis=1)
    housed = available[rows, first]
    available[rows, first] = False
    second = np.where(available.any(axis=1), available.argmax(axis=1), -1)
    losses = matches.values[rows, first] - matches.values[rows, second] + LOST_SHARE * masses * (second < 0)
    homes, refuges = matches.nodes[rows, first], matches.nodes[rows, second]
    earned = np.where(kept, np.bincount(homes, losses * housed, len(kept)), np.inf)
    count = min(int(np.ceil(share * (earned < price).sum())), kept.sum() - 1)
    idle = np.argsort(earned, kind="stable")[:count]
    # Two near-equal nodes both look idle, so one that is to take in an idler node's flows is spared.
    rank = np.full(len(kept), len(kept))
    rank[idle] = np.arange(len(idle))
    return np.setdiff1d(idle, refuges[rank[homes] < rank[refuges]])
