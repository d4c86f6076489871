from itertools import groupby

import numpy as np
import pytest

from tests.solver.games.playing import small_table
from tests.support.paths import FIXTURES
from wilkins import Table, bundled_table
from wilkins_solver.answerers.person import person_problem
from wilkins_solver.answerers.second_opinion import RIDGE_PER_QUESTION, SecondOpinion
from wilkins_solver.answerers.styles import STYLES
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.problem import Move, Step


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_it_is_one_ridge_regression_for_each_question(shape):
    cells = np.random.default_rng(0).integers(0, 2, shape).astype(np.float32)
    centred, predicted = cells - cells.mean(0), SecondOpinion(cells).predict(cells)
    for question in range(shape[1]):
        others = np.delete(centred, question, 1)
        ridge = others.T @ others + RIDGE_PER_QUESTION * shape[1] * np.eye(shape[1] - 1)
        plain = others @ np.linalg.solve(ridge, others.T @ centred[:, question]) + cells[:, question].mean()
        assert predicted[:, question] == pytest.approx(plain, abs=1e-4)


def test_a_cell_that_goes_against_its_row_is_the_doubtful_one():
    cells = np.repeat(np.random.default_rng(0).random((80, 5)) < 0.4, 10, 1).astype(np.float32)
    odd, usual = np.flatnonzero(cells[:, 0])[:2]
    cells[odd, 0] = 0
    chances = SecondOpinion(cells).chances_of_yes(cells)
    assert chances[usual, 0] > 0.8 > chances[odd, 0] > 0.4 > 0.15 > chances[cells[:, 1] == 0, 0].max()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 40), (9, 1), (100, 16), (300, 200)])
def test_a_key_whose_questions_do_not_repeat_each_other_is_taken_at_its_word(shape):
    assert person_problem(small_table(*shape), 0.05).hypotheses == 2 * len(STYLES) * shape[0]


def test_familiar_animals_are_found_from_answers_written_without_the_table():
    """The answers are model-labelled. One player hedges, and one says only yes and no."""
    table, sheet = bundled_table(), Table.load(FIXTURES / "familiar-animals.csv")
    problem, found = person_problem(table, 0.05), []
    sheet = sheet.select(questions=table.questions)
    for outcomes in (np.rint(4 * sheet.probabilities), 4 * sheet.answers):
        for name, row in zip(sheet.items, outcomes.astype(int), strict=True):
            steps, right = [], Move("guess", table.item_pool.index(name))
            while move := greedy_move(problem, steps):
                steps.append(Step(move, row[move.index] if move.kind == "ask" else int(move == right)))
            found += [name] * (steps[-1].move == right)
            assert all(
                len(list(run)) <= 6 for kind, run in groupby(m.kind for m, _ in steps) if kind == "guess"
            )
    assert found.count("goldfish") == 2 and len(found) >= 30
