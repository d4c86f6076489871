"""`wilkins table fill`, against real oracles, and what is made of a model's replies."""

import json
import os
import signal
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from tests.shared.tables.contents import assert_same, contents
from tests.shared.tables.synthetic import named_table
from tests.support.services import WILKINS, wait_until, wilkins
from wilkins import Table
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import InvalidInput
from wilkins_solver.building.blanks import Blanks, least_certain
from wilkins_solver.building.phrasing import as_question
from wilkins_solver.building.working_copy import WorkingCopy

TOOLS = """name,sharp,material,blades,length (cm),class,photo,prior,notes
question,,What is it made of?,,,,,,
help,At the edge.,,,,,,,
cost,2,1,1,1,1,,,
saw,yes,steel; wood,1,40-60,1,img/saw.jpg,3,from my father
mallet,no,wood,0,30,2,,1,
shears,0.75,,2,,1,,1,"needs oil, =soon"
chisel,,steel,,15-25,,,2,
"""


@pytest.fixture(scope="module")
def oracle(module_services):
    return module_services.oracle()


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "tools.csv").write_text(TOOLS)
    return tmp_path / "tools.csv"


def fill(source, oracle, out, *options):
    done = wilkins("table", "fill", source, "--oracle", oracle.url, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("name", ["tools.csv", "filled.xlsx", "filled.npz"])
def test_only_blanks_are_asked_and_the_rest_stays(oracle, sheet, name):
    before, out = Table.load(sheet), sheet.with_name(name)
    done = fill(sheet, oracle, out, "--json")
    facts, after = json.loads(done.stdout), Table.load(out)
    asked = before.blanks & ["class" not in text for text in before.questions]
    assert facts["cells_asked"] == asked.sum() and "'class' stays blank" in done.stderr
    np.testing.assert_equal(after.model_labelled, asked)
    np.testing.assert_equal(after.chances(~asked), before.chances(~asked))
    assert (after.notes, after.priors.tolist(), after.costs.tolist()) == (
        before.notes,
        before.priors.tolist(),
        before.costs.tolist(),
    )
    for text, cells in contents(before).items():
        for old, new in zip(cells, contents(after)[text], strict=True):
            assert new == old or (old is None and new is not None)
    reply = oracle.call(
        "/ask/batch",
        {"pairs": [{"item": "chisel", "question": facts["reworded"]["sharp"]}], "any_subject": True},
    )
    assert after.margins[3, 0] == np.float32(reply["margins"][0])
    assert len(facts["least_certain"]) == 4
    if out == sheet:
        assert sheet.with_name("tools.before-fill.csv").read_text() == TOOLS
        assert '"needs oil, =soon"' in sheet.read_text() and "part of" not in sheet.read_text()


def test_a_recorded_oracle_with_no_margins(services, tmp_path):
    truth = Table(["owl", "cow"], ["feathers", "horns"], np.eye(2))
    truth.save(tmp_path / "truth.npz")
    (tmp_path / "mine.csv").write_text("name,feathers,horns\nowl,,0\ncow,0,\n")
    recorded = services.oracle("--table", tmp_path / "truth.npz", engine="recorded")
    said = fill(tmp_path / "mine.csv", recorded, tmp_path / "out.csv").stdout
    assert "gives no margins" in said and "last column, 'model-labelled'" in said
    assert_same(Table.load(tmp_path / "out.csv"), replace(truth, model_labelled=np.eye(2)))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_fill_goes_on(services, script, tmp_path, how):
    source, out = tmp_path / "table.npz", tmp_path / "out.csv"
    named_table(np.eye(100, 50) - 1).save(source)
    script.set(delay=0.25)
    slow = services.oracle("--stub-script", script.path)
    command = [*WILKINS, "table", "fill", str(source), "--oracle", slow.url, "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as filling:
        wait_until(out.exists)
        filling.send_signal(how)
    left = Table.load(out).blanks.sum()
    assert 0 < left < 4950 and filling.returncode in (130, -signal.SIGKILL)
    script.set()
    assert json.loads(fill(source, slow, out, "--json").stdout)["cells_asked"] == left
    assert Table.load(out).model_labelled.sum() == 4950


def test_no_other_work_is_written_over(sheet):
    (other := sheet.with_name("other.csv")).write_text(TOOLS.replace("saw,yes", "saw,no"))
    with pytest.raises(InvalidInput, match="Give --out another name"):
        WorkingCopy(sheet, other).from_table()
    with pytest.raises(InvalidInput, match="must end in"):
        WorkingCopy(sheet, sheet.with_suffix(".json"))


def test_work_goes_on_from_a_sorted_copy(sheet, caplog):
    table = Table.load(sheet)
    table.select(table.items[::-1]).save(other := sheet.with_name("other.csv"))
    os.utime(other, (0, 0))
    assert WorkingCopy(sheet, other).from_table().items == table.items[::-1]
    assert "was saved more recently" in caplog.text


YES, NO, NEITHER = Verdict(True), Verdict(False), Verdict(False, parsed=False)


def replied(tmp_path, cells, replies):
    """The table after these replies about a last item, each a verdict or a margin."""
    rows = "".join(f"item {row},{cell}\n" for row, cell in enumerate([*cells, "?"]))
    (tmp_path / "table.csv").write_text("name,trait\n" + rows)
    blanks = Blanks(Table.load(tmp_path / "table.csv"))
    verdicts = [each if isinstance(each, Verdict) else Verdict(each > 0, each) for each in replies]
    blanks.record(np.full(len(replies), len(cells)), np.arange(len(replies)), verdicts)
    return blanks.filled()


@pytest.mark.parametrize(
    ("cells", "replies", "value"),
    [
        (["yes", "no"], [NEITHER], None),
        (["blue", "red", "tan"], [2, 5, -1], "red"),
        (["blue", "red", "tan"], [-4, -5, -1], "tan"),
        (["blue", "red", "tan"], [YES, NO, YES], "blue+tan"),
        (["blue", "red", "tan"], [NO, NO, NO], None),
        (["blue", "red", "tan"], [NO, YES, NEITHER], None),
        (["blue", "red", "tan"], [9], None),  # stopped part of the way
        ([1.5, 2.5, 3.5, 4.5], [4, -1, 3], 4.5),  # at least 2.5, 3.5 and 4.5
        ([1.5, 2.5, 3.5, 4.5], [4, -3, 1], 2.5),
        ([1.5, 2.5, 3.5], [NO, YES], None),
    ],
)
def test_replies_settle_on_one_value(tmp_path, cells, replies, value):
    table = replied(tmp_path, cells, replies)
    assert contents(table)["trait"][-1] == value
    assert table.model_labelled[-1].tolist() == [value is not None] * len(table.questions)


def test_the_cells_with_least_support_come_first(tmp_path):
    table = named_table(margins=[[4, -0.5], [0.1, 2]])
    table = replace(table, model_labelled=[[1, 1], [0, 1]])
    assert [cell.margin for cell in least_certain(table, 2)] == [-0.5, 2]
    overruled = replied(tmp_path, ["blue", "red", "tan"], [2, 5, -1])
    assert least_certain(overruled, 9) == [("item 3", "is its trait blue?", "no", 2)]


@pytest.mark.parametrize(
    ("heading", "question"),
    [
        ("Can it fly?", "Can it fly?"),
        ("会飞吗\uff1f", "会飞吗\uff1f"),
        ("Is it alive", "is it alive?"),
        ("has_fur", "does it have fur?"),
        ("canSwim", "can it swim?"),
        ("legs: 4", "does it have 4 legs?"),
        ("colour=red", "is its colour red?"),
        ("Feathers?", 'does the feature "feathers" apply to it?'),
    ],
)
def test_headings_are_put_as_questions(heading, question):
    assert as_question(heading) == question


def test_a_filled_sheet_holds_all_that_the_original_held(oracle, tmp_path):
    texts = [
        "My tools",
        "https://example.org/saw.jpg",
        "Fix",
        "Oil the blade and hang it up to dry.",
        "T17",
        "By Ann",
    ]
    (tmp_path / "in.csv").write_text(
        "{0}\n\nname,is it sharp?,photo,{2},id\nsaw,no,{1},{3},{4}\naxe,,,,T18\n\n{5}\n".format(*texts)
    )
    fill(tmp_path / "in.csv", oracle, tmp_path / "out.csv")
    assert all(text in (tmp_path / "out.csv").read_text() for text in texts)
    assert Table.load(tmp_path / "out.csv").known_cells == 2
