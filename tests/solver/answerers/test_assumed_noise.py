from dataclasses import replace

import pytest

from wilkins import Table
from wilkins_shared.tables.table import Manifest
from wilkins_solver.answerers.assumed_noise import assumed_noise

BUILT = Manifest(oracle_id="o", store_id="s")


@pytest.mark.parametrize(
    ("manifest", "origin", "given", "expected"),
    [
        (BUILT, BUILT, (0.1, None), (0, 0)),
        (BUILT, replace(BUILT, store_id="other"), (None, None), (0.02, 0.15)),
        (BUILT, replace(BUILT, oracle_id="other"), (None, None), (0.02, 0.15)),
        (Manifest(), Manifest(), (None, None), (0.02, 0.15)),
        (Manifest(noise=0.001, margin_noise=0.07), None, (None, None), (0.001, 0.07)),
        (Manifest(noise=0.001, margin_noise=0.07), None, (0.0, None), (0, 0)),
    ],
)
def test_assumed_noise(manifest, origin, given, expected):
    table = replace(Table.from_margins(["a"], ["b?"], [[1.0]]), manifest=manifest)
    assert assumed_noise(table, origin, *given) == expected
