"""What the host costs, with the model taken out of the transformers engine.

python benchmarks/host.py cost       processor time a cell through /ask/grid, against tokenising its prompt
python benchmarks/host.py full       how busy a simulated device stays while the solver builds the whole table
python benchmarks/host.py budgeted   and through a budgeted build

The oracle is the real one, with a real tokenizer. Only the decoder's arithmetic is replaced by a wait.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx
import numpy as np
import psutil

import wilkins.launch
from wilkins.launch import RunningService, launch
from wilkins_oracle.engines.base import ModelOptions
from wilkins_shared.tables.pools import Pools

DEVICE_CELLS_PER_SECOND = 7000
GPU_BATCH, GPU_FREE_BYTES = 4096, 70 << 30
ROWS_PER_REQUEST = 7  # as a build asks


def serve_with_simulated_device() -> None:
    """Run `wilkins oracle serve` with a GPU's sizes. Each wait is logged as the device's work."""
    from wilkins.cli import main
    from wilkins_oracle.engines import transformers
    from wilkins_oracle.engines.tree import generator

    seconds_per_cell, chance = float(os.environ["DEVICE_SECONDS"]), np.random.default_rng(0)

    def final_states(_: Any, passes: Any) -> None:
        for _ in passes:  # the host plans them all before the device starts, which a GPU would not wait for
            pass

    def choose(self: Any, _: None, prompts: np.ndarray) -> list[np.ndarray]:
        time.sleep(seconds := len(prompts) * seconds_per_cell)
        print(json.dumps({"device_seconds": seconds, "at": time.time()}), file=sys.stderr, flush=True)
        scores = chance.normal(size=(len(prompts), len(self._chat.labels)))
        return [np.array(self._chat.labels)[scores.argmax(axis=1), None], scores, np.ones(len(prompts), bool)]

    transformers.cells_per_call = lambda config, device: GPU_BATCH
    generator.CPU_PASS_NODES, generator.free_bytes = generator.GPU_PASS_NODES, lambda device: GPU_FREE_BYTES
    generator.TreeDecoder.reserve = lambda self, slots: None
    generator.TreeDecoder.final_states, generator.TreeGenerator.choose = final_states, choose
    main()


def cost(oracle: RunningService, pools: Pools, model: str) -> dict[str, float]:
    """The two are timed by turns, on rows that are new to the oracle."""
    from wilkins_oracle.engines.models.chat import Chat
    from wilkins_oracle.prompt import user_message

    chat, process, questions = Chat(ModelOptions(model)), psutil.Process(oracle.pid), pools.questions.names
    items = random.Random(0).sample(pools.items.names, 30 * ROWS_PER_REQUEST)
    ours = tokenising = 0.0
    for at in range(0, len(items), ROWS_PER_REQUEST):
        rows = items[at : at + ROWS_PER_REQUEST]
        ours -= sum(process.cpu_times()[:2])
        grid = {"items": rows, "questions": questions}
        httpx.post(f"{oracle.url}/ask/grid", json=grid, timeout=None).raise_for_status()
        ours += sum(process.cpu_times()[:2])
        messages = [
            [{"role": "user", "content": user_message(chat.template, (rows[0], q))}] for q in questions
        ]
        texts = chat.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        tokenising -= time.process_time()
        chat.tokenize(texts)
        tokenising += time.process_time()
    cells = len(items) * len(questions)
    ours, tokenising = ours / cells, tokenising * ROWS_PER_REQUEST / cells
    return {
        "cells": cells,
        "oracle_microseconds": round(ours * 1e6, 1),
        "tokenising_microseconds": round(tokenising * 1e6, 1),
        "ratio": round(ours / tokenising, 2),
    }


def build(oracle: RunningService, folder: Path, *flags: str) -> dict[str, float]:
    """From the device's first work for the solver to its last."""
    before = len(oracle.log)
    with launch("solver", folder, "--oracle", oracle.url, "--no-lookahead", *flags) as solver:
        solver.wait_until_ready()
    waits = [json.loads(line) for line in oracle.log[before:].splitlines() if "device_seconds" in line]
    busy = sum(wait["device_seconds"] for wait in waits)
    seconds = waits[-1]["at"] - waits[0]["at"] + waits[0]["device_seconds"]
    return {
        "cells": round(busy * DEVICE_CELLS_PER_SECOND),
        "batches": len(waits),
        "seconds": round(seconds, 1),
        "device_busy": round(busy / seconds, 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["cost", "full", "budgeted"])
    parser.add_argument("--pools", type=Path, default=Path("../shared/data/ioai"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="for its tokenizer")
    parser.add_argument("--cells-per-item", default="22")
    given = parser.parse_args()
    device = {"DEVICE_SECONDS": str(0 if given.case == "cost" else 1 / DEVICE_CELLS_PER_SECOND)}
    flags = "--engine", "transformers", "--model", given.model, "--device", "cpu", "--pools", given.pools
    with tempfile.TemporaryDirectory() as folder:
        with patch.object(wilkins.launch, "WILKINS", [sys.executable, __file__]):
            oracle = RunningService("oracle", Path(folder), *flags, env=device)
        try:
            if given.case == "cost":
                facts = cost(oracle, Pools.load(given.pools), given.model)
            else:
                budget = ["--cells-per-item", given.cells_per_item] if given.case == "budgeted" else []
                facts = build(oracle, Path(folder), *budget)
        finally:
            oracle.stop()
    print(json.dumps(facts))


if __name__ == "__main__":
    serve_with_simulated_device() if sys.argv[1:2] == ["oracle"] else main()
