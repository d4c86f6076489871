import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}


def settled(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page.inner_text("#headline")


def begin(page):
    page.get_by_role("button", name="Begin").click()
    expect(page.locator("#headline")).to_be_visible()
    return settled(page)


def enter(page, label, text):
    settled(page)
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def press(page, key):
    page.keyboard.press(key)
    return settled(page)


def history(page):
    """Each move's text and reply, the oldest first."""
    settled(page)
    rows = page.locator("#history li").evaluate_all(
        "rows => rows.map((row) => [row.firstChild.firstChild.data, row.querySelector('b').textContent])"
    )
    return [tuple(row) for row in reversed(rows)]


def find_question(page, text):
    """Types `text` into the box for facts, and presses Enter."""
    settled(page)
    if not page.get_by_label("Find the question").is_visible():
        page.get_by_text("Tell Wilkins something").click()
    enter(page, "Find the question", text)
    settled(page)


def choose(page, place, name):
    settled(page)
    page.locator(place).get_by_role("button", name=name, exact=True).click()
    return settled(page)


def tab_to(page, selector):
    """As someone with no mouse must."""
    settled(page)
    for _ in range(60):
        if page.locator(f"{selector}:focus").count():
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {selector}")


def fits(page):
    return page.locator("html").evaluate("root => root.scrollWidth") <= page.viewport_size["width"]
