from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from tests.shared.tables.synthetic import named_table
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation.check import check_table
from wilkins_solver.evaluation.diff import diff_tables, with_fitted_noise
from wilkins_solver.evaluation.summaries import describe_check

MARGINS = np.random.default_rng(0).normal(-1, 2, (300, 200))


def test_check_finds_each_fault():
    answers = [[1, 1, 0, 0, 1, -1], [1, 1, 0, 0, 1, -1], [0, 0, 1, 0, 1, -1], [0, 0, 1, -1, 0, -1]]
    found = check_table(Table(list("abcd"), list("pqrstu"), answers), Rules())
    assert found.indistinguishable_items == [["a", "b"]]
    assert found.useless_questions == ["s", "u"]
    assert (found.duplicate_questions, found.opposite_questions) == ([["p", "q"]], [["p", "r"]])
    assert found.best_score == pytest.approx(1 - 0.02 * 2.5)


def test_check_says_which_columns_need_words(tmp_path):
    header, rows = (
        "name,catsize,can fly,class,colour,cap_shape\n",
        "owl,0,1,2,red,bell\ncow,1,0,1,blue,flat\n",
    )
    (tmp_path / "bare.csv").write_text(header + rows)
    found = check_table(Table.load(tmp_path / "bare.csv"), Rules())
    assert (found.coded_columns, found.bare_headings) == (["class"], ["catsize", "cap_shape"])
    assert "`labels` row: 1\n  class" in describe_check(found)
    words = "question,Is it big?,,,,Which cap?\nlabels,,,1=mammal; 2=bird,,\n"
    (tmp_path / "worded.csv").write_text(header + words + rows)
    assert "need words" not in describe_check(check_table(Table.load(tmp_path / "worded.csv"), Rules()))


def test_identical_rows_lower_the_best_score():
    found = check_table(named_table(np.ones((8, 2))), Rules())
    assert found.best_score == pytest.approx(1 - 0.02 * 4.5)
    assert found.best_score_if_distinct == pytest.approx(1 - 0.02 * 3.5)


def test_grades_make_a_question_useful_but_rule_no_item_out():
    table = named_table([[0, 1], [0, 1]], probabilities=[[0.1, 0.9], [0.4, 0.6]])
    found = check_table(table, Rules())
    assert (found.indistinguishable_items, found.useless_questions) == ([table.items], [])
    assert found.opposite_questions == [table.questions]


def test_an_unknown_cell_tells_nothing_apart():
    answers = np.random.default_rng(1).choice([-1, 0, 1], (60, 150), p=[0.84, 0.08, 0.08])
    table = named_table(answers)
    groups = [list(map(table.items.index, g)) for g in check_table(table, Rules()).indistinguishable_items]
    alone = set(range(60)).difference(*groups)

    def clash(pair):
        first, second = answers[list(pair)]
        return ((first >= 0) & (second >= 0) & (first != second)).any()

    assert groups and not any(clash(pair) for group in groups for pair in combinations(group, 2))
    assert all(map(clash, combinations(alone, 2)))


@pytest.mark.parametrize("with_margins", [True, False])
@pytest.mark.parametrize(("noise", "spread"), [(0, 0), (0.03, 0), (0, 0.2), (0.02, 0.5)])
def test_diff_recovers_the_noise(noise, spread, with_margins):
    random = np.random.default_rng(1)
    shifted = named_table(margins=MARGINS + spread * random.normal(size=MARGINS.shape))
    answers = shifted.answers ^ (random.random(MARGINS.shape) < noise)
    first = named_table(margins=MARGINS)
    found = diff_tables(first, named_table(answers, margins=shifted.margins if with_margins else None))
    assert found.differing == (first.answers != answers).sum() == sum(b.differing for b in found.by_margin)
    assert found.noise == pytest.approx(noise, abs=0.003)
    assert found.margin_noise == pytest.approx(spread, rel=0.1)


def test_diff_matches_by_name_and_skips_unknown_cells():
    first = Table(["Cat", "dog", "eel"], ["p", "q"], [[1, 0], [0, -1], [1, 1]])
    found = diff_tables(first, Table(["dog", "cat"], ["Q", "P"], [[1, 0], [1, 1]]))
    assert (found.cells, found.differing, found.by_margin) == (3, 1, [])
    assert (found.noise, found.margin_noise) == (pytest.approx(1 / 3), 0)
    assert found.examples == [{"item": "Cat", "question": "q", "first": "no"}]
    with pytest.raises(InvalidInput, match="no item in common"):
        diff_tables(first, replace(first, items=list("xyz")))


def test_only_a_whole_comparison_saves_a_noise_of_zero():
    table = named_table(margins=MARGINS)
    whole, part = (diff_tables(table, table.select(items)) for items in (table.items, table.items[:5]))
    assert with_fitted_noise(table, whole).manifest.noise == 0
    assert with_fitted_noise(table, part).manifest.noise == pytest.approx(0.0005, rel=0.01)
