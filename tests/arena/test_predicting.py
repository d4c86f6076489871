"""Wilkins's table, from a scripted model in this process."""

import random
import re

import numpy as np
import pytest

from wilkins.arena.predicting import PLAIN_FACTS, predicted_table
from wilkins_shared.cells import Verdict
from wilkins_shared.wire import OracleInfo
from wilkins_solver.building.suggesting.journal import Journal

THINGS = [f"thing{number}" for number in range(16)]
PLAIN = {
    (thing, text): is_so for thing, *pair in PLAIN_FACTS for text, is_so in zip(pair, (1, 0), strict=True)
}


def truth(thing, question):
    return PLAIN.get((thing, question), random.Random(f"{thing} {question}").random() < 0.5)


class Model:
    """Its margins are right by 2 either way, and then moved by its leaning."""

    def __init__(self, leaning=0.0, fails_after=10**6):
        self.leaning, self.fails_after, self.cells, self.prompts = leaning, fails_after, 0, 0

    def info(self):
        return OracleInfo(oracle_id="o", store_id="s", engine="chat", model="m", budget=1, move_cost=0)

    def pools(self):
        raise AssertionError("The list is given.")

    def write(self, prompts, max_tokens):
        self.prompts += len(prompts)
        names = [re.findall(r"thing(\d+)", prompt)[:3] for prompt in prompts]
        return [f"Does it have mark {'-'.join(each)}?\nDoes it have sign {each[0]}?" for each in names]

    def answer(self, cells, any_subject=False):
        self.cells += sum(thing in THINGS for thing, _ in cells)
        if self.cells > self.fails_after:
            raise ConnectionError
        margins = [4 * truth(*cell) - 2 + self.leaning for cell in cells]
        return [Verdict(margin > 0, margin) for margin in margins]


def predict(model, path, cells=1000):
    return predicted_table(THINGS, model, Journal(path, "o", THINGS), cells, lambda *_: None)


@pytest.mark.parametrize("leaning", [0, -3, 3])
def test_whole_columns_are_predicted_whichever_way_the_model_leans(leaning, tmp_path):
    table = predict(Model(leaning), tmp_path / "journal")
    assert len(table.questions) >= 24
    assert np.array_equal(
        table.answers, [[truth(thing, text) for text in table.questions] for thing in THINGS]
    )


@pytest.mark.parametrize("cells", [60, 200])
def test_the_budget_holds(cells, tmp_path):
    table = predict(model := Model(), tmp_path / "journal", cells)
    assert cells - len(THINGS) < model.cells <= cells and not table.blanks.any()


def test_a_replay_goes_past_a_round_that_bought_nothing(tmp_path):
    model = Model()
    model.write = lambda prompts, max_tokens: [
        text * (model.prompts != 8) for text in Model.write(model, prompts, 0)
    ]
    assert (
        predict(model, tmp_path / "journal", 400).digest == predict(model, tmp_path / "journal", 400).digest
    )


def test_a_stopped_run_ends_with_the_same_table_and_pays_for_nothing_twice(tmp_path):
    whole = predict(unbroken := Model(), tmp_path / "whole", 300)
    with pytest.raises(ConnectionError):
        predict(Model(fails_after=150), tmp_path / "broken", 300)
    paid = Journal(tmp_path / "broken", "o", THINGS).cells
    assert predict(resumed := Model(), tmp_path / "broken", 300).digest == whole.digest
    assert 0 < paid == unbroken.cells - resumed.cells and resumed.prompts < unbroken.prompts
