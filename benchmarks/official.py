"""The official game on a real model: both services, a budgeted build, then a split through /solve/batch.

python benchmarks/official.py --state ../official
python benchmarks/official.py --state ../dev --split dev.csv --split-alone --model HuggingFaceTB/SmolLM3-3B

It takes hours on a processor. Stop it at any time: the same command goes on from the `--state` folder.
"""

import argparse
import json
import resource
import shutil
import statistics
import time
from collections import Counter
from pathlib import Path

import httpx
import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

from wilkins import Solver, Table
from wilkins.launch import RunningService, launch
from wilkins_shared.tables.formats import read_split
from wilkins_shared.tables.table import UNKNOWN, YES
from wilkins_solver.planning.bounds import score_ceiling


def metric(oracle: RunningService, name: str) -> float:
    families = text_string_to_metric_families(httpx.get(f"{oracle.url}/metrics", timeout=None).text)
    return next(sample.value for family in families for sample in family.samples if sample.name == name)


def build(oracle: RunningService, solver: RunningService, tally: Path) -> dict[str, float]:
    """Wait for the table, and return what it took over all runs on this folder."""
    spent = json.loads(tally.read_text()) if tally.exists() else {}

    def clocks() -> dict[str, float]:
        cpu = psutil.Process(oracle.pid).cpu_times()
        return {
            "seconds": time.monotonic(),
            "oracle_cpu_seconds": cpu.user + cpu.system,
            "cells_computed": metric(oracle, "wilkins_cells_computed_total"),  # the rest were in the store
        }

    before, start = dict(spent), clocks()

    def note(progress: dict) -> None:
        if progress["stage"] == "building" and progress["done"] < progress["total"]:
            spent.update(
                {name: round(before.get(name, 0) + now - start[name]) for name, now in clocks().items()}
            )
            tally.with_suffix(".new").write_text(json.dumps(spent))
            tally.with_suffix(".new").replace(tally)
            print(f"{progress['done']:,} of {progress['total']:,} cells", end="\r", flush=True)
            time.sleep(2)

    solver.wait_until_ready(note)
    return spent


def wait_for_plan(solver: RunningService) -> None:
    """The solver starts compiling before it is ready, unless it has the plan already."""
    while (
        '"planning"' in solver.log and '"planned"' not in solver.log and "planning_stopped" not in solver.log
    ):
        time.sleep(1)


def post_mortem(table: Table, game: dict) -> dict:
    """The table is exact for this oracle, so a game is lost only for want of cells or good questions."""
    asked = [turn for turn in game["history"] if turn["kind"] == "ask"]
    replies = np.array([turn["reply"] == "yes" for turn in asked])
    cells = table.answers[:, [table.question_pool.index(turn["text"]) for turn in asked]]
    own = cells[table.item_pool.index(game["item"])]
    if (own == UNKNOWN).any():
        cause = "it was asked a question that the table lacks for it"
    else:
        cause = "too many animals have the very same answers"
    return {"cause": cause, "yeses": int(replies.sum()), "alike": int((cells == replies).all(axis=1).sum())}


def report(table: Table, batch: dict) -> dict:
    games = batch["games"]
    replies = Counter(turn["reply"] for game in games for turn in game["history"])
    lost = [post_mortem(table, game) for game in games if not game["solved"]]
    return {
        "model": table.manifest.model,
        "cells_in_table": table.known_cells,
        "share_of_yes_in_table": round(float((table.answers == YES).sum() / table.known_cells), 3),
        "share_of_yes_in_games": round(replies["yes"] / max(replies["yes"] + replies["no"], 1), 3),
        **{name: round(batch[name], 4) for name in ("n", "mean_score", "solved_rate", "mean_queries")},
        "score_ceiling": round(
            score_ceiling(Solver(table, 0, lookahead=False).problem, identical_rows=False), 4
        ),
        "standard_error": round(statistics.stdev(game["score"] for game in games) / len(games) ** 0.5, 4),
        "plans": sorted({game["plan"] for game in games}),
        "lost_because": Counter(each["cause"] for each in lost),
        "median_of_lost": {
            name: statistics.median(each[name] for each in lost) for name in ("yeses", "alike") if lost
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--state", type=Path, required=True, help="both services' data, kept between runs")
    parser.add_argument("--pools", type=Path, default=Path("../shared/data/ioai"))
    parser.add_argument("--split", default="test1.csv", help="a file in the pools' folder")
    parser.add_argument("--split-alone", action="store_true", help="the pool holds only the split's animals")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--cells-per-item", default="16")
    parser.add_argument("--prefix-memory", help="gigabytes; 10 keeps every animal's prefix for SmolLM2-1.7B")
    options = parser.parse_args()
    folders = options.state / "oracle", options.state / f"solver-{options.cells_per_item}"
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    items, pools = read_split(options.pools / options.split), options.pools
    if options.split_alone:
        (pools := options.state / "pools").mkdir(exist_ok=True)
        (pools / "animals_pool.txt").write_text("\n".join(items), encoding="utf-8")
        shutil.copy(options.pools / "questions_pool.txt", pools)
    engine = "--engine", "transformers", "--model", options.model, "--pools", pools
    memory = ["--prefix-memory", options.prefix_memory] if options.prefix_memory else []
    with launch("oracle", folders[0], *engine, *memory) as oracle:
        oracle.wait_until_ready()
        budget = "--cells-per-item", options.cells_per_item
        with launch("solver", folders[1], "--oracle", oracle.url, *budget) as solver:
            facts = {"build": build(oracle, solver, folders[1] / "tally.json")}
            wait_for_plan(solver)
            with httpx.Client(base_url=solver.url, timeout=None, trust_env=False) as http:
                (folders[1] / "table.npz").write_bytes(http.get("/table/file").raise_for_status().content)
                table, started = Table.load(folders[1] / "table.npz"), time.monotonic()
                split = {"id": f"official-{table.digest}", "items": items}
                batch = http.post("/solve/batch", json=split).raise_for_status().json()
                facts["play_seconds_of_this_run"] = round(time.monotonic() - started)
    facts["peak_gigabytes"] = round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9, 2)
    print(json.dumps(facts | report(table, batch), indent=2))


if __name__ == "__main__":
    main()
