"""Tables on disk."""

import csv
from pathlib import Path

import numpy as np

from wilkins_shared.formats.npz import read_npz, write_npz
from wilkins_shared.table import Table


def read_table(path: Path) -> Table:
    if path.suffix.lower() == ".npz":
        return read_npz(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    answers = [[{"1": 1, "yes": 1, "0": 0, "no": 0, "": -1}[cell] for cell in row[1:]] for row in rows]
    return Table([row[0] for row in rows], header[1:], np.array(answers, dtype=np.int8))


def write_table(table: Table, path: Path) -> None:
    write_npz(table, path)
