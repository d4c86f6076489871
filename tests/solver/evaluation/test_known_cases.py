import json

import pytest

from tests.solver.games import logs
from tests.support.paths import CHECKOUT
from tests.support.services import wilkins
from wilkins_shared.errors import InvalidInput
from wilkins_solver.evaluation.known_cases import describe_cases, known_cases, report_on_cases
from wilkins_solver.games.wire import NewSession

REQUEST = NewSession(identify=True, choices=True)


def test_three_commands_take_a_log_to_a_tested_and_published_identifier(tmp_path):
    for name, rows in (("cases.csv", logs.wide_rows()), ("held_out.csv", logs.wide_rows(40, seed=1))):
        (tmp_path / name).write_text("\n".join(map(",".join, rows)))
    manual = (CHECKOUT / "docs/identify.md").read_text("utf-8")
    convert, test, export = (line.split()[1:] for line in manual.splitlines() if line.startswith("wilkins "))
    wilkins(*convert, cwd=tmp_path, check=True)
    done = wilkins(*test, "--json", cwd=tmp_path, check=True)
    assert "single past cases" in wilkins(*export, cwd=tmp_path, check=True).stdout
    report = json.loads(done.stdout)
    assert report["cases"] == sum(band["cases"] for band in report["calibration"]) == 40
    assert report["identified"] + report["undecided"] + report["none_of_these"] == 40
    assert report["right"] > 0.7 and 1 < report["mean_questions"] <= 6


def test_what_the_table_or_the_cases_lack_is_named(tmp_path):
    log = logs.wide(tmp_path, 30)
    table = log.select(items=["fan", "hose", "belt"])
    report = report_on_cases(table, log.select(questions=[q for q in log.questions if q != "hums"]), REQUEST)
    assert (report.unanswered, report.unknown_items) == (["hums"], ["pump"])
    assert "none of these taken for" in describe_cases(report) and "#|" in describe_cases(report).replace(
        ".", ""
    )


def test_a_sign_that_no_case_lists_is_a_no_and_the_told_come_first():
    table = logs.signs()
    case = next(case for case in known_cases(table, table.select(questions=table.questions[1:])) if case.told)
    assert case.replies[table.questions[0]] == "no" and case.replies[case.told[0]] == "yes"


def test_cases_about_something_else_are_refused(tmp_path):
    with pytest.raises(InvalidInput, match="none of the table's questions"):
        report_on_cases(logs.signs(), logs.wide(tmp_path, 30), REQUEST)
