import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.solver.planning.problems import hide, named_table, random_answers
from wilkins_shared.errors import InvalidInput, NotInPool
from wilkins_shared.game import Rules
from wilkins_solver.planning.problem import Move, Step
from wilkins_solver.planning.scoring import expectation
from wilkins_solver.solver import Solver

TABLE = named_table(random_answers(0, 50, 30))


@pytest.fixture(scope="module")
def solver():
    return Solver(TABLE)


def truthful(item, questions):
    return [Step(Move("ask", question), int(TABLE.answers[item, question])) for question in questions]


def test_it_finds_every_item_and_reports_what_the_interactor_saw(solver):
    for item in range(50):
        interactor = hide(TABLE, item)
        game = solver.solve(interactor)
        assert (game.solved, game.moves) == (True, interactor.queries_used)
        assert [(kind, text.lower(), reply) for kind, text, reply in game.history] == interactor.history
        assert tuple(solver.step(*turn) for turn in interactor.history) == game.steps
        assert solver.next_move(game.steps) is None


@pytest.mark.parametrize("lookahead", [False, True])
def test_the_expected_score_is_the_mean_over_every_way_of_flipping_cells(lookahead):
    table, rules = named_table(random_answers(1, 7, 5), priors=np.arange(1.0, 8)), Rules(5, 0.04)
    solver = Solver(table, 0.03, rules=rules, lookahead=lookahead)
    scores = np.zeros(7)
    for item, flips in itertools.product(range(7), itertools.product((0, 1), repeat=5)):
        interactor = hide(table, item, rules, table.answers ^ np.array(flips))
        solver.solve(interactor)
        scores[item] += 0.2 ** sum(flips) * 0.8 ** (5 - sum(flips)) * interactor.score()
    outcome = expectation(solver.problem, solver.policy, Solver(table, 0.2, rules=rules).problem)
    assert outcome.scores == pytest.approx(scores)
    assert outcome.score == pytest.approx(np.average(scores, weights=table.priors))


def test_at_zero_noise_it_recovers_from_a_wrong_first_answer():
    exact = Solver(TABLE, 0)
    answers = TABLE.answers.copy()
    answers[:, exact.next_move().index] ^= 1
    assert sum(exact.solve(hide(TABLE, item, answers=answers)).solved for item in range(50)) >= 48


def test_a_game_resumes_where_it_stopped(solver):
    whole, interactor = solver.solve(hide(TABLE, 7)), hide(TABLE, 7)
    for _, text, _ in whole.history[:3]:
        interactor.ask(text)
    assert solver.solve(interactor, whole.steps[:3]) == whole


def test_it_makes_the_most_of_a_smaller_budget(solver):
    assert sum(solver.solve(hide(TABLE, item, Rules(4))).solved for item in range(50)) == 8


def test_it_plays_on_with_a_larger_budget():
    table = named_table(np.ones((20, 2), np.int8))
    assert all(Solver(table).solve(hide(table, item, Rules(20))).solved for item in (0, 19))


def test_threads_share_one_plan(solver):
    fresh = Solver(TABLE)
    with ThreadPoolExecutor(8) as pool:
        games = list(pool.map(lambda item: (fresh.policy, fresh.solve(hide(TABLE, item))), range(16)))
    assert all(policy is fresh.policy for policy, _ in games)
    assert [game for _, game in games] == [solver.solve(hide(TABLE, item)) for item in range(16)]


def test_greedy_play_imports_neither_numba_nor_scipy():
    script = """
import sys
from wilkins_shared.tables.table import Table
from wilkins_solver.solver import Solver
solver = Solver(Table.from_margins(["a", "b"], ["q"], [[1], [-1]]), lookahead=False)
assert solver.why() and solver.policy is None and not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_why_shows_how_a_question_divides_the_candidates(solver):
    reason = solver.why()
    column = TABLE.answers[:, TABLE.question_pool.index(reason.text)]
    assert reason.planned
    assert reason.chance_of_yes == pytest.approx(0.02 + 0.96 * column.mean())
    assert 0.7 < reason.bits < 0.86
    assert [column[TABLE.item_pool.index(item)] for item, _ in reason.if_yes + reason.if_no] == [1] * 3 + [
        0
    ] * 3
    assert not solver.why(move=Move("guess", 0)).planned


def test_it_names_the_answer_that_looks_wrong(solver):
    steps = truthful(3, range(20))
    assert solver.doubtful_answers(steps) == []
    steps[4] = Step(steps[4].move, 1 - steps[4].outcome)
    (doubt,) = solver.doubtful_answers(steps)
    assert (doubt.turn, doubt.text) == (5, "Trait 4?")
    assert doubt.chance > 0.95
    assert solver.candidates(steps, 1) == [("Item 3", pytest.approx(1, abs=0.05))]


def test_why_not_lists_the_replies_against_an_item(solver):
    steps = truthful(3, range(10))
    standing = solver.why_not([*steps, Step(Move("guess", 8), 0)], " item 8")
    differing = np.flatnonzero(TABLE.answers[3, :10] != TABLE.answers[8, :10]) + 1
    assert (standing.item, standing.probability, standing.rank) == ("Item 8", 0, 50)
    assert [turn.turn for turn in standing.against] == [11, *differing]
    assert solver.why_not(steps, "Item 3").against == []
    with pytest.raises(NotInPool):
        solver.why_not(steps, "Item 99")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"table": "table.npz"}, "Table.load"),
        *(({"noise": noise}, "The noise") for noise in (-0.1, 0.5, float("nan"), "0.1", None)),
        *(({"margin_noise": noise}, "margin noise") for noise in (-1, float("inf"))),
        ({"rules": 15}, "Rules"),
        ({"policy": "plan.npz"}, "policy"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InvalidInput, match=cause):
        Solver(**{"table": TABLE, **settings})


@pytest.mark.parametrize(
    "step",
    [3, (("ask", 30), 1), (("guess", -1), 0), (("tell", 0), 0), (("ask", 0), 2), (("ask", "Trait 0?"), 1)],
)
def test_bad_steps_are_refused(solver, step):
    with pytest.raises(InvalidInput):
        solver.next_move([step])


def test_another_tables_policy_is_refused(solver):
    with pytest.raises(InvalidInput, match="not compiled for this table"):
        Solver(TABLE.select(TABLE.items[:5])).with_policy(solver.policy)


def test_a_reply_that_is_neither_yes_nor_no_is_refused(solver):
    with pytest.raises(InvalidInput, match="'yes' or 'no', not 'maybe'"):
        solver.step("ask", "Trait 0?", "maybe")
