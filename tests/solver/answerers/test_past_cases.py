from dataclasses import replace

import numpy as np
import pytest

from tests.solver.games import logs
from wilkins_shared.tables.merging import merge_cases
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.cases.answerer import CASE_SLIP, PastCases
from wilkins_solver.answerers.learning import ConfirmedGame, learn_from
from wilkins_solver.answerers.likeness import Likeness
from wilkins_solver.evaluation.known_cases import report_on_cases
from wilkins_solver.games.actions import local_actions
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import NewSession

REQUEST = NewSession(identify=True, choices=True)


def log_of(questions, counted_rows):
    """From how many cases had each cause and row."""
    cases = [(cause, row) for count, cause, row in counted_rows for _ in range(count)]
    rows = Table([f"row {number}" for number in range(len(cases))], questions, [row for _, row in cases])
    return merge_cases(rows, [cause for cause, _ in cases])


def chances_after(table, facts):
    with local_actions(table) as actions:
        session = Session("", actions.begin(REQUEST))
        for question, answer in facts.items():
            session = session.after(actions.judge(session, Action("fact", "ask", question, answer)))
    return {each.item: each.probability for each in session.advice.candidates}


def test_a_cell_seen_in_few_cases_is_trusted_less_and_a_common_cause_starts_ahead():
    table = log_of(["hums"], [(3, "rare", [0]), (300, "common", [0]), (300, "humming", [1])])
    before, after = chances_after(table, {}), chances_after(table, {"hums": "yes"})
    assert before["common"] / before["rare"] == pytest.approx(100, rel=1e-3)
    assert after["rare"] / before["rare"] > 3 * after["common"] / before["common"]


def test_signs_go_together_within_a_cause():
    """Each sign alone is as common with either cause."""
    counted = [(30, "both", [1, 1]), (30, "both", [0, 0]), (30, "one", [1, 0]), (30, "one", [0, 1])]
    table = log_of(["hums", "leaks"], counted)
    assert chances_after(table, {"hums": "yes", "leaks": "yes"})["both"] > 0.75
    assert chances_after(table, {"hums": "yes", "leaks": "no"})["one"] > 0.75


def test_where_signs_are_independent_no_single_case_is_kept():
    rng = np.random.default_rng(0)
    causes = rng.integers(5, size=1000)
    shown = rng.random((1000, 30)) < rng.random((5, 30))[causes]
    table = log_of(
        [f"sign {sign}" for sign in range(30)], zip([1] * 1000, map(str, causes), shown, strict=True)
    )
    assert not PastCases(table, table.cases, CASE_SLIP).hypotheses.copied.any()


@pytest.mark.parametrize("make", [logs.signs, logs.wide])
def test_it_claims_the_chance_that_it_earns(make, tmp_path):
    report = report_on_cases(make(tmp_path), make(tmp_path, 200, seed=1), REQUEST)
    assert report.right > 0.75 and abs(report.right - report.claimed) < 0.06
    assert report.wrongly_identified <= 0.07 * report.identified


def test_yes_no_questions_about_one_number_do_not_count_it_twice(tmp_path):
    table = logs.wide(tmp_path)
    with local_actions(table) as actions:
        session = Session("", actions.begin(NewSession(identify=True, confidence=1)))
        while session.advice.move:
            session = session.after(actions.judge(session, Action("answer", answer="no")))
    assert sum(text in table.trait_named("heat").questions for _, text, _ in session.said) == 1


@pytest.mark.parametrize("make", [logs.signs, logs.wide])
@pytest.mark.parametrize("told", [(), (1, 2)])
def test_the_rows_of_items_are_the_means_of_the_columns(make, told, tmp_path):
    table = make(tmp_path)
    problem = PastCases(table, table.cases, CASE_SLIP).problem({}, told, choices=True)
    belief = np.random.default_rng(0).dirichlet(np.ones(problem.hypotheses))
    rows = problem.item_rows(np.arange(problem.items), belief)
    for question in range(problem.questions):
        column = problem.column(question)
        assert column.sum(axis=0) == pytest.approx(1, abs=1e-4)
        plain = np.array([problem.by_item(belief * each) for each in column]) / problem.by_item(belief)
        assert rows[:, question, : len(column)] == pytest.approx(plain.T, abs=1e-5)


def test_questions_that_are_blank_together_are_alike(tmp_path):
    table = logs.wide(tmp_path)
    assay, culture, hums = map(table.askable_pool.index, ("assay", "culture", "hums"))
    answerable = Likeness(table).answerable({assay: "don't know"})
    assert answerable[culture] < 0.2 < 0.5 < answerable[hums]


def test_a_confirmed_game_becomes_a_case(tmp_path):
    table = logs.wide(tmp_path)
    facts = {"heat": "70", "hums": "yes"}
    learned = learn_from(table, [ConfirmedGame("valve", facts)] * 20, add_items_after=1).table
    assert len(learned.cases) == len(table.cases) + 20
    assert chances_after(replace(learned, priors=None), facts)["valve"] > 0.5
