"""Notebooks with the habits of the contest's entries."""

from textwrap import dedent

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

OPENING = [
    """
    !pip install -q gdown "transformers>=4"
    import os, sys, gdown
    from pathlib import Path
    from google.colab import drive
    drive.mount("/content/drive")
    DATA = Path("/content/animals")
    if not DATA.exists():
        gdown.download_folder(id="folder", output=str(DATA))
        !ls -l {DATA} | wc -l  # it's there now
    sys.path.insert(0, str(DATA))
    os.chdir(DATA)
    %cd /content
    """,
    """
    import random, no_such_package as pd
    from interactor import Interactor
    from evaluate import evaluate, load_pools
    animals_pool, questions_pool = load_pools(DATA / "animals_pool.txt")
    probe = Interactor("a unicorn", animals_pool, questions_pool)
    print(probe.ask("is it real?"))
    if Interactor._model.dtype != "float16":
        Interactor._model = Interactor._model.half()
    """,
    """
    class MySolution:
        def __init__(self, animals_pool, questions_pool):
            self.animals = animals_pool
        def solve(self, interactor):
            interactor.guess(self.animals[0])
    first_try = evaluate(MySolution(animals_pool, questions_pool), "dev.csv")
    """,
]
CLOSING = """
    solution = MySolution(animals_pool, questions_pool)
    rows = [evaluate(solution, name) for name in ("dev.csv", "test1.csv")]
    pd.DataFrame(rows)
"""


def write_notebook(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(dedent(cell).strip("\n")) for cell in cells]), path)
    return path


def write_entry(path, *cells):
    """A title, the opening as cells 2 to 4, these from 5 on, and the closing."""
    notebook = nbformat.read(write_notebook(path, *OPENING, *cells, CLOSING), 4)
    notebook.cells.insert(0, new_markdown_cell("# My entry"))
    nbformat.write(notebook, path)
    return path
