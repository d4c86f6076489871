"""A model's linear layers, with the step that follows each fused in where the device can do that."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

TYPICAL_ROWS = 512  # tells oneDNN which weight layout to choose


class Projection:
    """The plain version, on the model's own weights."""

    def __init__(self, linear: Any) -> None:
        self.weight: Tensor = linear.weight.detach()
        self.bias: Tensor | None = None if linear.bias is None else linear.bias.detach()

    def __call__(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.weight, self.bias)

    def then_silu(self, rows: Tensor) -> Tensor:
        return functional.silu(self(rows), inplace=True)

    def then_times(self, rows: Tensor, other: Tensor) -> Tensor:
        return self(rows).mul_(other)

    def then_plus(self, rows: Tensor, other: Tensor) -> Tensor:
        return self(rows).add_(other)


class PackedProjection(Projection):
    """Through oneDNN, on weights laid out once. In float32 torch would call MKL, which is slow on AMD."""

    def __init__(self, linear: Any) -> None:
        super().__init__(linear)
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")

    def then_silu(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "swish", [], "")

    def then_times(self, rows: Tensor, other: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.binary(rows, other, self.weight, self.bias, "mul")

    def then_plus(self, rows: Tensor, other: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.binary(rows, other, self.weight, self.bias, "add")


def best_projection(device: torch.device, dtype: torch.dtype) -> type[Projection]:
    """oneDNN's operators are private to torch and need the right processor, so try them out first."""
    if device.type != "cpu":
        return Projection
    rows = torch.ones(4, 4, dtype=dtype)
    try:
        packed = PackedProjection(torch.nn.Linear(4, 4, dtype=dtype))
        packed.then_plus(packed.then_times(packed.then_silu(packed(rows)), rows), rows)
    except (AttributeError, RuntimeError):
        return Projection
    return PackedProjection
