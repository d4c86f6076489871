import pytest

from tests.solver.games.playing import small_table


@pytest.fixture(scope="module")
def table():
    return small_table()


@pytest.fixture(scope="module")
def table_file(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table.npz"
    table.save(path)
    return path


@pytest.fixture(scope="module")
def solver(module_services, table_file):
    return module_services.solver("--table", table_file)
