"""Score against cells asked: a Solver plays from a budgeted table, and the full table gives the answers.

Scores are exact expectations over all hidden items and all flips, but for paths rarer than NEGLIGIBLE, which
count as lost. With --shuffles they are means over orders of the rows and columns.
"""

import argparse
import csv
import sys
import time
from pathlib import Path

import numpy as np

from wilkins.contests.ioai.filling import TimedFill
from wilkins_oracle.engines.recorded import RecordedEngine
from wilkins_shared.tables.table import Table
from wilkins_solver.planning.scoring import expectation
from wilkins_solver.solver import Solver

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT))

from tests.shared.tables.synthetic import build_from, named_table, synthetic_table  # noqa: E402

NEGLIGIBLE = 1e-7
CALL_CELLS = 3  # a call to the simulated oracle takes as long as this many cells, on top of its own


class ClockedOracle(RecordedEngine):
    """Its clock counts cells, so a time limit gives the same table on any machine."""

    now = 0

    def answer(self, cells):
        self.now += CALL_CELLS + len(cells)
        return super().answer(cells)


def timed_build(truth: Table, seconds: int) -> Table:
    oracle = ClockedOracle(truth)
    return TimedFill(oracle, truth.items, truth.questions, lambda _: None, lambda: oracle.now).table(seconds)


def score(table: Table, truth: Table, noise: float, lookahead: bool) -> float:
    solver = Solver(table, noise, lookahead=lookahead)
    world = Solver(truth, noise, lookahead=False).problem
    return expectation(solver.problem, solver.policy, world, negligible=NEGLIGIBLE).score


def measure(truth: Table, budget: int, options: argparse.Namespace) -> dict[str, float]:
    cells = budget * len(truth.items)
    timed = timed_build(truth, cells) if options.timed else None
    cells = cells if timed is None else timed.known_cells
    started = time.process_time()
    table, rounds = build_from(truth, cells) if cells < truth.answers.size else (truth, [])
    figures = {"cells an item": table.known_cells / len(truth.items), "rounds": len(rounds)}
    figures |= {"CPU s": time.process_time() - started, "greedy": score(table, truth, 0, False)}
    if timed is not None:
        figures["timed, greedy"] = score(timed, truth, 0, False)
    if options.lookahead:
        figures["look-ahead"] = score(table, truth, 0, True)
    if options.flips:
        figures["with flips"] = score(table, truth, options.flips, options.lookahead)
    return figures


def shuffled(table: Table, seed: int) -> Table:
    random = np.random.default_rng(seed)
    cells = np.ix_(*(random.permutation(size) for size in table.shape))
    return named_table(table.answers[cells], margins=None if table.margins is None else table.margins[cells])


def from_margins(path: Path, shift: float) -> Table:
    with path.open(encoding="utf-8") as file:
        return named_table(margins=np.array([row[1:] for row in csv.reader(file)][1:], np.float32) + shift)


def print_curve(truth: Table, options: argparse.Namespace) -> None:
    print(f"{len(truth.items):,} × {len(truth.questions)}, {truth.answers.mean():.0%} yes")
    orders = [shuffled(truth, seed) for seed in range(*options.shuffles)] if options.shuffles else [truth]
    for budget in options.budgets:
        runs = [measure(order, budget, options) for order in orders]
        if budget == options.budgets[0]:
            print(*(f"{name:>14}" for name in runs[0]))
        print(*(f"{np.mean([run[name] for run in runs]):14.4f}" for name in runs[0]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--tables", nargs="+", choices=["smollm2", "intel218", "synthetic", "animals"])
    parser.add_argument(
        "--budgets", nargs="+", type=int, default=[12, 16, 22, 33, 1000], help="cells an item"
    )
    parser.add_argument("--shuffles", nargs=2, type=int, metavar=("FROM", "TO"), help="a range of seeds")
    parser.add_argument("--shift", type=float, default=0, help="added to SmolLM2's margins")
    parser.add_argument(
        "--flips", type=float, default=0, help="also score with this share of answers flipped"
    )
    parser.add_argument("--timed", action="store_true", help="also build as many cells against a clock")
    parser.add_argument("--lookahead", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    tables = {
        "smollm2": lambda: from_margins(options.data / "smollm2" / "wide_margins.csv", options.shift),
        "intel218": lambda: Table.load(options.data / "intel218.csv"),
        "synthetic": lambda: synthetic_table(1472, 559, seed=7),
        "animals": lambda: Table.load(ROOT / "wilkins" / "data" / "animals.csv"),
    }
    for name in options.tables or tables:
        print(f"\n{name}: ", end="")
        print_curve(tables[name](), options)


if __name__ == "__main__":
    main()
