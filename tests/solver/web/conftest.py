import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a solver's page. The test fails on a script error, a blocked resource or a request elsewhere."""
    faults, contexts = [], []

    def open_page(solver, mode="think", path="", **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda request: (
                request.url.removeprefix("blob:").startswith(solver.url) or faults.append(request.url)
            ),
        )
        page.goto(f"{solver.url}/{path}#{mode}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
