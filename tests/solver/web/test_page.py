from dataclasses import replace

import pytest

from tests.solver.games.playing import small_table, true_answer
from tests.solver.web.driving import PHONE, begin, choose, enter, expect, find_question, fits, press, settled
from tests.support.services import write_pools

pytestmark = pytest.mark.timeout(180)

TRICKY = "<img src=x onerror=alert(1)><b>" + "long" * 20
PLAIN = small_table()
TABLE = replace(PLAIN, items=[TRICKY, *PLAIN.items[1:]])


@pytest.fixture(scope="module")
def solver(module_services, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table.npz"
    TABLE.save(path)
    return module_services.solver("--table", path)


def truth(item, headline):
    kind, text = ("guess", headline[7:-2]) if "“" in headline else ("ask", headline)
    return true_answer(TABLE, item, {"kind": kind, "text": text})


def test_a_game_by_keyboard_survives_a_reload(visit, solver):
    page = visit(solver)
    expect(page.get_by_text("Think of a thing.")).to_be_visible()
    settled(page)
    page.keyboard.press("Enter")
    first = settled(page)
    page.keyboard.press("2")
    second = settled(page)
    expect(page.locator("#history b")).to_have_text(["probably"])
    page.reload()
    expect(page.locator("#headline")).to_have_text(second)
    settled(page)
    page.keyboard.press("u")
    assert settled(page) == first != second
    while page.is_visible("#answers"):
        page.keyboard.press(truth("Item 9", page.inner_text("#headline"))[0])
        settled(page)
    assert settled(page) == "It is “Item 9”."


def test_on_a_phone_names_stay_text_and_fit(visit, solver):
    page = visit(solver, **PHONE)
    headline = begin(page)
    while page.is_visible("#answers"):
        page.tap(f"[data-answer={truth(TRICKY, headline)}]")
        headline = settled(page)
        assert fits(page)
    assert headline == f"It is “{TRICKY}”."
    assert page.locator("img").count() == 0


def test_facts_explanations_and_naming(visit, solver):
    page = visit(solver)
    begin(page)
    expect(page.locator("#yes-share")).to_have_text("Yes 50%")
    find_question(page, "is it question 59")
    choose(page, "#fact-options", "No" if TABLE.answers[5, 59] else "Yes")
    expect(page.locator("#history")).to_contain_text("volunteered")
    page.get_by_text("Why not something else?").click()
    enter(page, "Name any thing", "item 5")
    expect(page.locator("#standing li")).to_contain_text("Is it question 59?")
    press(page, "Escape")
    while page.is_visible("#answers"):
        press(page, "n")
    enter(page, "What was it?", "an okapi")
    expect(page.locator("#headline")).to_have_text("So it was “an okapi”.")


def test_own_moves_show_beside_the_planners(visit, solver):
    page = visit(solver, "guess")
    begin(page)
    expect(page.locator("#leaders")).to_be_hidden()
    enter(page, "Ask a question", "is it question 59?")
    expect(page.locator("#history li")).to_contain_text("Is it question 59?Wilkins would ask: Is it question")
    while page.is_visible("#step"):
        page.click("#step")
        settled(page)
    expect(page.locator("#verdict")).to_contain_text("You found it")


def test_a_build_is_shown_and_then_the_oracle_is_played(visit, services, script, tmp_path):
    script.set(fault="hang")
    token = {"WILKINS_TOKEN": "sesame"}
    pools = write_pools(tmp_path / "pools", 30, 100)
    oracle = services.oracle("--pools", pools, "--stub-script", script.path, env=token)
    page = visit(services.solver("--oracle", oracle.url, env=token, ready=False), "watch")
    expect(page.locator("#waiting-text")).to_contain_text("of 3,000 cells")
    script.set()
    enter(page, "Token", "wrong")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    assert (
        page.locator("#token").evaluate(
            "box => box.matches(':focus') && box.selectionEnd - box.selectionStart"
        )
        == 5
    )
    enter(page, "Token", "sesame")
    page.clock.install()
    begin(page)
    while page.is_visible("#pause"):
        page.clock.fast_forward(2000)
        settled(page)
    expect(page.locator("#verdict")).to_contain_text("Wilkins found it")
    left = [int(text.split()[0]) for text in page.locator("#history .left").all_inner_texts()]
    assert left == sorted(left)
    assert oracle.metric("wilkins_game_score_count") == 1


def test_a_lost_reply_and_an_expired_game(visit, solver):
    page = visit(solver)
    begin(page)
    page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("y")
    settled(page)
    expect(page.locator("#history li")).to_have_count(1)
    page.evaluate("sessionStorage.setItem('think', 'expired')")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("expired")
    assert begin(page).startswith("Is it question")


def test_only_the_pages_own_files_are_served(solver):
    assert "default-src 'none'" in solver.get("/").headers["content-security-policy"]
    for path in ("/static/absent.js", "/static/..%2Fservice.py", "/static/"):
        assert solver.call(path, status=404)["code"] == "not_found"
