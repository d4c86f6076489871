"""The engine for a GPU: vLLM, embedded."""

import os
import sys
import threading
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import torch
from vllm import LLM, SamplingParams
from vllm.platforms import current_platform

from wilkins_oracle.engines.base import ModelOptions, check_at_start_up
from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.models.completions import (
    CompletingEngine,
    refuse_generate_only_settings,
    reply_from_logprobs,
)
from wilkins_oracle.engines.models.devices import cells_per_call, choose_dtype
from wilkins_shared.errors import EngineFailure, InvalidInput

# Only whole blocks are cached, and an item's prompts share about 52 tokens, so blocks must be small.
GPU_ARGUMENTS = {"block_size": 16, "max_num_seqs": 512, "max_num_batched_tokens": 8192}
CPU_ARGUMENTS = {"block_size": 32, "enforce_eager": True, "max_num_batched_tokens": 2048}
SHARE_OF_FREE_MEMORY = 0.9
# The operator's own values win.
ENVIRONMENT = {
    "VLLM_CPU_KVCACHE_SPACE": "2",  # GiB
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_USE_FLASHINFER_SAMPLER": "0",
    "VLLM_WORKER_MULTIPROC_METHOD": "spawn",  # the oracle has threads, so a fork could hang
}


class VllmEngine(CompletingEngine):
    def __init__(self, options: ModelOptions) -> None:
        device = _vllm_device(options.device)
        dtype = choose_dtype(options.dtype, device)
        self._chat = chat = Chat(options)
        refuse_generate_only_settings(chat, "vllm")
        self.identity = chat.identity("vllm", dtype)
        # vLLM shares whole blocks only, so a cell costs it about twice the tokens.
        self.batch_size = cells_per_call(chat.checkpoint.config, device) // 2
        for name, value in ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        try:
            self._llm = LLM(
                chat.checkpoint.source,
                revision=chat.checkpoint.commit,
                tokenizer_revision=chat.checkpoint.commit,
                dtype=dtype,
                max_model_len=chat.context,
                enable_prefix_caching=True,
                **(CPU_ARGUMENTS if device.type == "cpu" else gpu_arguments()),
            )
        except Exception as error:  # vLLM has no error tree
            raise EngineFailure(f"vLLM did not start: {_missing_guard() or error}") from error
        check_at_start_up(self)

    def close(self) -> None:
        self._llm.llm_engine.engine_core.shutdown()

    def _complete(self, prompts: list[list[int]], length: int) -> list[Reply]:
        sampling = SamplingParams(
            temperature=0,
            max_tokens=length,
            repetition_penalty=self._chat.checkpoint.repetition_penalty,  # not read from the model otherwise
            logprob_token_ids=self._chat.labels,
            detokenize=False,
            skip_clone=True,  # or it is copied for every prompt
        )
        try:
            results = self._generate([{"prompt_token_ids": ids} for ids in prompts], sampling)
            return [self._reply(result.outputs[0]) for result in results]
        except Exception as error:
            raise EngineFailure(f"vLLM failed: {type(error).__name__}: {error}") from error

    def _generate(self, prompts: list[dict[str, list[int]]], sampling: Any) -> Any:
        """`LLM.generate` can wait for ever on a process that has died, so it runs in a watched thread."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._llm.generate(prompts, sampling, use_tqdm=False))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([outcome], timeout=0.5).done:
            # With VLLM_ENABLE_V1_MULTIPROCESSING=0 there is no other process, and so no record of one.
            worker = getattr(self._llm.llm_engine.engine_core, "resources", None)
            if worker and worker.engine_dead:
                raise RuntimeError("its process has died.")
        return outcome.result()

    def _reply(self, output: Any) -> Reply:
        if output.finish_reason not in ("stop", "length"):
            raise RuntimeError(f"it ended a reply with {output.finish_reason!r}.")
        steps = [{token: entry.logprob for token, entry in step.items()} for step in output.logprobs]
        return reply_from_logprobs(self._chat, list(output.token_ids), steps)


def _missing_guard() -> str | None:
    """vLLM's worker imports the running script again. All that vLLM then reports is that the worker died."""
    script = Path(getattr(sys.modules["__main__"], "__file__", ""))
    spawns = os.environ.get("VLLM_ENABLE_V1_MULTIPROCESSING") != "0"
    if spawns and script.is_file() and b"__main__" not in script.read_bytes():
        return f'its worker runs {script.name} again. Put that code under `if __name__ == "__main__":`.'
    return None


def gpu_arguments() -> dict[str, Any]:
    """vLLM will not start unless its share of the card is free, and its own default is nearly all of it."""
    free, total = torch.cuda.mem_get_info()
    return GPU_ARGUMENTS | {"gpu_memory_utilization": round(SHARE_OF_FREE_MEMORY * free / total, 3)}


def _vllm_device(wanted: str) -> torch.device:
    """Each build of vLLM runs on one kind of device."""
    kind = current_platform.device_type
    if not kind or (kind == "cuda" and not torch.cuda.is_available()):
        raise InvalidInput("vLLM finds no GPU here. On a CPU, use the transformers engine.")
    if wanted not in ("auto", kind):
        raise InvalidInput(
            f"This vLLM runs on {kind}, not {wanted!r}. To choose among GPUs, set CUDA_VISIBLE_DEVICES."
        )
    return torch.device(kind)
