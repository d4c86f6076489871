"""Times the engines and their peers on one model, at one precision, in one run.

python benchmarks/engines.py                     SmolLM2-360M-Instruct on the official pools
python benchmarks/engines.py --model random-3b   for a GPU: random weights in Qwen2.5-3B's shape

vLLM joins in if it is installed, and llama.cpp with --llama-server. Slow peers answer a sample of the cells.
"""

import argparse
import gc
import importlib.util
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
import torch
from engine_models import QWEN_3B_SHAPE, TINY_SHAPE, write_gguf, write_random_model
from engine_servers import llama_server

from wilkins.bundled import bundled_table
from wilkins.launch import launch
from wilkins_oracle.engines.base import Engine, ModelOptions
from wilkins_oracle.engines.models.checkpoint import Checkpoint
from wilkins_oracle.engines.models.devices import choose_device, choose_dtype
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.remote import RemoteEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_oracle.engines.tree.projections import Projection, best_projection
from wilkins_shared.cells import Cell
from wilkins_shared.tables.pools import Pools

RANDOM_SHAPES = {"random-3b": QWEN_3B_SHAPE, "random-tiny": TINY_SHAPE}
BASELINE = "generate, batches of 64"


@dataclass
class Timing:
    name: str
    answers: dict[Cell, bool]
    seconds: float
    cpu_seconds: float
    flops: float | None = None
    tokens: int | None = None


def cpu_seconds() -> float:
    """Of this process and the servers that it started."""
    total = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


def timed(name: str, work: Callable[[], dict[Cell, bool]]) -> Timing:
    started, cpu_started = time.perf_counter(), cpu_seconds()
    answers = work()
    return Timing(name, answers, time.perf_counter() - started, cpu_seconds() - cpu_started)


def answers_of(engine: Engine, cells: Sequence[Cell]) -> dict[Cell, bool]:
    """Ask as the oracle does: `batch_size` cells at a time."""
    batches = [cells[at : at + engine.batch_size] for at in range(0, len(cells), engine.batch_size)]
    verdicts = [verdict for batch in batches for verdict in engine.answer(batch)]
    return {cell: verdict.yes for cell, verdict in zip(cells, verdicts, strict=True)}


class Benchmark:
    def __init__(self, options: ModelOptions, pools: Pools, rows: int, sample: int, folder: Path) -> None:
        self.options, self.folder, self.sample = options, folder, sample
        self.config = Checkpoint(options).config
        self.random = random.Random(0)
        self.questions = pools.questions.names
        self.spare, *others = self.random.sample(pools.items.names, len(pools.items))
        self.items, self.other_items = others[:rows], others[rows:]
        self.cells = [(item, question) for item in self.items for question in self.questions]

    def over_http(self, engine: str, questions: list[str], items: list[str]) -> Timing:
        flags = ["--engine", engine, "--model", self.options.model, "--dtype", self.options.dtype]
        (folder := self.folder / engine).mkdir()
        with launch("oracle", folder, *flags, "--device", self.options.device) as oracle:
            oracle.wait_until_ready()

            def grid(items: list[str], questions: list[str]) -> dict[Cell, bool]:
                body = {"items": items, "questions": questions}
                reply = httpx.post(f"{oracle.url}/ask/grid", json=body, timeout=None).raise_for_status()
                rows = zip(items, reply.json()["answers"], strict=True)
                return {(i, q): a == "yes" for i, row in rows for q, a in zip(questions, row, strict=True)}

            grid([self.spare], questions[: self.sample // 4])
            return timed(f"{engine}, /ask/grid", lambda: grid(items, questions))

    def in_process(self) -> Iterator[Timing]:
        with closing(TransformersEngine(self.options)) as engine:
            answers_of(engine, [(self.spare, question) for question in self.questions[: self.sample]])
            yield self._counted("transformers, full rows", engine, self.cells)
            items = self.other_items[: self.sample]
            for name in ("new items", "items seen before"):
                cells = [(item, self.random.choice(self.questions)) for item in items]
                yield self._counted(f"transformers, one cell an item, {name}", engine, cells)

    def _counted(self, name: str, engine: Any, cells: list[Cell]) -> Timing:
        """Count the multiplications in linear layers alone, less those that the last layer skips."""
        before = engine.generator.nodes_computed
        timing = timed(name, lambda: answers_of(engine, cells))
        timing.tokens = engine.generator.nodes_computed - before
        width, config = self.config["hidden_size"], self.config
        memory = 2 * width * width * config["num_key_value_heads"] // config["num_attention_heads"]
        rest = 2 * width * width + 3 * width * config["intermediate_size"]
        per_token = config["num_hidden_layers"] * (memory + rest) - rest
        timing.flops = 2 * (timing.tokens * per_token + len(cells) * (rest + width * config["vocab_size"]))
        return timing

    def generate(self, name: str, batch_size: int, count: int) -> Timing:
        cells = sorted(self.random.sample(self.cells, min(count, len(self.cells))))
        with closing(ReferenceEngine(self.options, batch_size)) as engine:
            return timed(name, lambda: answers_of(engine, cells))

    def llama_cpp(self, program: str) -> Timing:
        model = self.options.model
        weights = write_gguf(model, self.folder / "model.gguf")
        with (
            llama_server(program, weights, model, self.folder / "llama.log") as url,
            closing(RemoteEngine(ModelOptions(model, url=url))) as engine,
        ):
            return timed("llama.cpp, remote", lambda: answers_of(engine, self.cells[: self.sample]))

    def matmul_peaks(self) -> dict[str, float]:
        """The best operations a second, over tries, on the model's widest layer."""
        device, dtype = torch.device(self.options.device), getattr(torch, self.options.dtype)
        sizes = self.config["hidden_size"], self.config["intermediate_size"]
        linear = torch.nn.Linear(*sizes, bias=False, device=device, dtype=dtype)
        rows = torch.randn(16384 if device.type == "cuda" else 512, sizes[0], device=device, dtype=dtype)
        peaks = {}
        for name, kind in (("torch's default", Projection), ("best", best_projection(device, dtype))):
            project, seconds = kind(linear), []
            for _ in range(60):
                started = time.perf_counter()
                project(rows)[0, 0].item()
                seconds.append(time.perf_counter() - started)
            peaks[name] = 2 * rows.numel() * sizes[1] / min(seconds)
        return peaks

    def run(self, llama_program: str | None) -> Iterator[Timing]:
        if importlib.util.find_spec("vllm"):  # first, while the GPU is empty
            whole_rows = self.options.device != "cpu"
            questions = self.questions if whole_rows else self.questions[: self.sample]
            yield self.over_http("vllm", questions, self.items if whole_rows else self.items[:1])
        yield self.over_http("transformers", self.questions, self.items)
        yield self.generate(BASELINE, 64, self.sample)
        yield self.generate("generate, one at a time", 1, self.sample // 8)
        yield from self.in_process()
        if llama_program:
            yield self.llama_cpp(llama_program)


def summary(timing: Timing, baseline: Timing, ours: Timing, peak: float) -> dict[str, Any]:
    cells = len(timing.answers)
    scale = cells / len(baseline.answers)
    both = timing.answers.keys() & ours.answers.keys()
    facts = {
        "name": timing.name,
        "cells": cells,
        "cells_per_second": round(cells / timing.seconds, 2),
        "cells_per_cpu_second": round(cells / timing.cpu_seconds, 2),
        "times_baseline": round(scale * baseline.seconds / timing.seconds, 2),
        "times_baseline_in_cpu_time": round(scale * baseline.cpu_seconds / timing.cpu_seconds, 2),
        "answers_unlike_the_grid": sum(timing.answers[cell] != ours.answers[cell] for cell in both),
    }
    if timing.flops and timing.tokens:
        facts["tokens_per_cell"] = round(timing.tokens / cells, 1)
        facts["share_of_peak"] = round(timing.flops / timing.seconds / peak, 2)
        on_own_cores = timing.cpu_seconds / torch.get_num_threads()
        facts["share_of_peak_in_cpu_time"] = round(timing.flops / on_own_cores / peak, 2)
    return facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="or random-3b, random-tiny"
    )
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="else the bundled animals")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rows", type=int, help="items asked every question: 1 on a CPU, 40 on a GPU")
    parser.add_argument("--sample", type=int, help="cells for slow peers: 64 on a CPU, 1,024 on a GPU")
    parser.add_argument("--llama-server", help="the path of llama.cpp's server; for SmolLM2 in float32")
    given = parser.parse_args()

    official = given.data / "ioai"
    pools = Pools.load(official) if official.is_dir() else Pools.from_table(bundled_table())
    device = choose_device(given.device)
    rows, sample = (1, 64) if device.type == "cpu" else (40, 1024)
    with tempfile.TemporaryDirectory() as scratch:
        folder, model = Path(scratch), given.model
        if model in RANDOM_SHAPES:
            texts = [f" {name.lower()}" for name in (*pools.items.names, *pools.questions.names)]
            model = str(
                write_random_model(folder / "model", texts, shape=RANDOM_SHAPES[model], device=device.type)
            )
            gc.collect()
            torch.cuda.empty_cache()
        options = ModelOptions(model, dtype=choose_dtype(given.dtype, device), device=device.type)
        benchmark = Benchmark(options, pools, given.rows or rows, given.sample or sample, folder)
        timings = {timing.name: timing for timing in benchmark.run(given.llama_server)}
        peaks = benchmark.matmul_peaks()
    setting = {"model": given.model, "dtype": options.dtype, "threads": torch.get_num_threads()}
    setting["device"] = torch.cuda.get_device_name() if device.type == "cuda" else "cpu"
    print(json.dumps(setting | {"matmul_gflops": {name: round(peak / 1e9) for name, peak in peaks.items()}}))
    for timing in timings.values():
        ours = timings["transformers, /ask/grid"]
        print(json.dumps(summary(timing, timings[BASELINE], ours, max(peaks.values()))))


if __name__ == "__main__":
    main()
