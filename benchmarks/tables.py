"""Time and memory to load a large CSV, beside a bare pass of Python's csv reader over the same file."""

import argparse
import csv
import resource
import tempfile
import time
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


if __name__ == "__main__":
    main()
