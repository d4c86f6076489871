"""A person saves the sheet while `table fill` or `table suggest` runs, which then goes on from that."""

import itertools
import subprocess
import threading

import pytest

from tests.solver.building.suggesting.test_suggest import oracle as oracle
from tests.solver.building.suggesting.test_suggest import scripted_model, truth
from tests.solver.building.suggesting.test_suggest import server as server
from tests.support.services import WILKINS, wait_until
from wilkins import Table

_batches = itertools.count()


@pytest.fixture
def gadgets():
    """None is in the oracle's store yet."""
    first = 16 * next(_batches)
    return [f"gadget {first + number}" for number in range(16)]


@pytest.fixture
def meanwhile(server, oracle, monkeypatch):
    def run(command, source, out, save, when=lambda: True):
        held, released = threading.Event(), threading.Event()

        def stalling(body):
            if "gadget" in body["messages"][0]["content"] and when():
                held.set()
                released.wait()
            return scripted_model(body)

        monkeypatch.setattr(server, "model", stalling)
        arguments = [*WILKINS, "table", command, source, "--oracle", oracle.url, "--out", out]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            try:
                wait_until(held.is_set)
                save()
            finally:
                released.set()
            said = process.communicate()[1].decode()
        assert process.returncode == 0 and "saved meanwhile" in said, said
        return Table.load(out)

    return run


def sheet_of(gadgets, first_row="?,yes"):
    rows = [
        "name,Is it red?,Is it mine?",
        f"{gadgets[0]},{first_row}",
        *(f"{name},?,no" for name in gadgets[1:]),
    ]
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("command", ["fill", "suggest"])
@pytest.mark.parametrize("out_name", ["sheet.csv", "other.csv"])
def test_an_edit_of_the_source_is_in_the_result(meanwhile, gadgets, tmp_path, command, out_name):
    (sheet := tmp_path / "sheet.csv").write_text(sheet_of(gadgets))
    edited = sheet_of(gadgets, "yes,no")  # the model would say no
    table = meanwhile(command, sheet, tmp_path / out_name, lambda: sheet.write_text(edited))
    assert table.answers[0, :2].tolist() == [1, 0] and not table.model_labelled[0, :2].any()
    assert table.model_labelled[1:].any(axis=1).all()
    assert edited in [path.read_text() for path in tmp_path.glob("sheet*.csv")]


def test_a_save_from_a_window_that_never_showed_the_new_questions_bars_none(meanwhile, gadgets, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(before := sheet_of(gadgets))
    edited = sheet_of(gadgets, "?,no")
    table = meanwhile(
        "suggest", sheet, sheet, lambda: sheet.write_text(edited), when=lambda: sheet.read_text() != before
    )
    assert table.answers[0, 1] == 0
    assert {"Does it hum?", "Can it float?", "Is it sharp?"} <= set(table.questions)


def test_an_edit_of_the_output_stands_though_it_contradicts_the_source(meanwhile, gadgets, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(sheet_of(gadgets))
    (out := tmp_path / "out.csv").write_text(sheet_of(gadgets))
    table = meanwhile("fill", sheet, out, lambda: out.write_text(sheet_of(gadgets, "?,no")))
    assert table.answers.tolist() == [[truth(name, "Is it red?"), 0] for name in gadgets]
