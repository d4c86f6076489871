"""Gives each node of a tree a slot in the model's key-value memory, and keeps the stems between trees."""

import random
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wilkins_oracle.engines.tree.token_tree import Nodes, TokenTree

NO_SLOT = -1

Edge = tuple[int, int]  # the parent's slot, and a token


class Stems:
    """A stem is the start that all of one item's prompts share. Stems keep `stem_room` slots at most.

    The other slots are scratch, which serves one tree.
    """

    def __init__(self, stem_room: int, scratch_room: int) -> None:
        self.stem_room, self.scratch_room = stem_room, scratch_room
        self.capacity = stem_room + scratch_room
        self.clear()

    def __len__(self) -> int:
        return len(self._slots)

    def clear(self) -> None:
        self._slots: dict[Edge, int] = {}
        self._edges: dict[int, Edge] = {}
        self._children: Counter[int] = Counter()
        self._leaves: list[int] = []  # and some slots that once were
        self._is_free: NDArray[np.bool_] = np.ones(self.capacity, np.bool_)
        self._random = random.Random(0)

    def place(self, tree: TokenTree, stem_lengths: Nodes) -> tuple[Nodes, NDArray[np.bool_], Nodes]:
        """Each node's slot, whether the caller must compute it, and the slots that are still free."""
        self.trim()
        slots, spare = np.split(np.flatnonzero(self._is_free), [tree.size])
        is_fresh, is_stem = np.ones(tree.size, np.bool_), np.zeros(tree.size, np.bool_)
        is_stem[tree.paths[np.arange(len(tree.paths[0])) < stem_lengths[:, None]]] = True
        nodes = np.flatnonzero(is_stem)
        offered = slots[nodes]
        slots[nodes] = self._follow(tree.positions[nodes], tree.tokens[nodes], offered)
        is_fresh[nodes] = slots[nodes] == offered
        return slots, is_fresh, spare

    def trim(self) -> None:
        # A build sweeps over its items again and again, so dropping the oldest would never score a hit.
        while len(self) > self.stem_room:
            slot = self._leaves.pop(self._random.randrange(len(self._leaves)))
            while slot in self._edges and not self._children[slot]:
                self._is_free[slot] = True
                edge = self._edges.pop(slot)
                del self._slots[edge]
                slot = edge[0]
                self._children[slot] -= 1

    def _follow(self, positions: Nodes, tokens: Nodes, offered: Nodes) -> list[int]:
        """The slots of nodes that come depth first. A node that is new takes the one offered."""
        found, added = [], []
        path: dict[int, int] = {-1: NO_SLOT}  # by position
        for position, token, free in zip(positions.tolist(), tokens.tolist(), offered.tolist(), strict=True):
            edge = path[position - 1], token
            slot = path[position] = self._slots.setdefault(edge, free)
            found.append(slot)
            if slot == free:
                self._edges[slot] = edge
                self._children[edge[0]] += 1
                added.append(slot)
        self._is_free[added] = False
        self._leaves += [slot for slot in added if not self._children[slot]]
        return found
