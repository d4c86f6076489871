import compileall
import gc
import os
import re
import secrets

import pytest

from tests.support.paths import CHECKOUT
from tests.support.postgres import postgres_server
from tests.support.services import Script, Services


@pytest.fixture
def services(tmp_path):
    with Services(tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def module_services(tmp_path_factory):
    with Services(tmp_path_factory.mktemp("services")) as started:
        yield started


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path / "script.json")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    import psycopg

    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path}/test.db"


def pytest_configure():
    """Under PYTHONDONTWRITEBYTECODE, each of some 600 processes would otherwise compile the source anew."""
    for folder in ("wilkins", "shared", "oracle_service", "solver_service"):
        compileall.compile_dir(CHECKOUT / folder, quiet=2)
    gc.set_threshold(50_000)  # as a service does; each full collection walks all of torch


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a time limit to pass."""
    return (yield) + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs what some tests need, and sets FAIL_ON_SKIP so that their skipping cannot go unseen."""
    report = yield
    pattern = os.environ.get("FAIL_ON_SKIP")
    if pattern and report.skipped and re.search(pattern, str(report.longrepr), re.IGNORECASE):
        report.outcome, report.longrepr = "failed", f"Skipped, though it must run here: {report.longrepr}"
    return report
