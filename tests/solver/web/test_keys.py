"""An identification key on the page: choices, numbers, wording and pictures."""

import base64
from dataclasses import replace

import pytest

from tests.solver.web.driving import PHONE, begin, enter, expect, press, settled
from wilkins import Table
from wilkins_shared.tables.traits import Notes

pytestmark = pytest.mark.timeout(180)

DOT = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
COLOURS = ["rouge", "<b>bleu", "vert", "jaune", "gris", "noir"]
ROWS = [
    f"{colour} {size},{colour},{size * 10}-{size * 10 + 3} mm" for colour in COLOURS for size in range(1, 5)
]


@pytest.fixture(scope="module")
def key(module_services, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outer") / "key"
    folder.mkdir()
    (folder / "key.csv").write_text("\n".join(["name,couleur,longueur", *ROWS]))
    (folder / "dot.gif").write_bytes(DOT)
    (folder.parent / "private.gif").write_bytes(DOT)
    (folder / "link.gif").symlink_to(folder.parent / "private.gif")
    pictures = {"vert 3": "dot.gif", "vert 1": "link.gif", "vert 2": "absent.gif"}
    notes = Notes({"couleur": "Celle du dos."}, pictures, {"vert 3": "https://example.org/vert"})
    replace(Table.load(folder / "key.csv"), notes=notes).save(folder / "key.npz")
    return module_services.solver("--table", folder / "key.npz")


def test_a_key_is_played_on_a_phone_to_a_picture_and_a_link(visit, key):
    page = visit(key, **PHONE)
    assert begin(page) == "couleur"
    expect(page.locator("#verdict")).to_have_text("Celle du dos.")
    assert sorted(page.locator("#options > button").all_inner_texts()) == sorted([*COLOURS, "Don’t know"])
    expect(page.locator("#branches dt")).to_have_count(6)
    page.locator("#options").get_by_text("vert").tap()
    assert settled(page) == "longueur"
    assert page.locator("html").evaluate("root => root.scrollWidth") <= PHONE["viewport"]["width"]
    enter(page, "Measured value (mm)", "31.5")
    assert settled(page) == "Is it “vert 3”?"
    expect(page.get_by_role("img", name="vert 3")).to_have_js_property("naturalWidth", 1)
    expect(page.get_by_role("link", name="Read about it")).to_have_attribute(
        "href", "https://example.org/vert"
    )


def test_options_have_keys_and_can_be_volunteered(visit, key):
    page = visit(key)
    begin(page)
    assert press(page, "?") == press(page, "1") == "longueur"
    press(page, "a")
    page.get_by_text("Tell Wilkins something").click()
    enter(page, "to the question", "couleur")
    page.locator("#fact-options").get_by_text("gris").click()
    expect(page.locator("#leaders button").first).to_have_text("gris 1")


def test_pictures_come_only_from_the_tables_own_folder(key):
    assert key.get("/table/picture?item=VERT 3").content == DOT
    for item in ("vert 1", "vert 2", "vert 4"):
        assert "no picture" in key.call(f"/table/picture?item={item}", status=404)["message"]
