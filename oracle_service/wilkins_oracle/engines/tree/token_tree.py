"""Prompts as a tree of tokens, so that what they share is computed once. No torch here, only bookkeeping."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.int64]
NO_NODE = -1


class TokenTree:
    """A trie whose node numbers are slots in the model's key-value memory.

    A stem is a path worth keeping: the start that all of one item's prompts share. Stems hold about
    `stem_room` nodes at most. The other nodes are scratch, which stays until `make_room` needs its slots.
    """

    def __init__(self, stem_room: int, scratch_room: int) -> None:
        self.stem_room, self.scratch_room = stem_room, scratch_room
        self.capacity = stem_room + scratch_room
        self.tokens = np.zeros(self.capacity, np.int64)
        self.positions = np.zeros(self.capacity, np.int64)
        self._parents = np.zeros(self.capacity, np.int64)  # a root is its own parent
        self.clear()

    def clear(self) -> None:
        self._children: dict[tuple[int, int], int] = {}  # (parent, token) -> node
        self._free = list(range(self.capacity))[::-1]
        self._fresh: list[int] = []
        self.room = self.scratch_room  # how many nodes may be added before `make_room`
        self._stems: list[int] = []  # their last nodes
        self._holders = np.zeros(self.capacity, np.int64)  # how many stems run through each node
        self._random = random.Random(0)

    def extend(self, tokens: Sequence[int], node: int = NO_NODE) -> int:
        """Follow `tokens` down from `node`, adding the nodes that are missing, and return the last."""
        children = self._children
        for token in tokens:
            child = children.get((node, token))
            node = self._add(node, token) if child is None else child
        return node

    def _add(self, parent: int, token: int) -> int:
        node = self._children[parent, token] = self._free.pop()
        self.tokens[node] = token
        self.positions[node] = 0 if parent == NO_NODE else self.positions[parent] + 1
        self._parents[node] = node if parent == NO_NODE else parent
        self._fresh.append(node)
        self.room -= 1
        return node

    def take_fresh(self) -> list[int]:
        """The nodes added since the last call, parents first. The caller must compute them."""
        fresh, self._fresh = self._fresh, []
        return fresh

    def paths(self, nodes: Nodes) -> Nodes:
        """[node, step]: each node and its ancestors. Short rows repeat their root."""
        steps = [nodes]
        for _ in range(self.positions[nodes].max()):
            steps.append(self._parents[steps[-1]])
        return np.stack(steps, axis=1)

    def keep(self, stem: int) -> None:
        if stem != NO_NODE and not self._holders[stem]:
            self._stems.append(stem)
            self._hold(stem, 1)

    def _hold(self, node: int, change: int) -> None:
        for _ in range(self.positions[node] + 1):
            self._holders[node] += change
            node = self._parents[node]

    def make_room(self) -> None:
        """Drop the scratch, and stems beyond their share."""
        # A build sweeps over its items again and again, so dropping the oldest would never score a hit.
        while np.count_nonzero(self._holders) > self.stem_room:
            self._hold(self._stems.pop(self._random.randrange(len(self._stems))), -1)
        held = self._holders.tolist()
        self._children = {edge: node for edge, node in self._children.items() if held[node]}
        self._free = np.flatnonzero(self._holders == 0)[::-1].tolist()
        self.room = self.scratch_room


def attention_blocks(paths: Nodes, size: int) -> tuple[Nodes, NDArray[np.bool_]]:
    """Cut queries into blocks of `size`, each with just the keys that its queries can see.

    Neighbours in a tree share most ancestors, so attention costs little more than on one short prompt.
    Returns `keys[block, key]` and `visible[block, query, key]`. `size` must divide the number of paths.
    """
    blocks = paths.reshape(-1, size, paths.shape[1])
    wanted = [np.unique(block, return_inverse=True) for block in blocks]
    width = -(-max(len(nodes) for nodes, _ in wanted) // 16) * 16  # kernels like aligned rows
    keys = np.empty((len(blocks), width), np.int64)
    visible = np.zeros((len(blocks), size, width), np.bool_)
    for block, (nodes, columns) in enumerate(wanted):
        keys[block] = np.resize(nodes, width)  # hidden keys must still hold numbers
        np.put_along_axis(visible[block], columns.reshape(size, -1), True, axis=1)
    return keys, visible
