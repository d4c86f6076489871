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
