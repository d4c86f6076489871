"""The forward pass of a Llama-shaped model over nodes of a token tree, each attending to its ancestors."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from wilkins_oracle.engines.tree.layers import Layer, PlainLayer, Queries
from wilkins_oracle.engines.tree.projections import Projection
from wilkins_oracle.engines.tree.token_tree import Blocks, Nodes, TokenTree

LLAMA_SHAPED = ("llama", "mistral", "qwen2", "qwen3", "smollm3")
BRANCH_BLOCK = 32  # queries that attend together, where they run along shared branches
TIP_BLOCK = 4  # and where each is the tip of its own
# Not cuDNN's, which plans again for each new shape, and every pass has its own.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def why_not_llama_shaped(config: Any, context: int) -> str | None:
    if config.model_type not in LLAMA_SHAPED:
        return f"its architecture is {config.model_type}, and not one of {', '.join(LLAMA_SHAPED)}"
    if hasattr(config, "quantization_config"):
        return "its weights are quantised"
    if config.hidden_act != "silu":
        return f"its activation is {config.hidden_act}, not silu"
    if (getattr(config, "sliding_window", None) or context) < context:
        return f"its attention has a window of {config.sliding_window} tokens"
    return None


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


class TreeDecoder:
    """Takes a transformers model apart, layer by layer, so that its weights are never held twice.

    A `borrowed` model stays whole, and its weights are used where they lie.
    """

    def __init__(self, model: Any, context: int, projection: type[Projection], borrowed: bool) -> None:
        body, config = model.model, model.config
        self.device, self.dtype = model.device, model.dtype
        layers = list(body.layers) if borrowed else body.layers
        self.plain_layers = [PlainLayer(layers.pop(0), projection) for _ in range(len(layers))]
        self.layers: Sequence[Layer] = self.plain_layers
        self.embedding, self.norm = body.embed_tokens, body.norm
        is_tied = model.lm_head.weight is body.embed_tokens.weight  # then packing it would make a copy
        self.head = (Projection if is_tied else projection)(model.lm_head)
        self._group_size = config.num_attention_heads // config.num_key_value_heads
        self._slot_shape = (2, config.num_key_value_heads, self.plain_layers[0].head_size)
        self._memories: list[Tensor] = []
        self.slot_bytes = len(self.layers) * int(np.prod(self._slot_shape)) * self.dtype.itemsize
        self.working_bytes = (3 * config.intermediate_size + 16 * config.hidden_size) * self.dtype.itemsize

        positions = torch.arange(context, device=self.device)[None]
        tables = body.rotary_emb(body.norm.weight, positions)
        self._cos, self._sin = (table[0, :, None].contiguous() for table in tables)
        self._sin[..., : self._sin.shape[-1] // 2] *= -1

    def new_memory(self, slots: int) -> Tensor:
        return torch.empty((slots, *self._slot_shape), dtype=self.dtype, device=self.device)

    def reserve(self, slots: int) -> None:
        self._memories = [self.new_memory(slots) for _ in self.layers]

    def final_states(self, passes: Iterable[Pass]) -> Tensor:
        """A GPU is not waited for, so the host plans each pass while the one before it runs."""
        with self.running():
            return torch.cat([self.run(each) for each in passes])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Triton launches on the thread's current GPU, whichever holds the tensors."""
        gpu = self.device if self.device.type == "cuda" else -1
        with sdpa_kernel(ATTENTION_KERNELS), torch.cuda.device(gpu):
            yield

    def run(self, plan: Pass) -> Tensor:
        queries, hidden = self.queries(plan.nodes), self.embedded(plan.tokens)
        for layer, memory in zip(self.layers, self._memories, strict=True):
            carried = layer.remember(hidden, queries, memory)
            if layer is self.layers[-1]:  # nothing reads the other nodes' last states
                if plan.tips is None:
                    return hidden[:0]
                rows = self.tensor(np.pad(plan.tip_rows, (0, -len(plan.tip_rows) % TIP_BLOCK), mode="edge"))
                hidden, carried, queries = hidden[rows], carried[rows], self.queries(plan.tips)
            hidden = layer.advance(hidden, carried, queries, memory)
        return self.norm(hidden[: len(plan.tip_rows)])

    def tensor(self, array: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        if self.device.type == "cuda":  # a copy from memory that is not pinned waits for the device
            return tensor.pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def embedded(self, tokens: Nodes) -> Tensor:
        return self.embedding(self.tensor(tokens))

    def queries(self, placed: Placed) -> Queries:
        blocks, positions = placed.blocks, self.tensor(placed.positions)
        numbers, keys, first, end = map(
            self.tensor, (blocks.queries, placed.key_slots, blocks.first, blocks.end)
        )
        cos, sin = self._cos[positions], self._sin[positions]
        return Queries(self.tensor(placed.slots), cos, sin, numbers, keys, first, end, self._group_size)
