from types import SimpleNamespace

import numpy as np
import pytest

from tests.contests.ioai.clean_room import play_in_clean_room
from tests.contests.ioai.recorded import RecordedModel, construct
from tests.oracle.engines.cells import CELLS, ITEMS, QUESTIONS
from tests.shared.tables.synthetic import synthetic_table
from tests.solver.evaluation.tables import named_table
from wilkins import Solver, Table, evaluate
from wilkins.commands.ioai import export_ioai
from wilkins.contests.ioai.short import asking
from wilkins.contests.ioai.short.asking import Asker
from wilkins.contests.ioai.short_export import short_building_source
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.reference import ReferenceEngine

TRUTH = synthetic_table(150, 100, seed=3)
TIDY_CELLS = [(item.lower(), question.strip().lower()) for item, question in CELLS]


@pytest.mark.parametrize(
    "pace",
    [lambda asked: 1, lambda asked: 5 if asked < 32 else 1, lambda asked: 0.7 + asked / 7000],
    ids=["steady", "slow to warm up", "slowing down"],
)
def test_a_third_of_the_cells_in_the_time_give_nearly_the_full_tables_score(pace):
    model = RecordedModel(TRUTH, pace)
    player = model.short_player(5000)
    assert model.now < 5050 and len(set(model.asked)) == len(model.asked)
    full = evaluate(Solver(TRUTH, 0, lookahead=False), TRUTH).mean_score
    assert evaluate(player, TRUTH).mean_score > full - 0.02


@pytest.mark.parametrize("seconds", [1, 100, 400, 1e9])
@pytest.mark.parametrize("margins", [np.full((20, 9), -1.0), np.eye(20, 9) - 0.5, np.zeros((1, 1))])
def test_the_race_ends_on_time_where_few_questions_split_anything(margins, seconds):
    names = named_table(margins > 0)
    table = Table.from_margins(names.items, names.questions, margins)
    model = RecordedModel(table)
    result = evaluate(model.short_player(seconds), table)
    assert model.now <= max(seconds, 9) and result.solved_rate > 0.5


@pytest.mark.parametrize("memory", [0, 30_000, 1e9])
def test_the_margins_are_those_of_plain_generate_whatever_is_remembered(tiny_model, monkeypatch, memory):
    monkeypatch.setattr(asking, "MEMORY_BYTES", memory)
    asker, expected = Asker(tiny_model), ReferenceEngine(ModelOptions(tiny_model), 32).answer(CELLS)
    for batch in (slice(3), slice(0, None, 5), slice(None), slice(1)):
        margins = [verdict.margin for verdict in expected[batch]]
        assert asker.margins(TIDY_CELLS[batch]) == pytest.approx(margins, abs=1e-3)
    assert sum(each.nbytes for each in asker.memory.values()) <= memory


def test_what_comes_before_the_question_is_computed_once(tiny_model):
    asker, computed = Asker(tiny_model), []
    asker.model.get_input_embeddings().register_forward_hook(
        lambda _, ids, out: computed.append(out.shape[1])
    )
    cells = [("lion", "can it fly?"), ("lion", "why?")]
    first, second = asker.prompts(cells)
    shared = next(at for at, token in enumerate(first) if token != second[at])
    for _ in range(2):
        asker.margins(cells)
    assert computed == [len(first) + len(second) - shared, len(first) + len(second) - 2 * shared]


def test_overflow_is_reported(tiny_model):
    asker = Asker(tiny_model)
    asker.model.lm_head.weight.data.fill_(np.inf)
    with pytest.raises(OverflowError, match="bfloat16 or float32"):
        asker.margins(TIDY_CELLS[:1])


def test_the_same_pools_share_the_first_build(tiny_model):
    cell = {"__name__": "__main__"}
    exec(short_building_source(tiny_model, 400), cell)
    first = cell["MySolution"](ITEMS, QUESTIONS)
    assert cell["MySolution"]({item.upper() for item in ITEMS}, QUESTIONS[::-1]).player is first.player
    assert len(cell["MySolution"](ITEMS[1:], QUESTIONS).player.animals) == len(ITEMS) - 1
    assert not {"Interactor", "evaluate", "load_pools", "animals_pool", "JUDGE_PROMPT"} & set(cell)
    with pytest.raises(ValueError, match="needs animals"):
        construct(short_building_source(tiny_model, 400), SimpleNamespace(items=[], questions=QUESTIONS))


def test_300_lines_build_a_table_and_play_plain_generate_without_wilkins(tiny_model, tmp_path):
    export_ioai(tmp_path / "mine.py", model=tiny_model, short=True)
    source = (tmp_path / "mine.py").read_text()
    assert len(source.splitlines()) <= 300
    animals = [
        f"{size} {item.lower()}" for size in ("big", "small", "wild", "old", "young") for item in ITEMS
    ]
    questions = sorted({question for _, question in TIDY_CELLS})
    job = {"animals": animals, "questions": questions, "hidden": animals, "model": tiny_model}
    games = play_in_clean_room(source, job, "*")["model_games"]
    assert all(game["history"][0][0] == "ask" and game["history"][-1][2] == "correct" for game in games)
