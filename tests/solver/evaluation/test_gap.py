from dataclasses import asdict

import numpy as np
import pytest

from tests.solver.evaluation.tables import binary_table, named_table, random_table
from wilkins import Solver, evaluate


def solved(table, **options):
    return evaluate(Solver(table, options.get("noise", 0), lookahead=False), table, **options)


def test_identical_rows_take_the_whole_gap_when_nothing_else_is_wrong():
    # Eight distinct items take 28 moves in all; eight identical ones take 1 + 2 + ... + 8.
    gap = solved(named_table(np.ones((8, 3)))).gap
    expected = {"ceiling": 0.91, "ideal": 0.93, "identical_rows": 0.02, "uneven_splits": 0, "rest": 0}
    assert asdict(gap) == pytest.approx(expected, abs=1e-6)


def test_questions_that_single_out_one_item_lose_it_to_uneven_splits():
    gap = solved(named_table(np.eye(8))).gap
    assert (gap.identical_rows, gap.uneven_splits, gap.rest) == pytest.approx((0, 0.02, 0), abs=1e-6)


def test_flipped_cells_lower_the_ceiling_and_are_named_as_the_cause():
    table = random_table(200, 60)
    result, without_flips = solved(table, noise=0.1), solved(table).mean_score
    gap = result.gap
    assert gap.identical_rows == pytest.approx(0, abs=1e-6)
    assert gap.uneven_splits == pytest.approx(gap.ideal - without_flips, abs=1e-6)
    assert gap.rest == pytest.approx(without_flips - result.mean_score, abs=1e-6)
    assert result.mean_score < gap.ceiling < gap.ideal - 0.05
    assert f"{gap.rest:.4f}  wrong answers\n" in f"{result}\n"


def test_a_weak_solution_on_exact_answers_is_not_excused_by_wrong_ones():
    table = binary_table(5)
    text = str(evaluate("random", table))
    assert "the solution's choices" in text and "  wrong answers" not in text
    assert "own oracle" in text


def test_three_causes_read_as_a_list():
    text = str(evaluate("random", binary_table(3), ["item 0"], noise=0.1))
    assert "  wrong answers, the solution's choices and the luck of the split" in text


def test_priors_count_towards_the_ceiling_only_when_they_weigh_the_games():
    table = named_table([[0], [1]], priors=np.array([9.0, 1.0]))
    assert solved(table).gap.ceiling == pytest.approx(0.978)
    assert solved(table, splits=table.items).gap.ceiling == pytest.approx(0.97)
