"""/ask and its bulk forms, on a real process."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.services import Script
from wilkins import Table

COMPUTED = "wilkins_cells_computed_total"


@pytest.fixture(scope="module")
def shared_script(tmp_path_factory):
    return Script(tmp_path_factory.mktemp("script") / "script.json")


@pytest.fixture(scope="module")
def oracle(module_services, shared_script):
    return module_services.oracle("--stub-script", shared_script.path, "--engine-timeout", 2)


@pytest.fixture
def faults(shared_script):
    yield shared_script
    shared_script.set()


def test_single_batch_and_grid_agree(oracle):
    items, questions = ["lion", "yeti", "Owl"], [f"question {number}?" for number in range(7)]
    grid = oracle.call("/ask/grid", {"animals": items, "questions": questions})
    cells = random.Random(0).choices([(i, j) for i in range(3) for j in range(7)], k=40)
    pairs = [{"item": f" {items[i].upper()} ", "question": questions[j]} for i, j in cells]
    batch = oracle.call("/ask/batch", {"pairs": pairs})
    assert batch["answers"] == [grid["answers"][i][j] for i, j in cells]
    assert batch["margins"] == [grid["margins"][i][j] for i, j in cells]
    assert set(batch["answers"]) == {"yes", "no"}
    single = oracle.call("/ask", {"animal": "owl", "question": questions[6]})
    assert single == {"answer": grid["answers"][2][6], "margin": grid["margins"][2][6]}


def test_empty_requests_get_empty_answers(oracle):
    assert oracle.call("/ask/batch", {"pairs": []})["answers"] == []
    assert oracle.call("/ask/grid", {"items": ["lion"], "questions": []})["answers"] == [[]]


def test_answers_outlive_a_kill_and_an_engine_that_changes_its_mind(oracle, faults):
    grid = {"items": ["lion", "not in the pool"], "questions": ["can it fly?", "is it free text?"]}
    before = oracle.call("/ask/grid", grid)
    faults.set(fault="flip")
    oracle.restart()
    assert oracle.call("/ask/grid", grid) == before
    assert (oracle.metric(COMPUTED), oracle.metric("wilkins_store_hits_total")) == (0, 4)


def test_concurrent_duplicates_are_computed_once(oracle, faults):
    faults.set(delay=0.2)
    computed = oracle.metric(COMPUTED)
    with ThreadPoolExecutor(12) as threads:
        replies = list(threads.map(oracle.call, ["/ask"] * 12, [{"item": "twin", "question": "same?"}] * 12))
    assert all(reply == replies[0] for reply in replies)
    assert oracle.metric(COMPUTED) == computed + 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"fault": "crash"}, "scripted crash"),
        ({"fault": "nan"}, "NaN"),
        ({"fault": "flip", "delay": 2.2}, "2 s"),
    ],
)
def test_a_failing_engine_gives_503_and_stores_nothing(oracle, faults, fault, cause):
    pair = {"item": "victim", "question": cause}
    faults.set(**fault)
    error = oracle.call("/ask", pair, status=503)
    assert error["code"] == "engine_failure" and cause in error["message"]
    faults.set()
    oracle.wait_until_ready()  # a slow batch outlasts the 503
    computed = oracle.metric(COMPUTED)
    oracle.call("/ask", pair)
    assert oracle.metric(COMPUTED) == computed + 1


def test_unparsed_replies_are_no_and_are_counted(oracle, faults):
    oracle.call("/ask", {"item": "mumbler", "question": "clear?"})
    faults.set(fault="unparsed")
    grid = oracle.call("/ask/grid", {"items": ["mumbler"], "questions": ["clear?", "vague?"]})
    assert (grid["unparsed"], grid["answers"][0][1], grid["margins"][0][1]) == ([1], "no", None)
    assert oracle.metric("wilkins_unparsed_replies_total") == 1


def test_a_recorded_oracle_serves_its_table_and_nothing_else(services, tmp_path):
    margins = [[1.5, -2.0], [np.nan, 0.5]]
    Table.from_margins(["Barn Owl", "cat"], ["Can it fly?", "is it a pet?"], margins).save(tmp_path / "t.npz")
    oracle = services.oracle("--table", tmp_path / "t.npz", engine="recorded")
    assert oracle.call("/pools") == {
        "items": ["Barn Owl", "cat"],
        "questions": ["Can it fly?", "is it a pet?"],
    }
    assert oracle.call("/ask", {"item": "barn owl", "question": "can it fly?"}) == {
        "answer": "yes",
        "margin": 1.5,
    }
    assert (
        oracle.call("/ask", {"item": "barn ow", "question": "can it fly?"}, 422)["nearest"][0] == "Barn Owl"
    )
    assert oracle.call("/ask", {"item": "cat", "question": "can it fly?"}, 422)["code"] == "unknown_cell"

    oracle.call("/games", {"item": "cat", "id": "g"})
    refusal = oracle.call("/games/g/ask", {"question": "can it fly?"}, 422)
    assert refusal["code"] == "unknown_cell" and "cat" not in refusal["message"]
    assert oracle.call("/games/g")["queries_used"] == 0
