import shutil
from pathlib import Path

import pytest

from wilkins import Table
from wilkins.export.page.document import static_page

# The first is the same engine, but spends no time on drawing a window for each page.
BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run, since Playwright holds this thread's event loop while it is open."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a service's page, or a file. A script error, a blocked resource or a request elsewhere fails."""
    faults, contexts = [], []

    def open_page(place, mode="think", path="", **options):
        home = place.as_uri() if isinstance(place, Path) else f"{place.url}/"
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request", lambda sent: sent.url.removeprefix("blob:").startswith(home) or faults.append(sent.url)
        )
        page.goto(f"{home}{path}#{mode}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module", params=["served", "exported"])
def publish(request, module_services, tmp_path_factory):
    """Puts a table's file where `visit` can open it, in each of the two ways."""

    def published(table, **options):
        if request.param == "served":
            return module_services.solver("--table", table)
        page = tmp_path_factory.mktemp("site") / "page.html"
        page.write_bytes(static_page(Table.load(table), **options).html.encode())
        return page

    return published
