"""A game is planned for its host's rules, and is not begun on a budget that buys nothing."""

import pytest

from tests.support.services import wait_until, wilkins, write_pools


def test_a_hosted_game_is_planned_for_its_hosts_rules(services, tmp_path):
    rules = "--budget", 6, "--move-cost", 0.1
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", items=12, questions=10), *rules)
    told, untold = (services.solver("--oracle", oracle.url, *each, lookahead=True) for each in (rules, ()))
    (wanted,) = wait_until(lambda: told.events("planning"))
    untold.call("/solve", {})
    plans = wait_until(lambda: len(events := untold.events("planning")) == 2 and events)
    assert [event["plan"] == wanted["plan"] for event in plans] == [False, True]


@pytest.mark.parametrize("command", ["play --identify", "export page --out page.html"])
def test_a_budget_must_pay_for_a_question(tmp_path, command):
    (tmp_path / "dear.csv").write_text("name,Is it big?,Can it fly?\ncost,25,30\nox,yes,no\nbee,no,yes\n")
    done = wilkins(*command.split(), "--table", "dear.csv", cwd=tmp_path)
    assert done.returncode == 2 and "the cheapest costs 25 moves" in done.stderr
