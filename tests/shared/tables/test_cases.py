from dataclasses import replace

import numpy as np
import pytest

from tests.shared.tables.contents import assert_same, contents
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.merging import merge_cases
from wilkins_shared.tables.table import Table

ROWS = """name,hums,colour,heat
a,yes,red,20
b,no,,35
c,,blue,
d,no,red,30
"""
CAUSES = ["Fan", "hose", "fan", "fan"]


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return Table.load(tmp_path / "rows.csv")


def test_cases_become_items_that_start_as_likely_as_they_were_common(rows):
    table = merge_cases(rows, CAUSES)
    assert (table.items, table.priors.tolist()) == (["Fan", "hose"], [3, 1])
    assert contents(table) == {"hums": [0.5, 0], "colour": ["blue+red", None], "heat": [(20, 30), 35]}
    assert table.cases.items.tolist() == [0, 1, 0, 0]
    np.testing.assert_equal(table.cases.ranges[:, 0, 0], [20, 35, np.nan, 30])


@pytest.mark.parametrize("questions", [None, ["hums"]])
def test_cases_are_stored_and_name_the_edition(rows, tmp_path, questions):
    rows = rows.select(questions=questions)
    table = merge_cases(rows, CAUSES, told=rows.answers == 1, lists_signs=True)
    table.save(tmp_path / "table.npz")
    stored = Table.load(tmp_path / "table.npz")
    assert_same(stored, table)
    np.testing.assert_equal(vars(stored.cases), vars(table.cases))
    without = replace(table, cases=None)
    assert stored.edition == table.edition != without.edition
    assert stored.digest == without.digest


def test_a_part_of_a_table_keeps_its_own_cases(rows):
    part = merge_cases(rows, CAUSES).select(["hose"], ["hums"])
    assert (part.cases.items.tolist(), part.cases.answers.tolist()) == ([0], [[0]])
    assert part.with_items(["belt"]).select(["belt"]).cases is None


def test_cases_of_another_table_are_refused(rows):
    with pytest.raises(InvalidInput, match="its own items and questions"):
        replace(rows.select(questions=["hums"]), cases=merge_cases(rows, CAUSES).cases)
