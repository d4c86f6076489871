import json

import pytest

from tests.release.golden import CASES, RECORD


@pytest.mark.parametrize("case", CASES)
def test_every_move_is_the_recorded_one(case):
    assert CASES[case]() == json.loads(RECORD.read_text())[case]
