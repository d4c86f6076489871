"""Time and memory to load a large CSV, beside a bare pass of Python's csv reader, and how they grow."""

import argparse
import csv
import resource
import tempfile
import time
import tracemalloc
from collections import deque
from pathlib import Path

import numpy as np

from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.table import MAX_CELLS, Table


def write_sheet(path: Path, items: int, questions: int) -> None:
    random = np.random.default_rng(0)
    line = np.full(2 * questions, ord(","), np.uint8)
    with path.open("wb") as file:
        file.write(",".join(["item", *(f"question {number}?" for number in range(questions))]).encode())
        for number in range(items):
            line[1::2] = ord("0") + (random.random(questions) < 0.2)
            file.write(f"\nitem {number}".encode() + line.tobytes())


def write_mixed_sheet(path: Path, items: int) -> None:
    """Answers, chances, states, ranges and a sentence for each item."""
    random = np.random.default_rng(0)
    kinds = [
        lambda: random.choice(["yes", "no", ""], items),
        lambda: random.choice([f"state {letter}" for letter in "abcdefgh"], items),
        lambda: [f"{low}-{low + 9} cm" for low in random.integers(1, 5000, items)],
    ]
    columns = {
        f"{name} {'x' * at}": kind() for at in range(5) for name, kind in zip("abc", kinds, strict=True)
    }
    columns["is it so?"] = random.random(items)
    columns["remedy"] = [f"Turn part {number} off and then on again." for number in range(items)]
    with path.open("w", newline="") as file:
        rows = zip((f"item {number}" for number in range(items)), *columns.values(), strict=True)
        csv.writer(file).writerows([["name", *columns], *rows])


def scaling(folder: Path) -> None:
    """Ten times the rows, as a ratio of time and of memory."""
    for ending in ("csv", "xlsx"):
        costs = []
        for items in (100, 1000, 10_000):  # the first only warms the imports
            write_mixed_sheet(path := folder / "mixed.csv", items)
            if ending == "xlsx":
                Table.load(path).save(path := folder / "mixed.xlsx")
            started = time.process_time()
            Table.load(path)
            seconds = time.process_time() - started
            tracemalloc.start()
            Table.load(path)
            costs.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        seconds, memory = np.divide(costs[2], costs[1])
        print(
            f"10,000 rows against 1,000, as .{ending}: {seconds:.1f} times the time, {memory:.1f} the memory"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=15_000)
    parser.add_argument("--questions", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_sheet(path, options.items, options.questions)
        started = time.process_time()
        with path.open(newline="") as file:
            deque(csv.reader(file), maxlen=0)
        bare = time.process_time() - started
        table = Table.load(path)
        loading = time.process_time() - started - bare
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{table!r}: {loading:.1f} CPU s, {loading / bare:.1f} times csv.reader, {peak:.2f} GB at most")

        write_sheet(path, MAX_CELLS // options.questions + 100, options.questions)
        started = time.process_time()
        try:
            Table.load(path)
        except TooLarge:
            print(f"Just over the limit: refused in {time.process_time() - started:.1f} CPU s")
        scaling(Path(folder))


if __name__ == "__main__":
    main()
