"""Score against cells asked: a Solver plays from a budgeted table, and the full table gives the answers.

Scores are exact expectations over all hidden items and all flips, but for paths rarer than NEGLIGIBLE, which
count as lost.
"""

import argparse
import sys
import time
from pathlib import Path

from wilkins_shared.tables.table import Table
from wilkins_solver.planning.scoring import expectation
from wilkins_solver.solver import Solver

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT))

from tests.shared.tables.synthetic import build_from, synthetic_table  # noqa: E402

FLIPS = 0.02
NEGLIGIBLE = 1e-7


def score(table: Table, truth: Table, noise: float, *, lookahead: bool) -> float:
    solver = Solver(table, noise, lookahead=lookahead)
    world = Solver(truth, noise, lookahead=False).problem
    return expectation(solver.problem, solver.policy, world, negligible=NEGLIGIBLE).score


def print_curve(truth: Table, budgets: list[int], lookahead: bool) -> None:
    items, questions = truth.shape
    print(f"{items:,} × {questions}, {truth.answers.mean():.0%} yes")
    print("cells an item  rounds  CPU s  greedy" + "  look-ahead  at 2% flips" * lookahead)
    for budget in [*budgets, questions]:
        started = time.process_time()
        table, rounds = build_from(truth, budget * items) if budget < questions else (truth, [])
        line = f"{budget:13} {len(rounds):7} {time.process_time() - started:6.1f}"
        line += f" {score(table, truth, 0, lookahead=False):7.4f}"
        if lookahead:
            line += "".join(f" {score(table, truth, noise, lookahead=True):11.4f}" for noise in (0, FLIPS))
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--tables", nargs="+", choices=["intel218", "synthetic", "animals"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[12, 16, 22, 33, 66])
    parser.add_argument("--lookahead", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    tables = {
        "intel218": lambda: Table.load(options.data / "intel218.csv"),
        "synthetic": lambda: synthetic_table(1472, 559, seed=7),
        "animals": lambda: Table.load(ROOT / "wilkins" / "data" / "animals.csv"),
    }
    for name in options.tables or tables:
        print(f"\n{name}: ", end="")
        print_curve(tables[name](), options.budgets, options.lookahead)


if __name__ == "__main__":
    main()
