import pytest

from tests.solver.web.conftest import browser as browser


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a script error, a blocked resource or any request but for the page."""
    faults, contexts = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
