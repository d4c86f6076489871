import pytest

from wilkins_shared.tables.table import Table


@pytest.fixture
def load(tmp_path):
    def load(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Table.load(tmp_path / name, **options)

    return load
