"""Starts both services, lets the solver build its table over HTTP, and plays through /solve/batch.

python benchmarks/end_to_end.py stub       a 1,472 × 559 build: time and memory
python benchmarks/end_to_end.py recorded   every item of intel218.csv
python benchmarks/end_to_end.py model      SmolLM2-1.7B-Instruct on the smollm2 pools
"""

import argparse
import json
import re
import tempfile
import time
from pathlib import Path

import numpy as np

from wilkins import Table
from wilkins.demo import download_table, play_batch
from wilkins.launch import RunningService, launch
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.solver import Solver


def peak_megabytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


def agreement(table: Table, reference: Path) -> dict[str, float]:
    expected = np.loadtxt(
        reference / "margins.csv", delimiter=",", skiprows=1, usecols=range(1, table.shape[1] + 1)
    )
    differs = table.answers != Table.load(reference / "answers.csv").answers
    assert table.margins is not None
    return {
        "answers_that_differ": int(differs.sum()),
        "of_them_with_margin_over_0.01": int((differs & (abs(expected) >= 0.01)).sum()),
        "largest_margin_difference": float(np.nanmax(abs(table.margins - expected))),
    }


def play_all(solver: RunningService, table: Table) -> dict[str, float]:
    started = time.monotonic()
    batch = play_batch(solver, table.items)
    return {
        "games": batch["n"],
        "mean_score": round(batch["mean_score"], 4),
        "ceiling": round(score_ceiling(Solver(table, noise=0, lookahead=False).problem), 4),
        "play_seconds": round(time.monotonic() - started, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["stub", "recorded", "model"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--out", type=Path, help="keep the table here")
    options = parser.parse_args()
    engine = {
        "stub": ["stub", "--pools", options.data / "ioai"],
        "recorded": ["recorded", "--table", options.data / "intel218.csv"],
        "model": [
            "transformers",
            "--model",
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            "--pools",
            options.data / "smollm2",
        ],
    }[options.case]
    with (
        tempfile.TemporaryDirectory() as folder,
        launch("oracle", Path(folder), "--engine", *engine) as oracle,
    ):
        oracle.wait_until_ready()
        started = time.monotonic()
        # Greedy throughout: a mean over games from two policies could pass the ceiling by luck.
        with launch("solver", Path(folder), "--oracle", oracle.url, "--no-lookahead") as solver:
            solver.wait_until_ready()
            seconds = time.monotonic() - started
            table = download_table(solver, Path(folder, "table.npz"))
            facts = {
                "shape": table.shape,
                "build_seconds": round(seconds, 1),
                "cells_per_second": round(table.known_cells / seconds, 1),
            }
            if options.out:
                table.save(options.out)
            if options.case == "model":
                facts |= agreement(table, options.data / "smollm2")
            if options.case != "stub":
                facts |= play_all(solver, table)
            facts |= {"oracle_mb": peak_megabytes(oracle.pid), "solver_mb": peak_megabytes(solver.pid)}
    print(json.dumps(facts, indent=2))


if __name__ == "__main__":
    main()
