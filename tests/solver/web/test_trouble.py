"""The page says in plain words when it waits, when waiting will not help, and when a game cannot go on."""

import re

import pytest

from tests.oracle.engines.mock_chat import MockChat, refusal
from tests.solver.games.playing import small_table
from tests.solver.web.driving import PHONE, begin, enter, expect, history, settled
from tests.support.services import write_pools

pytestmark = pytest.mark.timeout(180)


def is_plain(page):
    return not re.search(r"Err|127\.0|[0-9a-f]{12}|--token", page.inner_text("body"))


def test_it_waits_for_an_oracle_and_carries_on(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    oracle = services.oracle("--table", tmp_path / "table.npz", engine="recorded")
    page = visit(services.solver("--oracle", oracle.url), "guess", **PHONE)
    page.clock.install()
    begin(page)
    enter(page, "Ask a question", "is it question 1")
    assert settled(page) in ("Yes.", "No.")
    oracle.kill()
    enter(page, "Ask a question", "is it question 2")
    assert page.inner_text("#headline") == "…"
    expect(page.get_by_role("alert")).to_contain_text("Your game is safe")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Ask a question")).to_have_value("is it question 2")
    assert is_plain(page)
    page.clock.fast_forward(50_000)
    expect(page.get_by_role("alert")).to_contain_text("no answer for a long time")
    oracle.start()
    assert len(history(page)) == 2
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_changed_oracle_ends_the_game_and_another_can_begin(visit, services, tmp_path):
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", 60, 30))
    page = visit(services.solver("--oracle", oracle.url), "guess")
    begin(page)
    other = write_pools(tmp_path / "other", 40, 0)
    (other / "questions.txt").write_text("".join(f"has it part {number}?\n" for number in range(20)))
    for change in ((), ("--pools", other)):
        oracle.restart(*change, "--stub-seed", 7)
        page.click("#step")
        expect(page.locator("#verdict")).to_contain_text("The oracle has changed")
        assert settled(page).startswith("It was “") and is_plain(page)
        page.get_by_role("button", name="New game").click()
        settled(page)
        begin(page)
    page.click("#step")
    assert len(history(page)) == 1
    expect(page.locator("#size")).to_contain_text("40 ")


def test_a_fault_that_will_not_pass_is_not_waited_for(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    table = "--table", tmp_path / "table.npz"
    oracle = services.oracle(*table, engine="recorded")
    solver = services.solver("--oracle", oracle.url, *table)
    playing, starting = visit(solver, "guess"), visit(solver, "watch")
    begin(playing)
    settled(starting)
    oracle.restart("--token", "sesame")
    for page, button in ((playing, "#step"), (starting, "#begin")):
        page.click(button)
        settled(page)
        expect(page.get_by_role("alert")).to_contain_text(
            re.compile("refuses .* token. Waiting will not help")
        )
        assert is_plain(page)
    oracle.restart("--table", "wilkins/data/animals.csv")
    starting.click("#begin")
    expect(starting.get_by_role("alert")).to_contain_text("other items and questions than the table")
    oracle.restart()
    playing.click("#step")
    assert len(history(playing)) == 1


def test_a_model_server_that_refuses_its_key_is_not_waited_for(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    table = "--table", tmp_path / "table.npz"
    with MockChat() as server:
        oracle = services.oracle(*table, "--remote-url", server.url, engine="chat")
        page = visit(services.solver("--oracle", oracle.url, *table), "guess")
        begin(page)
        server.model = lambda body: refusal(401, "Incorrect API key.")
        enter(page, "Ask a question", "is it question 1")
        expect(page.get_by_role("alert")).to_contain_text("model server refuses it. Waiting will not help")
        assert is_plain(page)


def test_a_build_that_the_oracle_refuses_is_not_shown_as_a_wait(visit, services, script, tmp_path):
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", 12, 12))
    solver = services.solver("--oracle", oracle.url)
    page = visit(solver, "guess")
    settled(page)
    script.set(fault="hang")
    oracle.restart("--stub-seed", 7, "--stub-script", script.path)
    page.click("#begin")
    expect(page.locator("#waiting-text")).to_contain_text("building its table")
    oracle.restart("--token", "sesame")
    expect(page.locator("#waiting")).to_contain_text(re.compile(r"cannot play.*refuses .* token", re.DOTALL))
    assert is_plain(page) and not page.is_visible("#waiting-bar")


def test_a_game_keeps_its_names_and_a_failed_start_is_tried_again(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    solver = services.solver("--table", tmp_path / "table.npz")
    page = visit(solver, "guess")
    page.route("**/solve/sessions", lambda route: route.fulfill(status=503, json={}), times=2)
    begin(page)
    solver.restart("--table", "wilkins/data/animals.csv")
    page.reload()
    enter(page, "Make a guess", "item 3")
    assert len(history(page)) == 1
    expect(page.locator("#size")).to_have_text("40 things × 60 questions")
