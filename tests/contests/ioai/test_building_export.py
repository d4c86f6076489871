import ast
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from tests.contests.ioai.clean_room import play_in_clean_room
from tests.solver.evaluation.tables import random_table
from tests.support.services import wait_until, wilkins
from wilkins import Solver, evaluate
from wilkins.contests.ioai.export import building_source
from wilkins.contests.ioai.filling import TimedFill
from wilkins_oracle.engines.base import PROBE_CELLS
from wilkins_oracle.engines.recorded import RecordedEngine
from wilkins_shared.cells import Verdict
from wilkins_solver.planning.policy import Policy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRUTH = random_table(200, 100, yes=0.4)
SMALL = random_table(10, 12)
TIME_LIMIT = 600


class SlowModel:
    """Answers from a table, on a clock of its own that only cells advance."""

    def __init__(self, seconds_for_cell):
        self.now, self.asked, self._seconds_for_cell = 0.0, [], seconds_for_cell

    def answer(self, cells):
        for cell in cells:
            self.now += self._seconds_for_cell(len(self.asked))
            self.asked.append(cell)
        return RecordedEngine(TRUTH).answer(cells)

    def fill(self, seconds):
        return TimedFill(self, TRUTH.items, TRUTH.questions, lambda known: None, lambda: self.now).table(
            seconds
        )


@pytest.mark.parametrize(
    "seconds_for_cell",
    [lambda asked: 0.02, lambda asked: 0.5 if asked < 8 else 0.02, lambda asked: 0.015 + asked / 500_000],
    ids=["steady", "slow to warm up", "slowing down"],
)
def test_a_quarter_of_the_cells_in_the_time_give_nearly_the_full_tables_score(seconds_for_cell):
    model = SlowModel(seconds_for_cell)
    table = model.fill(100)
    assert 99 < model.now < 101
    assert len(set(model.asked)) == len(model.asked) == table.known_cells < TRUTH.answers.size / 3
    assert np.all((table.answers == TRUTH.answers) | (table.answers == -1))
    partial, full = (evaluate(Solver(each, 0, lookahead=False), TRUTH).mean_score for each in (table, TRUTH))
    assert partial > full - 0.02


def test_with_time_to_spare_the_table_is_whole_and_the_rest_is_not_waited_out():
    model = SlowModel(lambda asked: 0.001)
    assert np.array_equal(model.fill(100).answers, TRUTH.answers)
    assert model.now == pytest.approx(20)


class PlainModel(RecordedEngine):
    """Answers from a table, and like any model also answers the questions that test it as it loads."""

    def answer(self, cells):
        return [Verdict(True, 5.0), Verdict(False, -5.0)] if cells == PROBE_CELLS else super().answer(cells)


@pytest.fixture
def construct(monkeypatch):
    """The constructor, with a table for a model and a planner that overruns and waits to be let go."""
    from wilkins.contests.ioai.building import BuildingSolution

    def slow_plan(problem):
        skipped.append(TIME_LIMIT)
        let_go.wait(60)
        return Policy(np.array([True]), np.array([3]), np.array([[-1, -1]]))

    def build(loading=0, items=SMALL.items):
        def load(options, borrowed):
            skipped.append(loading)
            return PlainModel(SMALL)

        monkeypatch.setattr("wilkins.contests.ioai.building.TransformersEngine", load)
        return BuildingSolution("model", set(items), SMALL.questions, TIME_LIMIT), let_go

    let_go, skipped = threading.Event(), []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped))
    monkeypatch.setattr("wilkins.contests.ioai.building.time", clock)
    monkeypatch.setattr("wilkins_solver.planning.tree.compiler.compile_policy", slow_plan)
    monkeypatch.setattr(BuildingSolution, "_builds", {})
    yield build
    let_go.set()


def test_a_late_plan_does_not_hold_up_the_constructor_and_is_used_once_ready(construct, capsys):
    solution, let_go = construct()
    assert "greedy until the plan is ready" in capsys.readouterr().err
    assert evaluate(solution, SMALL).solved_rate == 1
    let_go.set()
    wait_until(lambda: solution.solver.policy is not None)
    assert evaluate(solution, SMALL).rows[0]["history"][0] == ("guess", "item 3", "wrong")


def test_the_same_pools_share_the_first_build_and_its_late_plan(construct):
    first, let_go = construct()
    second, _ = construct(items=[f" {item.upper()}" for item in SMALL.items])
    assert second.table is first.table
    assert construct(items=SMALL.items[1:])[0].table.items == SMALL.items[1:]
    let_go.set()
    wait_until(lambda: second.solver.policy is not None)


def test_a_slow_download_is_reported_and_still_leaves_a_table(construct):
    with pytest.warns(UserWarning, match="used up the time limit, so it is asked for 120 s more"):
        solution, _ = construct(loading=TIME_LIMIT)
    assert np.array_equal(solution.table.answers, SMALL.answers)


def test_the_models_name_stays_text():
    name = "'''\"\"\"\nraise SystemExit  # {x} é"
    assignments = [node for node in ast.parse(building_source(name, 60)).body if isinstance(node, ast.Assign)]
    assert [node.value.value for node in assignments if ast.unparse(node.targets[0]) == "MODEL"] == [name]


@pytest.mark.model
def test_the_file_builds_its_own_table_and_plays_plain_generate_without_wilkins(tmp_path):
    done = wilkins("export", "ioai", "--model", MODEL, "--time-limit", 400, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    animals = ["lion", "goldfish", "eagle", "ant", "octopus"]
    questions = ["is it a mammal?", "can it fly?", "does it live in water?", "is it an insect?"]
    job = {"animals": animals, "questions": questions, "hidden": animals, "model": MODEL}
    played = play_in_clean_room((tmp_path / "my_solution.py").read_text(encoding="utf-8"), job, "*")
    assert "20 of 20 cells, planned" in played["stderr"]
    assert [game["history"][-1] for game in played["model_games"]] == [
        ["guess", name, "correct"] for name in animals
    ]
