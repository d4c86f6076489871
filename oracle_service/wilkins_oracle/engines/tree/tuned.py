"""The GPU's twin of `PlainLayer`: four matrix products, and a Triton kernel between each and the next."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from triton import cdiv, next_power_of_2

from wilkins_oracle.engines.tree.kernels import attend_kernel, gate_kernel, norm_kernel, remember_kernel
from wilkins_oracle.engines.tree.layers import PlainLayer, Queries
from wilkins_oracle.engines.tree.projections import Projection

FEWEST_LANES, MOST_LANES = 16, 64  # the rows of a tensor core's product on Ampere, and on Hopper
KEYS_PER_STEP = 32
REMEMBERED_NODES = 16
TILE_NUMBERS = 4096  # for one program of a kernel that only reads and writes
GATED_COLUMNS = 256


class Joined:
    """Projections of the same rows as one product. Their own weights become views of the joined ones.

    A borrowed model would keep its copy, so its projections stay apart.
    """

    def __init__(self, parts: Sequence[Projection], borrowed: bool) -> None:
        self._parts, self._widths = parts, [len(part.weight) for part in parts]
        self._weight = self._bias = None
        if borrowed:
            return
        self._weight = torch.cat([part.weight for part in parts])
        for part, view in zip(parts, self._weight.split(self._widths), strict=True):
            part.weight = view
        if biases := [part.bias for part in parts if part.bias is not None]:
            self._bias = torch.cat(biases)

    def __call__(self, rows: Tensor) -> Sequence[Tensor]:
        if self._weight is None:
            return [part(rows) for part in self._parts]
        return torch.nn.functional.linear(rows, self._weight, self._bias).split(self._widths, dim=1)


class TunedLayer:
    """Shares its weights with `plain`, which goes on working."""

    def __init__(self, plain: PlainLayer, borrowed: bool) -> None:
        if plain.head_size != next_power_of_2(plain.head_size):
            raise ValueError(f"the head size, {plain.head_size}, is not a power of two")
        self._plain = plain
        self._query_key_value = Joined((plain.query, plain.key, plain.value), borrowed)
        self._gate_up = Joined((plain.gate, plain.up), borrowed)

    def remember(self, hidden: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        plain, groups = self._plain, memory.shape[2]
        queries, keys, values = self._query_key_value(_normed(hidden, plain.attention_norm))
        remember_kernel[cdiv(len(keys), REMEMBERED_NODES), groups](
            keys, values, keys.stride(0), *_norm_arguments(plain.key_norm), nodes.cos, nodes.sin,
            nodes.slots, memory, len(keys), groups, plain.head_size, plain.rotates, REMEMBERED_NODES,
        )  # fmt: skip
        return queries

    def advance(self, hidden: Tensor, carried: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        _add_product(hidden, self._attend(carried, nodes, memory), self._plain.output)
        _add_product(hidden, _gated(*self._gate_up(_normed(hidden, self._plain.mlp_norm))), self._plain.down)
        return hidden

    def _attend(self, queries: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        plain, groups, members = self._plain, memory.shape[2], nodes.group_size
        block, out = nodes.numbers.shape[1], queries.new_empty(queries.shape)
        together = max(1, min(block, MOST_LANES // next_power_of_2(members)))
        lanes = max(FEWEST_LANES, next_power_of_2(together * members))
        attend_kernel[len(queries) // together, groups](
            queries, queries.stride(0), *_norm_arguments(plain.query_norm), nodes.cos, nodes.sin,
            nodes.numbers, nodes.keys, nodes.first, nodes.end, memory, out, block, nodes.keys.shape[1],
            groups, members, plain.head_size, plain.rotates, together, lanes, KEYS_PER_STEP,
        )  # fmt: skip
        return out


def _norm_arguments(norm: Any) -> tuple[Tensor | None, float]:
    return (None, 0.0) if norm is None else (norm.weight, norm.variance_epsilon)


def _normed(hidden: Tensor, norm: Any) -> Tensor:
    out, (count, width) = torch.empty_like(hidden), hidden.shape
    columns = next_power_of_2(width)
    nodes = cdiv(TILE_NUMBERS, columns)
    norm_kernel[(cdiv(count, nodes),)](hidden, *_norm_arguments(norm), out, count, width, nodes, columns)
    return out


def _gated(gates: Tensor, ups: Tensor) -> Tensor:
    out, (count, width) = gates.new_empty(gates.shape), gates.shape
    nodes = TILE_NUMBERS // GATED_COLUMNS
    grid = cdiv(count, nodes), cdiv(width, GATED_COLUMNS)
    gate_kernel[grid](gates, ups, gates.stride(0), out, count, width, nodes, GATED_COLUMNS)
    return out


def _add_product(hidden: Tensor, rows: Tensor, projection: Projection) -> None:
    hidden.addmm_(rows, projection.weight.T)
    if projection.bias is not None:
        hidden += projection.bias
