from itertools import combinations

import numpy as np
import pytest

from tests.export.printed_keys import can_differ, random_table
from tests.shared.tables.synthetic import named_table
from wilkins_solver.building import lookalikes
from wilkins_solver.building.lookalikes import covering_groups, lookalike_groups


def plain_groups(table):
    """Every set of items of which no two can differ, but for those within a larger one."""
    rows = range(len(table.items))
    alike = {pair for pair in combinations(rows, 2) if not can_differ(table, *pair)}
    groups = [()]
    for row in rows:
        groups += [(*group, row) for group in groups if all((other, row) in alike for other in group)]
    sets = [set(group) for group in groups if len(group) > 1]
    return sorted(sorted(group) for group in sets if not any(group < other for other in sets))


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_what_trying_every_set_does(seed):
    table = random_table(seed, 0.2)
    assert lookalike_groups(table) == plain_groups(table)


def test_past_its_limit_every_item_with_a_lookalike_is_still_listed(monkeypatch):
    table = named_table(np.random.default_rng(0).choice([-1, 0, 1], (40, 70), p=[0.8, 0.1, 0.1]))
    every = lookalike_groups(table)
    monkeypatch.setattr(lookalikes, "MAX_WORK", 1000)
    few = lookalike_groups(table)
    assert few == sorted(covering_groups(table)) and len(few) < len(every)
    assert set().union(*few) == set().union(*every)
