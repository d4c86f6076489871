"""The official game on a real model: both services, a budgeted build, then a split through /solve/batch.

python benchmarks/official.py --state ../official

It takes hours on a processor. Stop it at any time: the same command goes on from the `--state` folder.
"""

import argparse
import json
import time
from pathlib import Path

import psutil

from wilkins.launch import RunningService, launch


def build(oracle: RunningService, solver: RunningService, tally: Path) -> dict[str, float]:
    """Wait for the table, and return the time that it took over all runs on this folder."""
    spent = json.loads(tally.read_text()) if tally.exists() else {"seconds": 0.0, "oracle_cpu_seconds": 0.0}

    def clocks() -> dict[str, float]:
        cpu = psutil.Process(oracle.pid).cpu_times()
        return {"seconds": time.monotonic(), "oracle_cpu_seconds": cpu.user + cpu.system}

    before, start = dict(spent), clocks()

    def note(progress: dict) -> None:
        if progress["stage"] == "building" and progress["done"] < progress["total"]:
            spent.update({name: round(before[name] + now - start[name]) for name, now in clocks().items()})
            tally.with_suffix(".new").write_text(json.dumps(spent))
            tally.with_suffix(".new").replace(tally)
            print(f"{progress['done']:,} of {progress['total']:,} cells", end="\r", flush=True)
            time.sleep(2)

    solver.wait_until_ready(note)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--state", type=Path, required=True, help="both services' data, kept between runs")
    parser.add_argument("--pools", type=Path, default=Path("../shared/data/ioai"))
    parser.add_argument("--split", default="test1.csv", help="a file in the pools' folder")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--cells-per-item", default="22")
    parser.add_argument("--prefix-memory", default="10", help="gigabytes; this keeps every animal's prefix")
    options = parser.parse_args()
    folders = options.state / "oracle", options.state / f"solver-{options.cells_per_item}"
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    engine = "--engine", "transformers", "--model", options.model, "--pools", options.pools
    limits = "--engine-timeout", "600", "--prefix-memory", options.prefix_memory
    with launch("oracle", folders[0], *engine, *limits) as oracle:
        oracle.wait_until_ready()
        budget = "--cells-per-item", options.cells_per_item
        with launch("solver", folders[1], "--oracle", oracle.url, *budget) as solver:
            print(build(oracle, solver, folders[1] / "tally.json"))


if __name__ == "__main__":
    main()
