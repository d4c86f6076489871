"""The page makes no move that the player did not choose, and says plainly when it waits or fails."""

import re

import pytest

from tests.solver.games.playing import small_table
from tests.solver.web.driving import PHONE, begin, enter, expect, press, settled

pytestmark = pytest.mark.timeout(180)


@pytest.fixture(scope="module")
def animals(module_services):
    return module_services.solver()


def moves(page):
    settled(page)
    return page.locator("#history li").count()


def click_twice(page, selector):
    """The second click comes once the page has changed under the pointer."""
    settled(page)
    box, before = page.locator(selector).bounding_box(), page.inner_text("main")
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    page.mouse.click(*spot)
    expect(page.locator("main")).not_to_have_text(before, use_inner_text=True)
    page.mouse.click(*spot)
    page.clock.resume()


def test_a_double_click_is_one_move_and_a_game_is_not_dropped_unasked(visit, animals):
    page = visit(animals)
    page.clock.install()
    click_twice(page, "#begin")
    assert moves(page) == 0
    click_twice(page, "[data-answer=yes]")
    assert moves(page) == 1
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#again")
    assert moves(page) == 1 and page.is_visible("#answers")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#again")
    expect(page.locator("#begin")).to_be_visible()


def test_one_click_too_many_leaves_the_finished_game(visit, animals):
    page = visit(animals, "watch")
    begin(page)
    page.click("#pause")
    page.focus("#step")
    while page.is_visible("#step"):
        box = page.locator("#step").bounding_box()
        ending = press(page, "Enter")
    page.mouse.click(box["x"] + 5, box["y"] + box["height"] / 2)
    assert press(page, "Enter") == ending and page.is_visible("#headline")


def test_search_takes_ordinary_words_and_acts_only_when_sure(visit, animals):
    page = visit(animals, "guess")
    begin(page)
    offers = page.locator("#own-move .matches").first.get_by_role("button")
    for typed, first in [
        ("is it a cat", "is it in the cat family?"),
        ("it has fur", "does it have fur or hair?"),
        ("is it a fly", "can it fly?"),
        ("it does not fly", "can it fly?"),
    ]:
        enter(page, "Ask a question", typed)
        expect(offers.first).to_have_text(first)
        expect(offers.first).to_be_focused()
    assert moves(page) == 0
    for typed in ("lives in water", "does it fly", "can it fly?"):  # the last is a repeat
        enter(page, "Ask a question", typed)
    assert moves(page) == 2
    expect(offers.first).to_be_disabled()
    offers.last.click()
    expect(page.locator(".all button")).to_have_count(len(animals.call("/table/names")["questions"]))
    enter(page, "Make a guess", "a goldfish")
    expect(page.locator("#history li").first).to_contain_text("Is it “goldfish”?")


def test_slips_are_taken_back_and_a_lost_game_offers_its_leaders(visit, animals):
    page = visit(animals, **PHONE)
    begin(page)
    for answer in ("yes", "no"):
        page.get_by_text("Tell Wilkins something").click()
        page.select_option("#fact-answer", answer)
        enter(page, "to the question", "does it fly")
        settled(page)
    expect(page.locator("#history li").last).to_contain_text("replaced by a later answer")
    while not (guess := press(page, "n")).startswith("Is it “"):  # so the keys work straight after a fact
        assert moves(page) > 2
    assert press(page, "y").startswith("It is “") and press(page, "u") == guess
    while page.is_visible("#answers"):
        press(page, "n")
    expect(page.locator("#verdict")).to_contain_text("scored 0.00. Was it one of these?")
    enter(page, "What was it?", "goldf")
    assert settled(page) == "You win."
    leader = page.locator("#likeliest button").first
    name = leader.inner_text()
    leader.tap()
    assert settled(page) == f"So it was “{name}”."
    assert press(page, "u") == "You win."
    page.locator("#leaders button").last.tap()
    expect(page.locator("#standing")).to_be_in_viewport(ratio=0.9)


def test_it_waits_in_plain_words_for_an_oracle_and_carries_on(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    oracle = services.oracle("--table", tmp_path / "table.npz", engine="recorded")
    page = visit(services.solver("--oracle", oracle.url), "guess", **PHONE)
    begin(page)
    enter(page, "Ask a question", "question 1")
    assert settled(page) in ("Yes.", "No.")
    oracle.kill()
    enter(page, "Ask a question", "question 2")
    assert page.inner_text("#headline") == "…"
    expect(page.get_by_role("alert")).to_contain_text("Your game is safe")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Ask a question")).to_have_value("question 2")
    assert not re.search(r"Err|127\.0|[0-9a-f]{12}", page.inner_text("body"))
    oracle.start()
    assert moves(page) == 2
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_game_keeps_its_names_and_a_failed_start_is_tried_again(visit, services, tmp_path):
    small_table().save(tmp_path / "table.npz")
    solver = services.solver("--table", tmp_path / "table.npz")
    page = visit(solver, "guess")
    page.route("**/solve/sessions", lambda route: route.fulfill(status=503, json={}), times=2)
    begin(page)
    solver.restart("--table", "wilkins/data/animals.csv")
    page.reload()
    enter(page, "Make a guess", "item 3")
    assert moves(page) == 1
    expect(page.locator("#size")).to_have_text("40 things × 60 questions")
