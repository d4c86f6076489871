import ast

import numpy as np
import pytest

from tests.evaluation.tables import random_table
from tests.ioai.clean_room import play_in_clean_room
from tests.support.services import wilkins
from wilkins import Solver, evaluate
from wilkins.export.ioai import building_source
from wilkins.export.ioai_filling import TimedFill
from wilkins_oracle.engines.recorded import RecordedEngine

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRUTH = random_table(200, 100, yes=0.4)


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
    assert [game["history"][-1] for game in played["games"]] == [
        ["guess", name, "correct"] for name in animals
    ]
