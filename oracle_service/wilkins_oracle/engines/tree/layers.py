"""One layer of a Llama-shaped model in plain torch, over nodes that each attend to their ancestors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn import functional

from wilkins_oracle.engines.tree.projections import Projection


@dataclass
class Queries:
    """Some nodes, and all that attention needs to know of them. It is the same in every layer."""

    slots: Tensor  # [node]
    cos: Tensor  # [node, 1, head size]
    sin: Tensor  # likewise, with the sign that `rotated` needs
    numbers: Tensor  # [block, node of the block]
    keys: Tensor  # [block, key]: slots
    first: Tensor  # [block, key]: a node sees a key if `first <= number < end`
    end: Tensor
    group_size: int  # query heads for each key head

    @cached_property
    def mask(self) -> Tensor:
        """[block, 1, node of the block × query head of a group, key]: 0 or minus infinity."""
        numbers = self.numbers[:, :, None]
        is_hidden = (numbers < self.first[:, None]) | (numbers >= self.end[:, None])
        mask = torch.zeros_like(is_hidden, dtype=self.cos.dtype).masked_fill_(is_hidden, -torch.inf)
        return mask.repeat_interleave(self.group_size, dim=1)[:, None]

    def rotated(self, heads: Tensor) -> Tensor:
        return (heads * self.cos).add_(heads.roll(heads.shape[-1] // 2, dims=-1).mul_(self.sin))


class Layer(Protocol):
    """`memory` is [slot, key or value, head, head size]."""

    def remember(self, hidden: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        """Store the nodes' keys and values. The result has a row for each node, to hand to `advance`."""

    def advance(self, hidden: Tensor, carried: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        """The nodes' next states. It may overwrite `hidden`."""


class PlainLayer:
    def __init__(self, layer: Any, projection: type[Projection]) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.head_size: int = attention.head_dim
        self.rotates = bool(getattr(attention, "use_rope", True))  # every fourth of SmolLM3's does not
        self.attention_norm, self.mlp_norm = layer.input_layernorm, layer.post_attention_layernorm
        self.query_norm, self.key_norm = (getattr(attention, f"{name}_norm", None) for name in "qk")
        self.query, self.key, self.value, self.output = (
            projection(getattr(attention, f"{name}_proj")) for name in "qkvo"
        )
        self.gate, self.up, self.down = map(projection, (mlp.gate_proj, mlp.up_proj, mlp.down_proj))

    def remember(self, hidden: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        normed = self.attention_norm(hidden)
        memory[:, 0].index_copy_(0, nodes.slots, self._placed(self.key(normed), self.key_norm, nodes))
        memory[:, 1].index_copy_(0, nodes.slots, self._heads(self.value(normed)))
        return normed

    def advance(self, hidden: Tensor, carried: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        queries = self._placed(self.query(carried), self.query_norm, nodes)
        hidden = self.output.then_plus(self._attend(queries, nodes, memory), hidden)
        normed = self.mlp_norm(hidden)
        return self.down.then_plus(self.up.then_times(normed, self.gate.then_silu(normed)), hidden)

    def _heads(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), -1, self.head_size)

    def _placed(self, rows: Tensor, norm: Any, nodes: Queries) -> Tensor:
        heads = self._heads(rows) if norm is None else norm(self._heads(rows))
        return nodes.rotated(heads) if self.rotates else heads

    def _attend(self, queries: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        blocks, groups = len(nodes.keys), memory.shape[2]
        seen = memory.index_select(0, nodes.keys.flatten()).unflatten(0, nodes.keys.shape)
        keys, values = seen.permute(2, 0, 3, 1, 4)
        # The query heads that share a key head become extra rows, so that keys are never repeated.
        grouped = queries.view(blocks, len(queries) // blocks, groups, -1, self.head_size).transpose(1, 2)
        mixed = functional.scaled_dot_product_attention(grouped.flatten(2, 3), keys, values, nodes.mask)
        return mixed.unflatten(2, grouped.shape[2:4]).transpose(1, 2).reshape(len(queries), -1)
