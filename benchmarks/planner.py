"""The planner's scores beside their ceilings, and its time and memory as the table grows.

Scores are exact: each cell flips independently and then stays fixed, and the sum runs over the whole tree.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from wilkins_shared.tables.table import Table
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.planning.problem import Step
from wilkins_solver.planning.scoring import expected_score
from wilkins_solver.solver import Solver

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT))

from tests.shared.tables.synthetic import synthetic_table  # noqa: E402

SIZES = [(1472, 559, 0.0), (14720, 559, 0.0), (1472, 559, 0.02), (14720, 559, 0.02)]
GAMES = 10


def cases(table: Table) -> Iterator[tuple[str, Solver]]:
    for noise in (0, 0.02, 0.05, 0.1):
        yield f"{noise:.0%} flipped", Solver(table, noise)
    rare = [text for text, yes in zip(table.questions, table.answers.mean(axis=0), strict=True) if yes < 0.2]
    yield f"{len(rare)} uneven questions", Solver(table.select(questions=rare), 0)
    margins = (2 * table.answers - 1) * np.random.default_rng(0).uniform(0, 6, table.shape)
    yield "margin noise 0.15", Solver(Table.from_margins(table.items, table.questions, margins), 0, 0.15)


def timed_plan(solver: Solver) -> str:
    """numba's compile time is left out."""
    Solver(Table.from_margins(["a", "b"], ["q"], [[1], [-1]])).next_move()
    cpu, wall = time.process_time(), time.perf_counter()
    nodes = len(solver.policy or ())
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return f"{nodes:6,} nodes in {cpu:5.1f} s CPU, {wall:5.1f} s wall"


def print_scores(data: Path) -> None:
    print(f"{'intel218':22} greedy  planned  ceiling")
    for name, solver in cases(Table.load(data / "intel218.csv")):
        cost, problem = timed_plan(solver), solver.problem
        scores = expected_score(problem, None), expected_score(problem, solver.policy), score_ceiling(problem)
        print(f"{name:22}", *(f"{score:.4f} " for score in scores), cost, flush=True)


def textbook_question(yes: np.ndarray, steps: list[Step]) -> int:
    """The peer: the most even split, by one product with a contiguous float32 matrix of chances of yes."""
    belief = np.ones(len(yes), np.float32)
    for (kind, index), outcome in steps:
        if kind == "ask":
            belief *= (yes[:, index] if outcome else 1 - yes[:, index]) + np.float32(1e-9)
        else:
            belief[index] = 0
        belief /= belief.sum()
    belief[belief < 1e-20] = 0  # subnormal numbers are slow
    return int(np.argmin(np.abs(belief @ yes / belief.sum() - 0.5)))


def positions(solver: Solver) -> Iterator[list[Step]]:
    """Those of a few games against the table's own answers."""
    for item in np.linspace(0, len(solver.table.items) - 1, GAMES).astype(int):
        steps: list[Step] = []
        while move := solver.next_move(steps):
            yield list(steps)
            outcome = solver.table.answers[item, move.index] if move.kind == "ask" else move.index == item
            steps.append(Step(move, int(outcome)))


def move_time(choose: Callable[[list[Step]], object], games: list[list[Step]]) -> float:
    """The mean, in milliseconds of CPU, of the best of three rounds."""
    rounds = []
    for _ in range(3):
        start = time.process_time()
        for steps in games:
            choose(steps)
        rounds.append(1000 * (time.process_time() - start) / len(games))
    return min(rounds)


def measure_size(items: int, questions: int, noise: float, lookahead: bool) -> None:
    rows = [synthetic_table(min(items, 1500), questions, seed=seed) for seed in range(-(-items // 1500))]
    answers = np.concatenate([each.answers for each in rows])[:items]
    table = Table([f"item {row}" for row in range(items)], rows[0].questions, answers)
    solver = Solver(table, noise, lookahead=lookahead)
    print(f"{items:,} × {questions:,}, {answers.mean():.0%} yes, noise {noise}")
    if lookahead:
        print(f"  plan: {timed_plan(solver)}")
    greedy = solver.with_policy(None)
    games = list(positions(greedy))
    if lookahead:
        print(f"  planned move: {move_time(solver.next_move, list(positions(solver))):.3f} ms")
    print(
        f"  peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"
    )
    textbook = partial(textbook_question, np.ascontiguousarray(solver.problem.dense[:, :, 1]))
    for name, places in (("opening", [[]] * GAMES), ("mean", games)):
        ours, peer = move_time(greedy.next_move, places), move_time(textbook, places)
        print(f"  {name} greedy move: {ours:.2f} ms, {ours / peer:.1f} × the peer's {peer:.2f} ms")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="scores, speed, large, or moves (speed with no plans)")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    options = parser.parse_args()
    parts = options.parts or ["scores", "speed", "large"]
    if "scores" in parts:
        print_scores(options.data)
    sizes = [(*size, True) for size in SIZES if "speed" in parts]
    sizes += [(*size, False) for size in SIZES if "moves" in parts]
    sizes += [(15000, 5000, 0.02, False)] * ("large" in parts)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # a fresh process has its own peak memory
        for size in sizes:
            pool.submit(measure_size, *size).result()


if __name__ == "__main__":
    main()
