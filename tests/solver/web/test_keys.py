"""An identification key on the page: choices, numbers, wording and pictures."""

import base64
from dataclasses import replace

import pytest

from tests.solver.web.driving import PHONE, begin, enter, expect, find_question, fits, press, settled
from tests.support.services import wait_until, wilkins
from wilkins import Table
from wilkins_shared.tables.traits import Notes

pytestmark = pytest.mark.timeout(180)

DOT = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
COLOURS = ["rouge", "<b>bleu", "vert", "jaune", "gris", "noir"]
ROWS = [
    f"{colour} {size},{colour},{size * 10}-{size * 10 + 3} mm" for colour in COLOURS for size in range(1, 5)
]


@pytest.fixture(scope="module")
def key_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outer") / "key"
    folder.mkdir()
    (folder / "key.csv").write_text("\n".join(["name,couleur,longueur", *ROWS]))
    (folder / "dot.gif").write_bytes(DOT)
    (folder.parent / "private.gif").write_bytes(DOT)
    (folder / "link.gif").symlink_to(folder.parent / "private.gif")
    (folder / "cut.gif").write_bytes(DOT[:15])
    notes = Notes(
        help={"couleur": "Celle du dos."},
        pictures={"vert 3": "dot.gif", "vert 1": "link.gif", "vert 2": "absent.gif", "gris 1": "cut.gif"},
        links={"vert 3": "https://example.org/vert"},
        second_names={"vert 3": "Viridis <i>tertius"},
        descriptions={"vert 3": "Comme vert 2, mais <b>plus long."},
    )
    replace(Table.load(folder / "key.csv"), notes=notes).save(folder / "key.npz")
    return folder / "key.npz"


@pytest.fixture(scope="module")
def key(publish, key_file):
    return publish(key_file)


def test_a_key_is_played_on_a_phone_to_a_picture_and_a_link(visit, key):
    page = visit(key, **PHONE)
    assert begin(page) == "couleur"
    expect(page.locator("#verdict")).to_have_text("Celle du dos.")
    assert sorted(page.locator("#options > button").all_inner_texts()) == sorted(
        [*COLOURS, "Several of these…", "Don’t know"]
    )
    expect(page.locator("#branches dt")).to_have_count(6)
    page.locator("#options").get_by_text("vert").tap()
    assert settled(page) == "longueur"
    assert fits(page)
    enter(page, "Measured value (mm)", "31.5")
    assert settled(page) == "Is it “vert 3”?"
    expect(page.get_by_role("img", name="vert 3")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("#portrait p")).to_have_text(
        ["Viridis <i>tertius", "Comme vert 2, mais <b>plus long."]
    )
    expect(page.locator("#leaders button").first).to_have_text("vert 3 Viridis <i>tertius")
    expect(page.get_by_role("link", name="Read about it")).to_have_attribute(
        "href", "https://example.org/vert"
    )


def test_options_have_keys_and_can_be_volunteered(visit, key):
    page = visit(key)
    begin(page)
    assert press(page, "?") == press(page, "1") == "longueur"
    press(page, "a")
    find_question(page, "couleur")
    page.locator("#fact-options").get_by_text("gris").click()
    expect(page.locator("#leaders button").first).to_have_text("gris 1")
    page.get_by_text("Why not something else?").click()
    enter(page, "Name any thing", "viridis")
    expect(page.locator("#why-not .matches button").first).to_have_text("vert 3 Viridis <i>tertius")


def test_a_picture_that_cannot_be_shown_is_named_with_its_reason(services, key_file, tmp_path):
    solver = services.solver("--table", key_file)
    export = wilkins("export", "page", "--table", key_file, "--out", tmp_path / "key.html")
    assert "leaves out 3 of the table's pictures" in export.stdout
    reasons = {"vert 1": "It lies outside", "vert 2": "There is no such file", "gris 1": "It is damaged"}
    for item, reason in reasons.items():
        warning = f"of {item!r}, cannot be shown. {reason}"
        assert warning in export.stderr
        wait_until(lambda warning=warning: warning in solver.log)
        assert reason in solver.call(f"/table/picture?item={item}", status=404)["message"]
    assert solver.get("/table/picture?item=VERT 3").headers["content-type"] == "image/gif"
    assert "no picture" in solver.call("/table/picture?item=vert 4", status=404)["message"]
