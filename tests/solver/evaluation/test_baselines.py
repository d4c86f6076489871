import numpy as np
import pytest

from tests.solver.evaluation.tables import binary_table, named_table, random_table
from wilkins import Table, evaluate
from wilkins_solver.evaluation import baseline
from wilkins_solver.evaluation.baselines import FIXED_QUESTIONS


def play(name, table, against=None):
    result = evaluate(baseline(name, table), against or table)
    assert result["errors"] == 0
    return result


def test_the_cheats_mark_both_ends_of_the_scale():
    table = binary_table(5)
    assert play("cheat-top", table).mean_score == pytest.approx(0.98)
    assert (play("cheat-floor", table).mean_score, play("cheat-floor", table).mean_queries) == (0, 15)


def test_random_guesses_are_distinct_and_find_their_share():
    result = play("random", random_table(600, 1))
    assert all(len(set(row["history"])) == row["queries_used"] for row in result.rows)
    assert result.overall.solved_interval[0] < 15 / 600 < result.overall.solved_interval[1]


def test_fixed_questions_are_those_of_the_twelve_that_the_pool_has():
    questions = [FIXED_QUESTIONS[5].upper(), "is it striped?", FIXED_QUESTIONS[0]]
    table = Table(["bat", "cat", "owl"], questions, np.array([[1, 0, 1], [0, 1, 1], [1, 0, 0]]))
    assert play("fixed-questions", table).rows[2]["history"] == [
        ("ask", "is it a mammal?", "no"),
        ("ask", "CAN IT FLY?", "yes"),
        ("guess", "owl", "correct"),
    ]


def test_greedy_split_halves_down_to_two_and_then_guesses():
    assert play("greedy-split", binary_table(6)).mean_queries == 5 + 1.5


def test_greedy_split_guesses_through_identical_rows_and_keeps_unknown_cells():
    assert play("greedy-split", named_table([[1, 0]] * 4)).mean_queries == 2.5
    known = binary_table(3)
    blank = named_table(np.where(np.arange(8)[:, None] == 5, -1, known.answers))
    assert play("greedy-split", blank, known).solved_rate == 1
