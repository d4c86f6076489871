from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from wilkins_oracle.engines.stub import StubEngine
from wilkins_shared.errors import EngineFailure, InvalidInput

CELLS = [("lion", "can it fly?")]


def test_the_stub_keeps_its_released_id():
    assert StubEngine().identity.oracle_id == "863d30a145b0f45d"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"fault": "crahs"}', "no fault 'crahs'.*crash"),
        ('{"fault": ["crash"]}', "no fault"),
        ('{"dealy": 1}', "no setting 'dealy'"),
        ('{"delay": "1"}', "number of seconds"),
        ('{"delay": -1}', "number of seconds"),
        ('"crash"', "is an object"),
        ("{fault: crash}", "line 1 column 2"),
    ],
)
def test_a_misspelt_script_is_refused_at_the_start_and_later(script, text, cause):
    running = StubEngine(script=script.path)
    script.path.write_text(text)
    with pytest.raises(InvalidInput, match=f"script.json.*{cause}"):
        StubEngine(script=script.path)
    with pytest.raises(EngineFailure, match=f"script.json.*{cause}"):
        running.answer(CELLS)


def test_a_hang_lasts_until_the_script_changes(script):
    script.set(fault="hang")
    with ThreadPoolExecutor(1) as threads:
        reply = threads.submit(StubEngine(script=script.path).answer, CELLS)
        ended_early = wait([reply], timeout=0.2).done
        script.set()
    assert not ended_early and reply.result() == StubEngine().answer(CELLS)
