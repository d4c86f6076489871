"""Files in the organisers' style, each in its real process."""

import json
import signal
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest
from scipy import stats

from tests.solver.evaluation.tables import binary_table
from tests.support.paths import CHECKOUT
from tests.support.services import wait_until, wilkins
from wilkins.commands.evaluate import evaluate as command
from wilkins.launch import WILKINS, clean_environment
from wilkins_shared.errors import InvalidInput

TABLE = binary_table(2)
ORGANISERS_STYLE = """
import interactor as module
import pytest
from evaluate import evaluate, load_pools
from interactor import Interactor

class MySolution:
    def __init__(self, animals_pool, questions_pool):
        self.questions, self.by_answers = sorted(questions_pool), {}
        for animal in animals_pool:
            judge = Interactor(animal, set(animals_pool), questions_pool, budget=10**9, model_name="any")
            for _ in range(150):
                self.by_answers[tuple(map(judge.ask, self.questions))] = animal
            assert judge.remaining_budget() == 10**9 - 300

    def solve(self, interactor):
        assert interactor.animals_pool == set(self.by_answers.values())
        interactor.guess(self.by_answers[tuple(map(interactor.ask, sorted(interactor.questions_pool)))])

game = Interactor(" Item 1", *load_pools(), budget=2)
for bad in (3, "dodo"):
    pytest.raises(ValueError, game.guess, bad)
assert (game.ask("QUESTION 0?"), game.guess("item 1"), game.score()) == ("yes", "correct", 0.96)
assert game.history == [("ask", "question 0?", "yes"), ("guess", "item 1", "correct")]
pytest.raises(RuntimeError, game.guess, "item 1")
assert "is: emu." in module.JUDGE_PROMPT.format(animal="emu", question="") and module.QUERY_BUDGET == 15

solution = MySolution(*load_pools())
beside, missing = evaluate(solution, "/content/dev.csv"), evaluate(solution.solve, "test9.csv", verbose=False)
assert (beside["n"], beside["mean_score"], len(beside["per_row"]), missing["n"]) == (1, 0.94, 1, 4)
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.save("table.npz")

    def evaluate_file(source, name="mine.py", **options):
        Path(name.partition(":")[0]).write_text(dedent(source).lstrip())
        command(**{"table": Path("table.npz"), "solution": [name], "as_json": True} | options)
        return json.loads(capsys.readouterr().out)

    return evaluate_file


@pytest.mark.parametrize("against", ["table", "oracle"])
def test_a_file_in_the_organisers_style_runs_unchanged_beside_their_own_modules(run, services, against):
    Path("work").mkdir()
    Path("work/dev.csv").write_text("animal\nitem 2\ndodo\n")
    for theirs in ("interactor.py", "evaluate.py", "work/interactor.py", "work/evaluate.py"):
        Path(theirs).write_text("raise SystemExit('loading a model')")
    options = {}
    if against == "oracle":
        options["oracle"] = services.oracle("--table", Path("table.npz").resolve(), engine="recorded").url
    result = run(ORGANISERS_STYLE, "work/mine.py", **options)
    assert (result["n"], result["errors"], result["setup_cells"]) == (4, 0, 8)
    assert result["mean_score"] == pytest.approx(0.94)


def test_each_way_of_failing_costs_one_game_and_only_a_killed_solution_is_built_again(run):
    source = """
        import os, signal, time
        open("builds", "a").write("x")
        def solve(game):
            if game.guess("item 0") == "correct":
                time.sleep(1000)
            if game.guess("item 1") == "correct":
                signal.signal(signal.SIGUSR1, signal.SIG_IGN)
                while True:
                    try: game.guess("item 2")
                    except: pass
            if game.guess("item 2") == "correct":
                os._exit(7)
            import no_such_package.part
    """
    rows = run(source, "mine.py:solve", time_limit=0.5)["rows"]
    assert [(row["queries_used"], row["timed_out"]) for row in rows] == [(1, 1), (2, 1), (3, 0), (3, 0)]
    assert (rows[0]["error_at"], rows[3]["error_at"]) == ("mine.py:5", "mine.py:13")
    assert "died with status 7" in rows[2]["error"]
    assert rows[3]["error"].endswith("Install it with: pip install no_such_package")
    assert Path("builds").read_text() == "xxx"


def test_a_hang_in_the_files_own_evaluate_costs_only_that_game(run):
    source = """
        from evaluate import evaluate
        def solve(game):
            while game.guess("item 0") == "wrong" and game.guess("item 1") == "wrong" and HANG:
                while True: pass
        HANG = True
        assert evaluate(solve, "dev.csv")["solved_rate"] == 2 / 3
        HANG = False
    """
    Path("dev.csv").write_text("animal\nitem 0\nitem 3\nitem 1\n")
    result = run(source, "mine.py:solve", time_limit=0.5)
    assert (result["solved_rate"], result["errors"], result["setup_cells"]) == (0.5, 0, 0)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import time\ntime.sleep(1000)", r"did not finish its set-up.* 0\.5 s \(mine\.py:2\)"),
        ("class MySolution:\n def __init__(*_):\n  while True: pass", r"set-up.*\(mine\.py:3\)"),
        ("\nx = 1\nimport no_such_package", "line 2: ModuleNotFoundError.*pip install no_such_package"),
        ("!pip install numpy", "Only a notebook can run"),
    ],
)
def test_a_failed_set_up_is_named(run, source, message):
    with pytest.raises(InvalidInput, match=message):
        run(source, setup_limit=0.5)


def test_a_solution_that_cannot_be_set_up_does_not_stop_the_others(run):
    ranking = run("1 / 0", solution=["random", "mine.py", "cheat-top"])
    assert [each["solution"] for each in ranking["solutions"]] == ["cheat-top", "random"]
    assert "ZeroDivisionError" in ranking["failures"]["mine.py"]


def test_the_variable_names_one_solution_even_with_a_space(run, monkeypatch):
    monkeypatch.setenv("WILKINS_SOLUTION", "my work.py:print")
    assert run("print = print", "my work.py", solution=["my", "work.py:print"])["n"] == 4


def test_ctrl_c_keeps_the_games_so_far(tmp_path):
    TABLE.save(tmp_path / "table.npz")
    (tmp_path / "mine.py").write_text(
        "import time\ndef solve(game):\n"
        " if game.guess('item 2') == 'correct': open('hanging', 'w'); time.sleep(1000)"
    )
    arguments = "--table table.npz --json --solution cheat-floor --solution mine.py:solve --solution random"
    with subprocess.Popen(
        [*WILKINS, "evaluate", *arguments.split()],
        cwd=tmp_path,
        env=clean_environment(),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        wait_until((tmp_path / "hanging").exists)
        process.send_signal(signal.SIGINT)
        ranking = json.loads(process.communicate()[0])
    assert (process.returncode, ranking["interrupted"], list(ranking["failures"])) == (130, True, ["random"])
    assert [(each["n"], each["interrupted"]) for each in ranking["solutions"]] == [(4, False), (2, True)]


def test_the_three_examples_are_ranked_by_one_command_though_one_hangs(tmp_path):
    names = ["eliminate.py", "hangs.py", "bayes.py"]
    options = ["--noise", 0.02, "--time-limit", 2, "--json", "--report", tmp_path / "r.html"]
    solutions = [f"--solution={name}" for name in names]
    done = wilkins("evaluate", "dev.csv", *options, *solutions, cwd=CHECKOUT / "examples/solutions")
    assert done.returncode == 0, done.stderr
    bayes, eliminate, hangs = ranked = json.loads(done.stdout)["solutions"]
    assert [each["solution"] for each in ranked] == ["bayes.py", "eliminate.py", "hangs.py"]
    assert {(each["n"], each["setup_cells"]) for each in ranked} == {(29, 344 * 190)}

    lost = [row["item"] for row in eliminate["rows"] if not row["solved"]]
    assert lost and [row["item"] for row in hangs["rows"] if row["timed_out"]] == lost
    assert [row["history"] for row in hangs["rows"]] == [row["history"] for row in eliminate["rows"]]
    assert all(loss["differing"] for loss in eliminate["losses"])

    paired = stats.ttest_rel(*([row["score"] for row in each["rows"]] for each in (bayes, eliminate)))
    assert eliminate["behind"]["interval"] == pytest.approx(paired.confidence_interval())
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<section>") == 3 and "differs from the table" in page and "(hangs.py:" in page
    assert "took" in done.stderr and "ETA" not in done.stderr
