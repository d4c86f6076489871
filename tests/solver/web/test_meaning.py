"""The history holds what the player said and nothing else, on the served page and on the exported one."""

import pytest

from tests.solver.web.driving import (
    PHONE,
    begin,
    choose,
    enter,
    expect,
    find_question,
    fits,
    history,
    press,
    settled,
    tab_to,
)
from tests.support.paths import CHECKOUT

pytestmark = pytest.mark.timeout(180)


@pytest.fixture(scope="module")
def animals(publish):
    return publish(CHECKOUT / "wilkins/data/animals.csv")


@pytest.fixture(scope="module")
def key(publish, tmp_path_factory):
    rows = [
        f"{colour} {size},{colour},{size}0-{size}3 mm,{size % 2 * 8 - 5} °C"
        for colour in ("red", "blue", "green", "grey", "black", "white")
        for size in range(1, 5)
    ]
    path = tmp_path_factory.mktemp("key") / "key.csv"
    path.write_text("\n".join(["name,colour,length,hardiness", *rows]))
    return publish(path)


def test_a_fact_has_the_answer_that_the_player_chose(visit, animals):
    page = visit(animals, **PHONE)
    begin(page)
    find_question(page, "it can't fly")
    choose(page, "#volunteer", "can it fly?")
    assert history(page) == [] and fits(page)
    choose(page, "#fact-options", "No")
    find_question(page, "Does it lay eggs")
    page.keyboard.press("Enter")
    assert history(page) == [("Can it fly?", "no")]
    choose(page, "#fact-options", "Probably")
    assert history(page) == [("Can it fly?", "no"), ("Does it lay eggs?", "probably")]


def test_typing_after_enter_stays_in_the_box(visit, animals):
    page = visit(animals)
    begin(page)
    press(page, "n")
    said = history(page)
    page.get_by_text("Why not something else?").click()
    page.get_by_text("Tell Wilkins something").click()
    more = " and runs, you know 12345"
    for box, text, kept in [
        ("Find the question", "it flies", "it flies"),
        ("Find the question", "can it fly?", "can it fly?"),
        ("Name any animal", "bees", "bees"),
        ("Name any animal", "dog", ""),
    ]:
        enter(page, box, text)
        settled(page)
        page.keyboard.type(more)
        expect(page.get_by_label(box)).to_have_value(kept + more)
        assert history(page) == said
    press(page, "Escape")
    press(page, "u")
    assert history(page) == []


def test_a_fact_and_a_whole_game_by_keyboard_alone(visit, animals):
    page = visit(animals)
    tab_to(page, "#begin")
    press(page, "Enter")
    tab_to(page, "#volunteer summary")
    press(page, "Enter")
    expect(page.get_by_label("Find the question")).to_be_focused()
    page.keyboard.type("no wings")
    press(page, "ArrowDown")
    press(page, "Enter")
    tab_to(page, "#fact-options button:last-child")
    question = press(page, "Enter")
    press(page, "4")
    assert history(page) == [("Does it have wings?", "no"), (question, "probably not")]
    while page.is_visible("#answers"):
        press(page, "n")
    tab_to(page, "#naming input")
    page.keyboard.type("wolves")
    assert press(page, "Enter") == "You win."
    press(page, "ArrowDown")
    assert press(page, "Enter") == "So it was “wolf”."
    tab_to(page, "#again")
    press(page, "Enter")
    expect(page.locator("#begin")).to_be_focused()


def test_search_finds_plurals_and_puts_the_best_first(visit, animals):
    page = visit(animals)
    begin(page)
    page.get_by_text("Why not something else?").click()
    page.get_by_text("Tell Wilkins something").click()
    items = {
        "bees": ["bumblebee", "honeybee"],
        "wolves": ["wolf"],
        "mice": ["mouse", "dormouse"],
        "geese": ["goose"],
        "butterflies": ["butterfly", "monarch butterfly"],
        "octopi": ["octopus"],
        "girafe": ["giraffe"],
        "eleph": ["elephant", "elephant seal"],
    }
    questions = {
        "is it a cat": ["is it in the cat family?"],
        "is it big": ["is it bigger than a human?"],
        "furry": ["does it have fur or hair?"],
        "has a hoof": ["does it have hooves?"],
        "lives in water": ["does it live in water?"],
        "it swims": ["is it a good swimmer?"],
    }
    for panel, cases in (("#why-not", items), ("#volunteer", questions)):
        for typed, best in cases.items():
            page.fill(f"{panel} input", typed)
            assert page.locator(f"{panel} .matches button").all_inner_texts()[: len(best)] == best, typed
    enter(page, "Name any animal", "molly")
    expect(page.locator("#why-not")).to_contain_text("Nothing in the table matches.")
    expect(page.locator("#standing")).to_be_empty()


def test_a_number_is_read_as_it_was_meant_or_asked_again(visit, key):
    page = visit(key)
    page.clock.install()
    begin(page)
    assert press(page, "1") == "length"
    for typed, complaint in [
        ("-4", "cannot be less than 0"),
        ("1,250", "Is that 1250 or 1.250?"),
        ("12 cm", "Type a number in mm"),
        ("1 250", "Type a number"),
        ("1e40", "Type a number"),
    ]:
        enter(page, "Measured value (mm)", typed)
        expect(page.locator(".measurement")).to_contain_text(complaint)
    assert len(history(page)) == 1
    for question, typed, said in [
        ("length", "12,5", "12.5 mm"),
        ("length", "15-30", "15–30 mm"),
        ("length", "30 mm to 15,5MM", "15.5–30 mm"),
        ("hardiness", "−5 - -2 °c", "-5–-2 °C"),
    ]:
        find_question(page, question)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
        page.keyboard.type(f"{typed}\n")
        expect(page.locator("#headline")).to_be_focused()
        page.keyboard.type("an1")  # keys that answer, but too soon to be meant so
        page.clock.resume()
        assert history(page)[-1] == (question, said)
    assert len(history(page)) == 5


def test_no_button_outlasts_its_question(visit, key):
    page = visit(key)
    begin(page)
    find_question(page, "colour")
    expect(page.get_by_role("button", name="green", exact=True)).to_have_count(2)
    assert choose(page, "#options", "green") == "length"
    expect(page.get_by_role("button", name="green", exact=True)).to_have_count(0)
    assert press(page, "a") == "Is it “green 1”?"
    expect(page.locator("#options button")).to_have_count(0)
