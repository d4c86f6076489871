import json
from pathlib import Path

import pytest

from tests.solver.evaluation.tables import random_table
from tests.support.services import wilkins, write_pools
from wilkins import Solver, evaluate
from wilkins.commands.evaluate import evaluate as command
from wilkins_shared.errors import InvalidInput

TABLE = random_table(40, 20)
SOLUTION = """
from dataclasses import dataclass
from neighbour import FIRST

@dataclass
class Counting:
    animals: "list[str]"
    questions: "list[str]"

    def __post_init__(self):
        print("built")

    def solve(self, interactor):
        print("played")
        interactor.guess(self.animals[FIRST])

def third(interactor):
    interactor.guess("item 2")

class MySolution:
    def __init__(self, animals, questions):
        raise KeyError("no weights")
"""


@pytest.fixture
def run(tmp_path):
    TABLE.save(tmp_path / "table.csv")
    (tmp_path / "dev.csv").write_text("animal\nitem 0\nitem 1\n")
    (tmp_path / "test1.csv").write_text("animal\nItem 2\n")
    (tmp_path / "stray.csv").write_text("animal\ndodo\n")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/random.py").write_text(SOLUTION)
    (tmp_path / "mine/neighbour.py").write_text("FIRST = 0")
    (tmp_path / "work.ipynb").write_text("{}")
    (tmp_path / "broken.py").write_text("def")
    return lambda arguments: wilkins("evaluate", *arguments.split(), cwd=tmp_path)


def facts(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_prints_the_tasks_table(run):
    lines = run("dev.csv test1.csv --table table.csv --solution mine/random.py:third").stdout.splitlines()
    assert [line.split()[:3] for line in lines[:4]] == [
        ["split", "n", "mean_score"],
        ["dev", "2", "0.0000"],
        ["test1", "1", "0.9800"],
        ["FINAL", "1", "0.9800"],
    ]


def test_noise_flips_the_table_and_the_solver_is_told(run):
    printed = facts(run("--table table.csv --noise 0.1 --seed 3 --json"))
    expected = evaluate(Solver(TABLE, 0.1), TABLE, noise=0.1, seed=3)
    for key in ("n", "mean_score", "solved_rate", "mean_queries", "rows"):
        assert printed[key] == json.loads(json.dumps(expected[key]))


def test_with_no_options_it_plays_the_bundled_animals(run):
    printed = facts(run("--solution greedy-split --json"))
    assert printed["n"] > 300 and printed["solved_rate"] == 1 and printed["own_oracle"]


def test_a_class_is_built_once_and_called_once_a_game_and_its_prints_stay_out_of_the_json(run):
    done = run("dev.csv --table table.csv --solution mine/random.py:Counting --json")
    assert facts(done)["mean_score"] == 0.49
    assert (done.stderr.count("built"), done.stderr.count("played")) == (1, 2)


def test_an_oracle_fills_the_table_unless_one_is_given(run, services, tmp_path):
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", 12, 10), "--budget", 9)
    built = facts(run(f"--oracle {oracle.url} --solution greedy-bayes --json"))
    assert (built["n"], built["solved_rate"], built["own_oracle"]) == (12, 1, True)
    assert facts(run(f"--oracle {oracle.url} --solution cheat-floor --json"))["mean_queries"] == 9
    assert "none of these questions" in run(f"--oracle {oracle.url} --table table.csv").stderr


def test_a_table_larger_than_the_oracles_pools_makes_no_move_outside_them(run, services, tmp_path):
    TABLE.select(TABLE.items[:10], TABLE.questions[5:]).save(tmp_path / "part.csv")
    oracle = services.oracle("--table", tmp_path / "part.csv", engine="recorded")
    done = run(f"--oracle {oracle.url} --table table.csv --solution greedy-bayes --json")
    assert (facts(done)["n"], facts(done)["solved_rate"], facts(done)["errors"]) == (10, 1, 0)
    assert "Leaving out 30 of 40 items" in done.stderr


@pytest.mark.model
def test_it_plays_against_a_local_model(run, tmp_path):
    write_pools(tmp_path / "pools", 3, 2)
    printed = facts(
        run("--model HuggingFaceTB/SmolLM2-135M-Instruct --pools pools --solution greedy-split --json")
    )
    assert (printed["n"], printed["solved_rate"], printed["own_oracle"]) == (3, 1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": [Path("missing.csv")]}, "missing.csv"),
        ({"splits": [Path("stray.csv")]}, "In the split 'stray': 'dodo' is not in the item pool"),
        ({"solution": ["best"]}, "No solution is called 'best'"),
        ({"solution": ["gone.py:X"]}, "There is no file gone.py"),
        ({"solution": ["broken.py:X"]}, "SyntaxError"),
        ({"solution": ["mine/random.py:Other"]}, "does not define Other"),
        ({"solution": ["mine/random.py"]}, "failed at line 22: KeyError: 'no weights'"),
        ({"solution": ["mine/neighbour.py:FIRST"]}, "has no solve"),
        ({"solution": ["work.ipynb"]}, "work.ipynb cannot be read as a notebook"),
        ({"time_limit": 0}, "time limit must be"),
        ({"noise": 0.5}, "under 0.5"),
        ({"budget": 0}, "budget"),
        ({"page": Path("table.csv")}, "must end in .html"),
    ],
)
def test_a_mistake_is_named(run, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput, match=message):
        command(table=Path("table.csv"), **options)


def test_a_mistake_exits_2_with_one_line(run):
    done = run("--table table.csv --solution broken.py:X")
    errors = [line for line in done.stderr.splitlines() if not line.startswith("INFO: table.csv: ")]
    assert (done.returncode, done.stdout, len(errors)) == (2, "", 1)
