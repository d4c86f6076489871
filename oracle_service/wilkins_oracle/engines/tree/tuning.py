"""Gives a decoder the tuned layers, if its device can run them and they prove to match the plain ones."""

import importlib.util
import os

import numpy as np
import torch
from torch import Tensor

from wilkins_oracle.engines.models.devices import AMPERE
from wilkins_oracle.engines.tree.decoder import Pass, TreeDecoder
from wilkins_oracle.engines.tree.layers import Layer
from wilkins_oracle.engines.tree.token_tree import TokenTree

# How far a node's state may stray in one layer, as a share of its length.
MOST_STRAYING = {torch.float32: 1e-3, torch.float16: 0.02, torch.bfloat16: 0.08}


def runs_kernels(device: torch.device) -> bool:
    """Triton's interpreter runs them on a processor, far too slowly for anything but tests."""
    return device.type == "cuda" or os.environ.get("TRITON_INTERPRET") == "1"


def tune(decoder: TreeDecoder, sample: TokenTree, borrowed: bool) -> str | None:
    """Return why the decoder keeps its plain layers, if it does."""
    if decoder.device.type == "cuda" and torch.cuda.get_device_capability(decoder.device) < AMPERE:
        return "the tuned ones need a GPU of compute capability 8.0"
    if importlib.util.find_spec("triton") is None:
        return "the tuned ones need Triton, which is not installed"
    try:
        from wilkins_oracle.engines.tree.tuned import TunedLayer

        tuned: list[Layer] = [TunedLayer(layer, borrowed) for layer in decoder.plain_layers]
        with decoder.running():
            worst = _straying(decoder, tuned, sample)
    except Exception as error:  # Triton passes on whatever its compilers and the driver raise
        return f"the tuned ones failed with {type(error).__name__}: {' '.join(str(error).split())[-300:]}"
    if not worst <= MOST_STRAYING[decoder.dtype]:
        return f"the tuned ones strayed from them by {worst:.1%}"
    decoder.layers = tuned
    return None


@torch.inference_mode()
def _straying(decoder: TreeDecoder, tuned: list[Layer], sample: TokenTree) -> float:
    """Each pair of layers gets the same states, so that rounding cannot build up and hide a fault."""
    nodes = np.arange(sample.size)
    plan = Pass.of(sample, nodes[::-1], nodes, sample.tips)
    assert plan.tips is not None
    branches, tips = decoder.queries(plan.nodes), decoder.queries(plan.tips)
    tip_rows = tips.numbers.flatten()

    def states_after(layer: Layer, hidden: Tensor) -> Tensor:
        memory = decoder.new_memory(sample.size).zero_()
        carried = layer.remember(hidden, branches, memory)
        of_tips = layer.advance(hidden[tip_rows], carried[tip_rows], tips, memory)
        return torch.cat([layer.advance(hidden.clone(), carried, branches, memory), of_tips])

    hidden, gaps = decoder.embedded(plan.tokens), []
    for plain, twin in zip(decoder.plain_layers, tuned, strict=True):
        found, expected = states_after(twin, hidden).float(), states_after(plain, hidden)
        gaps.append((found - expected).norm(dim=1) / expected.float().norm(dim=1))
        hidden = expected[: len(hidden)]
    return torch.stack(gaps).max().item()
