from pathlib import Path

from tests.support.paths import FIXTURES
from wilkins_shared.tables.files.key_formats import read_key
from wilkins_shared.tables.files.source import Source

KEYS = FIXTURES / "keys"


def read(text):
    return read_key(Source(Path("key"), text.encode()))


def sample(name, *changes):
    """The key in a fixture, after each (old, new) replacement."""
    text = (KEYS / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return read(text)


def states(table, text):
    """[item][state]: the chance of each state of a choice, or None."""
    columns = list(map(table.question_pool.index, table.trait_named(text).questions))
    rows = table.chances((slice(None), columns)).tolist()
    return [[round(cell, 2) for cell in row] if row[0] == row[0] else None for row in rows]
