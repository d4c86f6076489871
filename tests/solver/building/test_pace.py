from types import SimpleNamespace

import pytest

from wilkins_solver.building.pace import PROMISED_SHARE, Pace


@pytest.mark.parametrize("first_seconds", [30, 0.001], ids=["a slow start", "stored answers"])
def test_the_speed_is_that_of_the_later_cells(first_seconds):
    clock = SimpleNamespace(now=5)
    pace = Pace(100, lambda: clock.now)
    assert pace.cells_in(10) is None
    for seconds in (first_seconds, 2, 2, 2):
        clock.now += seconds
        pace.record(100)
    assert pace.cells_in(10) == pytest.approx(PROMISED_SHARE * 500, abs=1)
    assert pace.seconds_left() == pytest.approx(94 - first_seconds)
    clock.now += 100
    assert pace.seconds_left() == pace.cells_in(pace.seconds_left()) == 0
