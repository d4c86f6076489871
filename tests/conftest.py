import os
import re

import pytest

from tests.support.services import Services


@pytest.fixture
def services(tmp_path):
    with Services(tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def module_services(tmp_path_factory):
    with Services(tmp_path_factory.mktemp("services")) as started:
        yield started


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs what some tests need, and sets FAIL_ON_SKIP so that their skipping cannot go unseen."""
    report = yield
    pattern = os.environ.get("FAIL_ON_SKIP")
    if pattern and report.skipped and re.search(pattern, str(report.longrepr), re.IGNORECASE):
        report.outcome, report.longrepr = "failed", f"Skipped, though it must run here: {report.longrepr}"
    return report
