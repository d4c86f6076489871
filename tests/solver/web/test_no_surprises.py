"""The page makes no move that the player did not choose, and shows those that are made."""

import pytest

from tests.solver.web.driving import (
    PHONE,
    begin,
    choose,
    enter,
    expect,
    find_question,
    history,
    press,
    settled,
    tab_to,
)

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
    page.locator(selector).scroll_into_view_if_needed()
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
    find_question(page, "it eats")
    click_twice(page, "#volunteer .matches > :nth-child(2)")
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


def test_only_the_very_name_is_played_at_once(visit, animals):
    page = visit(animals, "guess")
    begin(page)
    for box, typed, first in [
        ("Ask a question", "do fish eat it?", "does it eat fish?"),
        ("Ask a question", "it does not fly", "can it fly?"),
        ("Make a guess", "moles", "mole"),
        ("Make a guess", "molly", "Show all 344"),
    ]:
        enter(page, box, typed)
        page.keyboard.press("Enter")
        expect(page.locator(".picker", has_text=box).get_by_role("button").first).to_have_text(first)
    assert moves(page) == 0
    for typed in ("Can  it FLY", "can it fly?"):
        enter(page, "Ask a question", typed)
    expect(page.locator("#own-move")).to_contain_text("That has been played already.")
    enter(page, "Make a guess", "Goldfish")
    assert [move for move, _ in history(page)] == ["Can it fly?", "Is it “goldfish”?"]
    page.get_by_role("button", name="Show all 190").click()
    expect(page.locator(".all button:enabled")).to_have_count(189)


def test_you_guess_is_played_to_its_end_by_keyboard_alone(visit, animals):
    page = visit(animals, "guess")
    tab_to(page, "#begin")
    press(page, "Enter")
    tab_to(page, "#own-move input")
    page.keyboard.type("wings")
    for key in ("ArrowDown", "Enter"):
        press(page, key)
    expect(page.get_by_label("Ask a question")).to_be_focused()
    assert history(page)[0][0] == "Does it have wings?"
    tab_to(page, "#step")
    while page.is_visible("#step"):
        press(page, "Enter")
    expect(page.locator("#verdict")).to_contain_text("You found it")
    expect(page.locator("#headline")).to_be_focused()


def test_what_wilkins_has_asked_cannot_be_asked_again(visit, animals):
    page = visit(animals, "guess")
    begin(page)
    page.click("#hint")
    question = page.inner_text("#split-title").removeprefix("Wilkins would ask: ")
    page.get_by_label("Ask a question").fill(question)
    offer = page.locator("#own-move .matches button").first
    expect(offer).to_be_enabled()
    settled(page)
    page.click("#step")
    expect(offer).to_be_disabled()
    enter(page, "Ask a question", question)
    assert [move for move, _ in history(page)] == [question]


def test_watching_shows_each_answer(visit, animals):
    page = visit(animals, "watch", **PHONE)
    page.clock.install()
    begin(page)
    page.tap("#pause")
    for _ in range(3):
        settled(page)
        page.tap("#step")
        question, reply = history(page)[-1]
        assert settled(page) == f"{question} {reply.capitalize()}."


@pytest.mark.parametrize("mode", ["guess", "watch"])
def test_giving_up_by_keyboard_reveals_the_item(visit, animals, mode):
    page = visit(animals, mode)
    begin(page)
    tab_to(page, "#give-up")
    page.once("dialog", lambda dialog: dialog.accept())
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("You gave up")
    assert settled(page)[8:-2] in animals.call("/table/names")["items"]
    tab_to(page, "#again")
    press(page, "Enter")
    expect(page.locator("#begin")).to_be_focused()


def test_slips_are_taken_back_and_a_lost_game_offers_its_leaders(visit, animals):
    page = visit(animals, **PHONE)
    begin(page)
    for answer in ("Yes", "No"):
        find_question(page, "can it fly")
        choose(page, "#fact-options", answer)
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
