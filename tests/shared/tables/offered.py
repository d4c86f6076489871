"""Follows the commands that a refusal offers, as a user would."""

import shlex

import pytest
from typer.testing import CliRunner

from wilkins.cli import app
from wilkins_shared.tables.formats import Ambiguous
from wilkins_shared.tables.table import Table


def offered(path, **options):
    """The refusal's message, and by its options, the table that each of its commands writes."""
    with pytest.raises(Ambiguous) as refusal:
        Table.load(path, **options)
    lines, tables = str(refusal.value).splitlines(), {}
    assert lines[-1].startswith("  wilkins table convert ")
    for words in (shlex.split(line) for line in lines if line.startswith("  wilkins ")):
        assert CliRunner().invoke(app, words[1:]).exit_code == 0
        tables[" ".join(words[5:])] = Table.load(words[4])
    return str(refusal.value), tables
