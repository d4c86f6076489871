"""`wilkins export page`, and the page as a player meets it."""

import base64
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.export.page.tables import graded
from tests.solver.games.playing import small_table, true_answer
from tests.solver.web.driving import PHONE, begin, enter, expect, press, settled
from tests.support.paths import FIXTURES
from tests.support.services import wilkins
from wilkins import Table
from wilkins.export.page import document
from wilkins.export.page.document import static_page
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.traits import Notes

pytestmark = pytest.mark.timeout(180)

DOT = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
TRICKY = "</script><!--<script>\u2028<img src=x onerror=alert(1)>&amp;\\1 `${x}` 🦉" + "long" * 20
TABLE = small_table()


def written(path, table, **options):
    path.write_bytes(static_page(table, **options).html.encode())
    return path.as_uri()


def truth(table, item, page):
    headline = page.text_content("#headline")
    kind, text = ("guess", headline[7:-2]) if "“" in headline else ("ask", headline)
    return true_answer(table, item, {"kind": kind, "text": text})


def test_a_game_from_disk_survives_a_reload_and_a_wrong_answer(visit, tmp_path):
    page = visit(written(tmp_path / "page.html", TABLE) + "#watch", offline=True)
    expect(page.get_by_text("Think of a thing.")).to_be_visible()
    expect(page.get_by_role("link")).to_have_count(0)
    first = begin(page)
    second = press(page, "2")
    page.reload()
    expect(page.locator("#headline")).to_have_text(second)
    expect(page.locator("#history b")).to_have_text(["probably"])
    settled(page)
    assert press(page, "u") == first != second
    press(page, "n" if truth(TABLE, "Item 9", page) == "yes" else "y")
    while page.is_visible("#answers"):
        press(page, truth(TABLE, "Item 9", page)[0])
    assert settled(page) == "It is “Item 9”."
    expect(page.locator("#history li").last).to_contain_text("Wilkins doubts this answer")


def test_a_lost_game_is_explained_and_nothing_is_said_to_be_kept(visit, tmp_path):
    page = visit(written(tmp_path / "page.html", TABLE, budget=4))
    begin(page)
    while page.is_visible("#answers"):
        press(page, "n")
    enter(page, "What was it?", "item 5")
    assert settled(page) == "So it was “Item 5”."
    expect(page.locator("#standing")).to_contain_text("Item 5")
    expect(page.locator("#verdict")).to_be_hidden()
    page.focus("#headline")
    assert press(page, "u") == "You win."
    assert press(page, "u").startswith("Is it")


def test_names_stay_text_and_fit_a_phone(visit, tmp_path):
    questions = [f"{question} {TRICKY}?" for question in TABLE.questions]
    table = replace(TABLE, items=[TRICKY, *TABLE.items[1:]], questions=questions)
    page = visit(written(tmp_path / "page.html", table, title=f"</body>{TRICKY}"), **PHONE)
    begin(page)
    while page.is_visible("#answers"):
        press(page, truth(table, TRICKY, page)[0])
        assert page.locator("html").evaluate("root => root.scrollWidth") <= PHONE["viewport"]["width"]
    assert page.text_content("#headline") == f"It is “{TRICKY}”."
    assert page.text_content("h1") == page.text_content("title") == f"</body>{TRICKY}"
    assert page.locator("img").count() == 0


def test_the_command_embeds_the_pictures_of_the_tables_own_folder(visit, tmp_path):
    folder = tmp_path / "key"
    folder.mkdir()
    (folder / "dot.gif").write_bytes(DOT)
    (tmp_path / "private.gif").write_bytes(b"private")
    (folder / "link.gif").symlink_to(tmp_path / "private.gif")
    pictures = ["link.gif", "absent.gif", "dot.gif", "https://example.org/remote.gif"]
    rows = [
        f"{colour} {size},{colour},{size}0-{size}3 mm,{picture * (colour == 'vert')},https://example.org/{size}"
        for colour in ("rouge", "bleu", "vert", "jaune", "gris", "noir")
        for size, picture in enumerate(pictures, 1)
    ]
    (folder / "key.csv").write_text("\n".join(["name,couleur,longueur,picture,link", *rows]))
    out = tmp_path / "site" / "key.html"
    result = wilkins("export", "page", "--table", folder / "key.csv", "--out", out, "--json")
    facts = json.loads(result.stdout)
    assert (facts["pictures"], facts["pictures_left_out"]) == (1, ["vert 1", "vert 2"])
    assert "remote.gif" in result.stderr and facts["bytes"] == out.stat().st_size
    assert out.read_bytes() == static_page(Table.load(folder / "key.csv")).html.encode()

    (folder / "dot.gif").unlink()
    page = visit(out.as_uri(), **PHONE)
    assert begin(page) == "couleur"
    page.locator("#options").get_by_text("vert").tap()
    enter(page, "Measured value (mm)", "31.5")
    assert settled(page) == "Is it “vert 3”?"
    expect(page.get_by_role("img", name="vert 3")).to_have_js_property("naturalWidth", 1)
    expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/3")


def test_pages_on_one_static_host_keep_their_own_games_and_play_in_a_sandbox(visit, tmp_path):
    written(tmp_path / "one.html", TABLE)
    written(tmp_path / "other.html", small_table(seed=1))
    (tmp_path / "blog.html").write_text(
        '<link rel="icon" href="data:,"><iframe sandbox="allow-scripts allow-forms" src="one.html"></iframe>'
    )
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{host.server_port}"
        try:
            page = visit(f"{site}/one.html")
            begin(page)
            second = press(page, "y")
            page.goto(f"{site}/other.html")
            begin(page)
            page.goto(f"{site}/one.html")
            expect(page.locator("#headline")).to_have_text(second)
            page.goto(f"{site}/blog.html")
            frame = page.frames[1]
            begin(frame)
            frame.click("[data-answer=yes]")
            assert settled(frame) == second
        finally:
            host.shutdown()


def test_a_thousand_graded_items_take_under_a_megabyte(tmp_path):
    assert len(static_page(graded(tmp_path, 1000, 218)).html.encode()) < 1_000_000


@pytest.mark.parametrize("shape", [(5_001, 2), (2, 2_001), (1_001, 1_000)])
def test_a_table_past_a_limit_is_refused_before_any_work(shape, monkeypatch):
    monkeypatch.delattr(document, "page_contents")
    with pytest.raises(TooLarge, match=f"this table is {shape[0]:,} × {shape[1]:,}"):
        static_page(small_table(*shape))


def test_too_many_bytes_of_pictures_are_refused(tmp_path, monkeypatch):
    (tmp_path / "dot.gif").write_bytes(DOT)
    monkeypatch.setattr(document, "MAX_PICTURE_BYTES", 10)
    with pytest.raises(TooLarge, match="MB of pictures"):
        static_page(replace(TABLE, notes=Notes(pictures={"Item 1": "dot.gif"}), folder=tmp_path))


@pytest.mark.parametrize("option", [{"budget": 0}, {"budget": 201}, {"noise": 0.5}])
def test_bad_options_are_refused(option):
    with pytest.raises(InvalidInput, match=next(iter(option))):
        static_page(TABLE, **option)


def test_the_page_never_replaces_a_table(tmp_path):
    result = wilkins("export", "page", "--table", tmp_path / "key.csv", "--out", tmp_path / "key.csv")
    assert result.returncode == 2 and "must end in .html" in result.stderr


def test_it_says_when_a_model_gave_answers():
    assert "5 of 16 are model-labelled" in static_page(Table.load(FIXTURES / "model-labelled-v1.csv")).html
    assert "model-labelled" not in static_page(Table.load(FIXTURES / "key.sdd.xml")).html
