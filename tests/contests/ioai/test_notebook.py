import os
import re
import shutil
import sysconfig
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.oracle.engines.cells import ITEMS
from tests.support.paths import CHECKOUT

NOTEBOOK = CHECKOUT / "examples" / "ioai.ipynb"
# The organisers' two modules, as far as the notebook uses them.
INTERACTOR = """
from contest import ContestInteractor, PlainModel

MODEL = PlainModel({model!r}, "float32")

def Interactor(gold_animal, animals_pool, questions_pool):
    MODEL.load()
    return ContestInteractor(gold_animal, animals_pool, questions_pool, MODEL)
"""
EVALUATE = """
from pathlib import Path
from statistics import mean
from interactor import Interactor

def load_pools():
    return [Path("ioai", name + "_pool.txt").read_text().splitlines() for name in ("animals", "questions")]

def evaluate(solution, csv_path, verbose=True):
    games = [Interactor(animal, *load_pools()) for animal in Path(csv_path).read_text().splitlines()[1:]]
    for game in games:
        solution.solve(game)
    figures = zip(*((game.score(), game.solved, game.queries_used) for game in games))
    return dict(zip(("mean_score", "solved_rate", "mean_queries"), map(mean, figures)), n=len(games))
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """What the notebook shows and prints, with some of its text replaced."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

    def execute(replacements=()):
        notebook = nbformat.read(NOTEBOOK, as_version=4)
        for cell in notebook.cells:
            for old, new in replacements:
                cell.source = cell.source.replace(old, new)
        NotebookClient(notebook, timeout=500, resources={"metadata": {"path": tmp_path}}).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        shown = [output["data"] for output in outputs if "data" in output]
        return shown, "".join(output.get("text", "") for output in outputs)

    return execute


def row(name, text):
    return [float(number) for number in re.search(rf"{name}  +([\d. ]+)", text)[1].split()]


def test_the_notebook_runs_and_shows_what_its_text_claims(run):
    shown, printed = run()
    texts = "\n".join(data["text/plain"] for data in shown)
    planned, exported = (row("FINAL", text)[1] for text in (texts, printed))
    assert planned > 0.81 and exported > planned - 0.02
    assert any("games)" in data.get("image/svg+xml", "") for data in shown) and "class MySolution" in texts
    careful, plain = row(r"Wilkins, noise=0\.05", printed), row("greedy split", printed)
    assert careful[0] > plain[0] - 0.03 and careful[-1] > plain[-1] + 0.1, printed
    assert row("fixed questions", printed)[0] > 0.25, printed  # made-up answers give far less


def test_for_the_contest_it_builds_once_and_ends_in_the_organisers_evaluator(run, tiny_model, tmp_path):
    animals = [f"{size} {item.lower()}" for size in ("big", "small") for item in ITEMS]
    files = {
        "animals_pool.txt": "\n".join(animals),
        "questions_pool.txt": "is it a mammal?\ncan it fly?\ndoes it live in water?",
        "dev.csv": "\n".join(["animal", *animals[:3]]),
        "test1.csv": "\n".join(["animal", *animals[3:]]),
        "interactor.py": INTERACTOR.format(model=tiny_model),
        "evaluate.py": EVALUATE,
    }
    (tmp_path / "ioai").mkdir()
    shutil.copy(Path(__file__).with_name("contest.py"), tmp_path / "ioai")
    for name, text in files.items():
        (tmp_path / "ioai" / name).write_text(text)
    _, printed = run([("CONTEST = False", "CONTEST = True"), ("Qwen/Qwen2.5-3B-Instruct", tiny_model)])
    assert "Nothing needed fetching" in printed and printed.count(" of 24 cells") == 1
    games, _, solved, _ = row("FINAL", printed)
    assert (games, solved) == (5, 1) and row("FINAL", printed) == row("test1", printed)
