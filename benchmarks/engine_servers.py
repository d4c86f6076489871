"""Starts real inference servers on loopback, for the engines' benchmarks and tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import httpx
import torch

from wilkins_oracle.engines.models.chat import MAX_CONTEXT_TOKENS

LLAMA_SLOTS = 4


def vllm_server(model: str, log: Path) -> AbstractContextManager[str]:
    """`vllm serve` in float32, with settings that a CPU accepts too."""
    command = [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", model, "--dtype", "float32"]
    limits = ["--max-model-len", str(MAX_CONTEXT_TOKENS), "--gpu-memory-utilization", "0.2"]
    return _running([*command, *limits, "--block-size", "32", "--enforce-eager"], log)


def llama_server(
    program: str, weights: Path, model: str, log: Path, cache: str = "f32", context: int = MAX_CONTEXT_TOKENS
) -> AbstractContextManager[str]:
    """llama.cpp's server, by default with keys and values in float32 like the weights."""
    command = [program, "--model", str(weights), "--alias", model, "--threads", str(torch.get_num_threads())]
    slots = ["--parallel", str(LLAMA_SLOTS), "--ctx-size", str(LLAMA_SLOTS * context)]
    return _running(
        [*command, *slots, "--cache-type-k", cache, "--cache-type-v", cache, "--cache-ram", "0"], log
    )


@contextmanager
def _running(command: list[str], log: Path) -> Iterator[str]:
    """Yield the server's URL once it is healthy."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with log.open("w") as output:
        address = ["--host", "127.0.0.1", "--port", str(port)]
        server = subprocess.Popen([*command, *address], stdout=output, stderr=output, start_new_session=True)
    try:
        url = f"http://127.0.0.1:{port}"
        while not _is_healthy(url):
            if server.poll() is not None:
                raise RuntimeError(f"{command[0]} stopped:\n{log.read_text()[-3000:]}")
            time.sleep(0.5)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # its workers too
        server.wait()


def _is_healthy(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health").is_success
    return False
