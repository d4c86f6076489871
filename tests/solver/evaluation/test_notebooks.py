"""`wilkins evaluate` on notebooks as a class hands them in."""

import json

import pytest

from tests.oracle.engines.cells import ITEMS, QUESTIONS, WORDS
from tests.solver.evaluation.notebooks import write_entry
from tests.solver.evaluation.tables import binary_table
from tests.support.services import wilkins, write_pools
from wilkins_oracle.engines.models.random_weights import write_random_model
from wilkins_solver.evaluation.set_up import SetUpCost

TABLE_AT_THE_TOP = """
    %%time
    rows = {}
    for animal in animals_pool:
        judge = Interactor(animal, animals_pool, questions_pool, budget=10**9)
        rows[tuple(map(judge.ask, questions_pool))] = animal
"""
LOOK_UP = """
    class MySolution:
        def __init__(self, animals_pool, questions_pool):
            assert Path("animals_pool.txt").read_text().split("\\n")[:-1] == animals_pool
            assert not os.path.exists("cache") and open("beside.txt").read() == "mine"
            open("cache", "w")
        def solve(self, interactor):
            interactor.guess(rows[tuple(map(interactor.ask, questions_pool))])
"""
BORROWS = """
    import torch, transformers
    from interactor import JUDGE_PROMPT
    Interactor._tokenizer.padding_side = "left"

    def predict(animal, question):
        model, tokenizer = Interactor._model, Interactor._tokenizer
        message = {"role": "user", "content": JUDGE_PROMPT.format(animal=animal, question=question)}
        prompt = tokenizer.apply_chat_template(
            [message], add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        tokens = model.generate(**prompt, max_new_tokens=1, do_sample=False)
        return tokenizer.decode(tokens[0, -1]).lower()

    class MySolution:
        def __init__(self, animals_pool, questions_pool):
            transformers.PreTrainedModel.from_pretrained = None
            self.rows = {a: [predict(a, q) for q in questions_pool] for a in animals_pool}
            assert Interactor._tokenizer.padding_side == "left"
            with torch.no_grad():
                for weights in Interactor._model.parameters():
                    weights.zero_()  # which must not reach the judge, or the next entry
        def solve(self, interactor):
            assert interactor._model is Interactor._model
            answers = list(map(interactor.ask, questions_pool))
            assert answers in self.rows.values()
            for animal in (animal for animal, row in self.rows.items() if row == answers):
                if interactor.guess(animal) == "correct":
                    return
"""


def test_a_class_is_ranked_by_one_command(tmp_path):
    binary_table(2).save(tmp_path / "table.npz")
    folder = tmp_path / "class"
    for name in ("ada", "alan", ".ipynb_checkpoints/ada"):
        write_entry(folder / f"{name}.ipynb", TABLE_AT_THE_TOP, LOOK_UP)
    (folder / "beside.txt").write_text("mine")
    write_entry(folder / "late/untouched.ipynb")
    write_entry(
        folder / "fails.ipynb", "def pick():\n    return 1 / 0", "MySolution.solve = lambda *_: pick()"
    )
    write_entry(folder / "unready.ipynb", "\nsize = Interactor._model.config", "MySolution.size = size")
    (folder / "cut.ipynb").write_text('{"cells": [')

    done = wilkins("evaluate", "--table", "table.npz", "--solution", "class", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    ranking = json.loads(done.stdout)
    ada, _, _, fails = ranking["solutions"]
    assert [
        (each["solution"], each["rank"], round(each["mean_score"], 3)) for each in ranking["solutions"]
    ] == [
        ("class/ada.ipynb", 1, 0.94),
        ("class/alan.ipynb", 1, 0.94),
        ("class/late/untouched.ipynb", 3, 0.245),
        ("class/fails.ipynb", 4, 0),
    ]
    assert ada["left_out"] == {"cells": [4, 7], "parts_of": [2, 3]}
    assert (ada["setup_cost"]["model_calls"], ada["setup_cost"]["fits_contest"]) == (8, True)
    assert fails["rows"][0]["error_at"] == "class/fails.ipynb, cell 5:2"
    assert "cannot be read as a notebook" in ranking["failures"]["class/cut.ipynb"]
    assert "in cell 5, line 1: AttributeError" in (why := ranking["failures"]["class/unready.ipynb"])
    assert "unless the command is given --model" in why


def test_entries_borrow_the_judges_model_and_cannot_change_it(tmp_path):
    model = write_random_model(tmp_path / "model", WORDS, favoured=["Yes", "No"])
    (tmp_path / "pools").mkdir()
    (tmp_path / "pools/items.txt").write_text("\n".join(ITEMS))
    (tmp_path / "pools/questions.txt").write_text("\n".join(QUESTIONS[:3]))
    entries = [write_entry(tmp_path / f"{name}.ipynb", BORROWS).name for name in "ab"]
    options = "--pools", "pools", "--model", model, "--json"
    done = wilkins("evaluate", *options, "--solution", *entries, cwd=tmp_path, with_model=True)
    assert done.returncode == 0, done.stderr
    ranking = json.loads(done.stdout)
    assert ranking["failures"] == {}
    for entry in ranking["solutions"]:
        assert (entry["errors"], entry["solved_rate"]) == (0, 1), entry["rows"]
        assert {reply for row in entry["rows"] for _, _, reply in row["history"]} >= {"yes", "no"}
        cost = entry["setup_cost"]
        assert (cost["model_calls"], cost["cells"], cost["has_own_model"]) == (12, 0, False)
        assert 30 < cost["tokens"] / 12 < 200


def test_the_estimate_says_whether_a_set_up_fits():
    twelve_questions, whole_table = SetUpCost(1472 * 12), SetUpCost(1472 * 559)
    assert (twelve_questions.fits_contest, whole_table.fits_contest) == (True, False)
    assert "an estimated 16.0 minutes on a T4, within" in twelve_questions.notes("It")[0]
    assert SetUpCost(0, has_own_model=True).fits_contest is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "are the bundled animals. Choose others with --pools DIR and --model NAME"),
        ("--model never-loaded --pools pools", "have 2 items, and are those in pools. Choose others"),
        ("--pools pools", "go beyond the bundled table"),
    ],
)
def test_a_split_outside_the_pools_is_told_which_they_are(tmp_path, options, message):
    write_pools(tmp_path / "pools", 2, 2)
    (tmp_path / "dev.csv").write_text("animal\njabberwock\n")
    done = wilkins("evaluate", "dev.csv", *options.split(), cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
