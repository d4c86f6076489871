"""The forward pass of a Llama-shaped model over nodes of a token tree, each attending to its ancestors."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from wilkins_oracle.engines.tree.projections import Projection, best_projection
from wilkins_oracle.engines.tree.token_tree import Blocks, Nodes, TokenTree

LLAMA_SHAPED = ("llama", "mistral", "qwen2", "qwen3")
BRANCH_BLOCK = 32  # queries that attend together, where they run along shared branches
TIP_BLOCK = 4  # and where each is the tip of its own
# Not cuDNN's, which plans again for each new shape, and every pass has its own.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def is_llama_shaped(config: Any, context: int) -> bool:
    window = getattr(config, "sliding_window", None) or context
    plain = config.model_type in LLAMA_SHAPED and not hasattr(config, "quantization_config")
    return plain and config.hidden_act == "silu" and window >= context


class Placed(NamedTuple):
    """Blocks of nodes, as the host hands them to the device."""

    slots: Nodes  # [node]
    positions: Nodes
    key_slots: Nodes  # [block, key]
    blocks: Blocks

    @classmethod
    def of(cls, tree: TokenTree, slots: Nodes, nodes: Nodes, size: int) -> "Placed":
        blocks = tree.blocks(nodes, size)
        queries = blocks.queries.ravel()
        return cls(slots[queries], tree.positions[queries], slots[blocks.keys], blocks)


class Pass(NamedTuple):
    """Nodes to compute together. Their other ancestors are in memory."""

    tokens: Nodes
    nodes: Placed
    tip_rows: Nodes  # which of the nodes' final states are wanted
    tips: Placed | None

    @classmethod
    def of(cls, tree: TokenTree, slots: Nodes, nodes: Nodes, tip_rows: Nodes) -> "Pass":
        placed = Placed.of(tree, slots, nodes, TIP_BLOCK if len(tip_rows) == len(nodes) else BRANCH_BLOCK)
        tips = Placed.of(tree, slots, nodes[tip_rows], TIP_BLOCK) if len(tip_rows) else None
        return cls(tree.tokens[placed.blocks.queries.ravel()], placed, tip_rows, tips)


class Queries(NamedTuple):
    """Some nodes, and all that attention needs to know of them. It is the same in every layer."""

    slots: Tensor  # [node]
    cos: Tensor  # [node, 1, head size]
    sin: Tensor  # likewise, with the sign that `rotated` needs
    keys: Tensor  # [block, key]: slots
    mask: Tensor  # [block, 1, node of the block × query head of a group, key]: 0 or minus infinity

    def rotated(self, heads: Tensor) -> Tensor:
        return (heads * self.cos).add_(heads.roll(heads.shape[-1] // 2, dims=-1).mul_(self.sin))


class DecoderLayer:
    """`memory` is [slot, key or value, head, head size]."""

    def __init__(self, layer: Any, projection: type[Projection]) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.head_size = attention.head_dim
        self.attention_norm, self.mlp_norm = layer.input_layernorm, layer.post_attention_layernorm
        self.query_norm = getattr(attention, "q_norm", torch.nn.Identity())
        self.key_norm = getattr(attention, "k_norm", torch.nn.Identity())
        self.query, self.key, self.value, self.output = (
            projection(getattr(attention, f"{name}_proj")) for name in "qkvo"
        )
        self.gate, self.up, self.down = map(projection, (mlp.gate_proj, mlp.up_proj, mlp.down_proj))

    def remember(self, normed: Tensor, nodes: Queries, memory: Tensor) -> None:
        keys = nodes.rotated(self.key_norm(self._heads(self.key(normed))))
        memory[:, 0].index_copy_(0, nodes.slots, keys)
        memory[:, 1].index_copy_(0, nodes.slots, self._heads(self.value(normed)))

    def advance(self, hidden: Tensor, normed: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        queries = nodes.rotated(self.query_norm(self._heads(self.query(normed))))
        hidden = self.output.then_plus(self._attend(queries, nodes, memory), hidden)
        normed = self.mlp_norm(hidden)
        return self.down.then_plus(self.up.then_times(normed, self.gate.then_silu(normed)), hidden)

    def _heads(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), -1, self.head_size)

    def _attend(self, queries: Tensor, nodes: Queries, memory: Tensor) -> Tensor:
        blocks, groups = len(nodes.keys), memory.shape[2]
        seen = memory.index_select(0, nodes.keys.flatten()).unflatten(0, nodes.keys.shape)
        keys, values = seen.permute(2, 0, 3, 1, 4)
        # The query heads that share a key head become extra rows, so that keys are never repeated.
        grouped = queries.view(blocks, len(queries) // blocks, groups, -1, self.head_size).transpose(1, 2)
        mixed = functional.scaled_dot_product_attention(grouped.flatten(2, 3), keys, values, nodes.mask)
        return mixed.unflatten(2, grouped.shape[2:4]).transpose(1, 2).reshape(len(queries), -1)


class TreeDecoder:
    """Takes a transformers model apart, layer by layer, so that its weights are never held twice.

    A `borrowed` model stays whole, and its weights are used where they lie.
    """

    def __init__(self, model: Any, context: int, borrowed: bool = False) -> None:
        body, config = model.model, model.config
        self.device, self.dtype = model.device, model.dtype
        projection = Projection if borrowed else best_projection(self.device, self.dtype)
        layers = list(body.layers) if borrowed else body.layers
        self._layers = [DecoderLayer(layers.pop(0), projection) for _ in range(len(layers))]
        self._embedding, self._norm, self.head = body.embed_tokens, body.norm, projection(model.lm_head)
        self._group_size = config.num_attention_heads // config.num_key_value_heads
        self._slot_shape = (2, config.num_key_value_heads, self._layers[0].head_size)
        self._memories: list[Tensor] = []
        self.slot_bytes = len(self._layers) * int(np.prod(self._slot_shape)) * self.dtype.itemsize
        self.working_bytes = (3 * config.intermediate_size + 16 * config.hidden_size) * self.dtype.itemsize

        positions = torch.arange(context, device=self.device)[None]
        self._cos, self._sin = (table[0, :, None] for table in body.rotary_emb(body.norm.weight, positions))
        self._sin[..., : self._sin.shape[-1] // 2] *= -1

    def reserve(self, slots: int) -> None:
        shape = (slots, *self._slot_shape)
        self._memories = [torch.empty(shape, dtype=self.dtype, device=self.device) for _ in self._layers]

    def final_states(self, passes: Iterable[Pass]) -> Tensor:
        """A GPU is not waited for, so the host plans each pass while the one before it runs."""
        with sdpa_kernel(ATTENTION_KERNELS):
            return torch.cat([self.run(each) for each in passes])

    def run(self, plan: Pass) -> Tensor:
        queries = self._queries(plan.nodes)
        hidden = self._embedding(self.tensor(plan.tokens))
        for layer, memory in zip(self._layers, self._memories, strict=True):
            normed = layer.attention_norm(hidden)
            layer.remember(normed, queries, memory)
            if layer is self._layers[-1]:  # nothing reads the other nodes' last states
                if plan.tips is None:
                    return hidden[:0]
                rows = self.tensor(np.pad(plan.tip_rows, (0, -len(plan.tip_rows) % TIP_BLOCK), mode="edge"))
                hidden, normed, queries = hidden[rows], normed[rows], self._queries(plan.tips)
            hidden = layer.advance(hidden, normed, queries, memory)
        return self._norm(hidden[: len(plan.tip_rows)])

    def tensor(self, array: np.ndarray) -> Tensor:
        if self.device.type == "cuda":  # a copy from memory that is not pinned waits for the device
            return torch.from_numpy(array).pin_memory().to(self.device, non_blocking=True)
        return torch.from_numpy(array).to(self.device)

    def _queries(self, placed: Placed) -> Queries:
        blocks = placed.blocks
        queries = self.tensor(blocks.queries)[:, :, None]
        is_hidden = (queries < self.tensor(blocks.first)[:, None]) | (
            queries >= self.tensor(blocks.end)[:, None]
        )
        mask = torch.zeros_like(is_hidden, dtype=self.dtype).masked_fill_(is_hidden, -torch.inf)
        mask = mask.repeat_interleave(self._group_size, dim=1)[:, None]
        slots, positions, keys = map(self.tensor, (placed.slots, placed.positions, placed.key_slots))
        return Queries(slots, self._cos[positions], self._sin[positions], keys, mask)
