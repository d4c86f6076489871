"""Prompts as a tree of tokens, so that what they share is computed once. Only arrays here, and no torch."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.int64]
Tokens = NDArray[np.int32]  # [prompt, position], padded with NO_TOKEN
NO_TOKEN = -1
KEY_ALIGNMENT = 16  # attention kernels like aligned rows


def padded(prompts: Sequence[Sequence[int]], spare: int = 1) -> Tokens:
    """The prompts as rows, with at least `spare` places after each."""
    lengths = np.fromiter(map(len, prompts), np.int64, len(prompts))
    tokens = np.full((len(prompts), lengths.max() + spare), NO_TOKEN, np.int32)
    tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = np.fromiter(chain(*prompts), np.int32)
    return tokens


def shared_lengths(these: Tokens, those: Tokens) -> Nodes:
    """How many tokens each pair of rows starts with in common."""
    width = min(these.shape[1], those.shape[1])
    these, those = these[:, :width], those[:, :width]
    return ((these != those) | (these == NO_TOKEN)).argmax(axis=1)


class Blocks(NamedTuple):
    """Nodes cut into blocks that attend together. A query sees a key if `first <= query < end`."""

    queries: Nodes  # [block, query]
    keys: Nodes  # [block, key]
    first: Nodes  # likewise
    end: Nodes


class TokenTree:
    """Each prompt shares its start with the one before it, so sorted prompts share the most.

    Nodes are numbered depth first. The descendants of a node are therefore those from it up to its `end`.
    """

    def __init__(self, prompts: Tokens) -> None:
        self.prompts = prompts
        self.lengths = (prompts != NO_TOKEN).sum(axis=1)
        shared = np.append(0, shared_lengths(prompts[1:], prompts[:-1]))
        is_shared = np.arange(prompts.shape[1]) < shared[:, None]
        is_own = ~is_shared & (prompts != NO_TOKEN)
        self.rows, self.positions = np.nonzero(is_own)  # [node]: the first prompt that has it, and where
        self.tokens = prompts[is_own].astype(np.int64)
        self.size = len(self.tokens)

        self.paths = np.zeros(prompts.shape, np.int64)  # [prompt, position]: its node
        self.paths[is_own] = np.arange(self.size)
        np.maximum.accumulate(self.paths, axis=0, out=self.paths)
        self.tips = self.paths[np.arange(len(prompts)), self.lengths - 1]

        # A node's descendants end where the next prompt that lacks it begins.
        next_begins = np.cumsum(self.lengths - shared)
        ends = np.full(prompts.shape, self.size)
        ends[:-1] = np.where(is_shared[1:], self.size, next_begins[:-1, None])
        self._ends = np.minimum.accumulate(ends[::-1], axis=0)[::-1][is_own]

    def blocks(self, nodes: Nodes, size: int) -> Blocks:
        """Cut ascending `nodes` into blocks of `size`. The last is filled up by repeating a node.

        A block's keys are its first node's ancestors, and then all nodes up to its last. Neighbours share
        most ancestors, so attention costs little more than on one short prompt.
        """
        queries = np.append(nodes, np.repeat(nodes[-1], -len(nodes) % size)).reshape(-1, size)
        first, last = queries[:, :1], queries[:, -1:]
        depth = self.positions[first]
        columns = np.arange(-(-(depth + last - first + 1).max() // KEY_ALIGNMENT) * KEY_ALIGNMENT)
        ancestors = self.paths[self.rows[first], np.minimum(columns, depth)]
        numbers = np.where(columns < depth, ancestors, first + columns - depth)
        keys = np.minimum(numbers, last)  # hidden keys must still hold numbers
        return Blocks(queries, keys, numbers, self._ends[keys])
