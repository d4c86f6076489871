"""Identifying what the player cannot name, on the served page and on the exported one."""

import re
from dataclasses import replace

import pytest
from PIL import Image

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
from wilkins import Table
from wilkins_shared.tables.traits import Notes

pytestmark = pytest.mark.timeout(180)

COLOURS = ("brown", "grey", "red", "<b>white", "black", "green")
SHAPES = ("round", "oval", "long")
NESTS = ("moss", "twigs", "mud", "down")
SHEET = [
    "name,colour,length,egg,nest",
    "cost,1,1.2,2,2",
    *(
        f"{colour} {size} {shape},{colour},{size}00-{size}20 mm,{shape},{NESTS[(at + kind + size) % 4]}"
        for at, colour in enumerate(COLOURS)
        for size in (1, 3)
        for kind, shape in enumerate((SHAPES[at % 3], SHAPES[(at + 1) % 3]))
    ),
]


@pytest.fixture(scope="module")
def key(publish, tmp_path_factory):
    folder = tmp_path_factory.mktemp("key")
    (folder / "key.csv").write_text("\n".join(SHEET))
    table = Table.load(folder / "key.csv")
    for name, width in (("state", 30), ("item", 900)):
        Image.new("RGB", (width, 20), "peru").save(folder / f"{name}.png")
    colour = table.trait_named("colour")
    notes = Notes(
        pictures=dict.fromkeys(table.items, "item.png"),
        links={item: f"https://example.org/{number}" for number, item in enumerate(table.items)},
        descriptions={item: f"Unlike any but {item}." for item in table.items},
        state_pictures={colour.questions[colour.options.index("brown")]: "state.png"},
    )
    replace(table, notes=notes).save(folder / "key.npz")
    return publish(folder / "key.npz", identify=True)


def is_no_game(page):
    return not re.search(
        r"\b(win|game|score|scored|move|play)\b|Is it “", page.inner_text("main"), re.IGNORECASE
    )


def test_ticks_and_a_range_on_a_phone_lead_to_the_likely_items(visit, key):
    page = visit(key, "identify", **PHONE)
    expect(page.get_by_role("heading", name="Identify a thing.")).to_be_visible()
    assert begin(page) == "colour" and is_no_game(page)
    expect(page.locator("#options button:has-text('brown') img")).to_have_js_property("naturalWidth", 30)
    choose(page, "#options", "Several of these…")
    expect(page.get_by_role("button", name="Answer")).to_be_disabled()
    for colour in ("grey", "red", "brown", "red"):
        page.get_by_label(colour, exact=True).tap()
    assert history(page) == [] and fits(page)
    choose(page, "#options", "Answer")
    while page.is_visible("#options"):
        if settled(page) == "length":
            enter(page, "Measured value (mm)", "95-115")
        else:
            choose(page, "#options", "Don’t know")
        settled(page)
    told = [row for row in history(page) if row[1] != "don't know"]
    assert told == [("colour", "brown or grey"), ("length", "95–115 mm")]
    assert settled(page) == "Your answers do not settle it." and is_no_game(page)
    entries = page.locator("#result .likely li")
    items = entries.locator("h3 > :first-child").all_inner_texts()
    assert sorted(items[:4]) == ["brown 1 oval", "brown 1 round", "grey 1 long", "grey 1 oval"]
    for entry, item in zip(entries.all(), items, strict=True):
        expect(entry).to_contain_text(f"Unlike any but {item}.")
        expect(entry.get_by_role("img")).to_have_js_property("naturalWidth", 900)
        expect(entry.get_by_role("link")).to_have_attribute("href", re.compile("^https://example.org/"))
    assert fits(page)


def test_by_keyboard_what_parts_the_runner_up_settles_it(visit, key):
    page = visit(key, "identify")
    tab_to(page, "#begin")
    press(page, "Enter")
    press(page, "+")
    press(page, page.locator("#options label", has_text="brown").get_attribute("aria-keyshortcuts"))
    press(page, "Enter")
    while page.is_visible("#options"):
        press(page, "a" if settled(page) == "length" else "?")
    assert history(page)[0] == ("colour", "brown") and settled(page) == "Your answers do not settle it."
    names, first, second = (row.split("\t") for row in page.locator("#result tr").all_inner_texts())
    assert names[1:] == ["brown 1 round", "brown 1 oval"]
    assert sorted([first, second]) == [["egg", "round", "oval"], ["nest", "twigs", "mud"]]
    tab_to(page, "#result td button")
    press(page, "Enter")
    tab_to(page, f"#fact-options button:text-is('{first[2]}')")
    press(page, "Enter")
    expect(page.locator("#result h3").first).to_contain_text(names[2])
    find_question(page, second[0])
    assert choose(page, "#fact-options", second[2]) == f"It is most likely “{names[2]}”." and is_no_game(page)
    page.reload()
    expect(page.locator("#verdict")).to_have_text(re.compile(r"The chance of that is >?9\d%\."))
    settled(page)
    assert press(page, "u") == "Your answers do not settle it."


def test_a_log_of_cases_opens_as_an_identification(visit, services, tmp_path):
    cases = ["flu,yes,no", "flu,yes,yes", "flu,yes,no", "measles,no,yes", "measles,yes,yes", "cold,no,no"]
    (tmp_path / "cases.csv").write_text("\n".join(["cause,has it a fever?,has it a rash?", *cases]))
    Table.load(tmp_path / "cases.csv", names="cause", merge_rows=True).save(tmp_path / "cases.npz")
    page = visit(services.solver("--table", tmp_path / "cases.npz"), "")
    expect(page.get_by_role("heading", name="Identify a thing.")).to_be_visible()
    page.get_by_role("link", name="You think").click()
    page.get_by_role("link", name="Identify it.").click()
    expect(page.get_by_role("heading", name="Identify a thing.")).to_be_visible()
    settled(page)
    begin(page)
    while page.is_visible("#answers"):
        press(page, "y" if "fever" in settled(page) else "n")
    expect(page.locator("#result h3").first).to_contain_text("flu")
    assert is_no_game(page)


def test_answers_that_fit_nothing_are_shown_with_their_conflict(visit, publish, tmp_path):
    rows = [
        f"{mark},{','.join([mark] * 8)}"
        for mark in ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew")
    ]
    (tmp_path / "key.csv").write_text("\n".join(["name," + ",".join(f"part {n}" for n in range(8)), *rows]))
    Table.load(tmp_path / "key.csv", layout="rows").save(tmp_path / "key.npz")
    page = visit(publish(tmp_path / "key.npz", identify=True), "identify")
    begin(page)
    for number, row in enumerate(rows):
        find_question(page, f"part {number}")
        choose(page, "#fact-options", row.split(",")[0])
    assert settled(page) == "It is probably none of these."
    expect(page.locator("#result .clashes li").first).to_contain_text("and the table says")
