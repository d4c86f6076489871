"""Chooses where and in what precision a model runs, and loads it there."""

import math
from pathlib import Path
from typing import Any

import psutil
import torch

from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.checkpoint import Checkpoint, dtype_name
from wilkins_oracle.engines.models.weights import load_weights
from wilkins_shared.errors import InvalidInput

AMPERE = (8, 0)  # the first CUDA compute capability with bfloat16
CONTAINER_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
CORE_FLOPS, T4_FLOPS, MODERN_GPU_FLOPS = 1.5e11, 2e13, 1e14
SECONDS_PER_CALL = 4
TOKENS_PER_CELL = 10


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch raises all three
        cause = str(error).partition("\n")[0][:200]
        raise InvalidInput(f"The device {name!r} cannot be used: {cause}") from error
    return device


def choose_dtype(name: str, device: torch.device) -> str:
    """For "auto", the contest oracle's: float32 on a CPU, bfloat16 on a GPU, float16 on a T4."""
    if dtype_name(name) != "auto":
        return dtype_name(name)
    if device.type != "cuda":
        return "float32"
    return "bfloat16" if torch.cuda.get_device_capability(device) >= AMPERE else "float16"


def load_model(checkpoint: Checkpoint, options: ModelOptions) -> tuple[Any, str]:
    """The model on its device, and the name of its dtype."""
    device = choose_device(options.device)
    dtype = choose_dtype(options.dtype, device)
    return load_weights(checkpoint.source, checkpoint.commit, str(device), dtype), dtype


def free_bytes(device: torch.device) -> int:
    """The memory that can be used beside the weights."""
    if device.type == "cuda":
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    free = psutil.virtual_memory().available
    limit = CONTAINER_MEMORY_LIMIT.read_text().strip() if CONTAINER_MEMORY_LIMIT.exists() else ""
    return min(free, max(0, int(limit) - psutil.Process().memory_info().rss)) if limit.isdigit() else free


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, CUDA {torch.version.cuda}"
    return f"{device}, {torch.get_num_threads()} threads"


def is_out_of_memory(error: BaseException) -> bool:
    # The CPU's allocator raises a plain RuntimeError.
    return isinstance(error, MemoryError | torch.cuda.OutOfMemoryError) or "allocate memory" in str(error)


def cells_per_call(config: dict[str, Any], device: torch.device) -> int:
    """A power of two that takes a few seconds. It is a guess, since timing it would vary from run to run."""
    if device.type == "cpu":
        flops = CORE_FLOPS * torch.get_num_threads()
    else:
        modern = device.type == "cuda" and torch.cuda.get_device_capability(device) >= AMPERE
        flops = MODERN_GPU_FLOPS if modern else T4_FLOPS
    width = config.get("hidden_size", 2048)
    inner_width = config.get("intermediate_size") or 3 * width
    weights = config.get("num_hidden_layers", 32) * 3 * width * (width + inner_width)
    cells = SECONDS_PER_CALL * flops / (2 * weights * TOKENS_PER_CELL)
    return 1 << min(max(round(math.log2(cells)), 4), 12)
