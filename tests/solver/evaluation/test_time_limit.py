"""The limit for a solution that was built in this process."""

import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.solver.evaluation.tables import binary_table
from wilkins import LocalOracle, evaluate

TABLE = binary_table(2)
LIMIT = 0.5


@pytest.mark.parametrize("hang", ["swallows refusals", "blocks"])
def test_a_hang_is_stopped_off_the_main_thread_and_the_other_games_go_on(hang):
    released = threading.Event()

    def solve(game):
        if game.guess("item 0") == "correct" or game.guess("item 1") == "correct":
            return
        while not released.is_set():
            try:
                released.wait() if hang == "blocks" else game.guess("no such item")
            except BaseException:
                continue

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(
            evaluate, solve, TABLE, ["item 0", "item 3", "item 1"], time_limit=LIMIT
        ).result()
    outcomes = [(row["score"], row["queries_used"], row["timed_out"]) for row in result.rows]
    assert outcomes == [(0.98, 1, False), (0, 2, True), (0.96, 2, False)]
    assert result.rows[1]["error_at"].startswith(__file__)


def test_a_loop_that_never_lets_python_in_is_ended_and_nothing_is_left_running():
    def spin(game):
        if game.guess("item 0") == "correct":
            sum(range(10**15))

    result = evaluate(spin, TABLE, ["item 0", "item 1"], time_limit=LIMIT)
    assert [row["timed_out"] for row in result.rows] == [True, False]
    evaluate(spin, TABLE, ["item 1"], time_limit=60)
    assert not multiprocessing.active_children()


def test_waiting_for_an_answer_is_free(monkeypatch):
    def solve(game):
        game.ask("question 0?")
        game.guess("item 0")

    with LocalOracle(table=TABLE) as oracle:
        answer = oracle.answer
        monkeypatch.setattr(oracle, "answer", lambda cells: time.sleep(2 * LIMIT) or answer(cells))
        result = evaluate(solve, oracle, ["item 0"], time_limit=LIMIT)
    assert (result.mean_score, result.errors) == (0.96, 0)


def test_a_limit_changes_no_game():
    assert evaluate("greedy-split", TABLE, time_limit=60).rows == evaluate("greedy-split", TABLE).rows
