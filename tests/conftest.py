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
