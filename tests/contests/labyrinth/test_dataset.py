import re
from dataclasses import astuple

import numpy as np
import pytest

from tests.contests.labyrinth.small import SMALL, small_dataset
from wilkins.contests.labyrinth.dataset import Dataset
from wilkins.contests.labyrinth.generate import generate_dataset
from wilkins.contests.labyrinth.synthetic import make_world
from wilkins_shared.errors import InvalidInput


@pytest.fixture
def folder(tmp_path):
    return small_dataset(tmp_path)


def edit(path, change):
    before = path.read_text()
    assert change(before) != before
    path.write_text(change(before))


def contents(folder, columns=()):
    return astuple(Dataset(folder, columns).instance())


def upside_down(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


def packed(text):
    rows = [line.split(",") for line in text.splitlines()[1:]]
    lines = [f"{row[1]},{row[2]},{''.join(colour[0].upper() for colour in row[3:])}" for row in rows]
    return "\n".join(["target_id,receiver,responses", *lines])


def test_the_files_hold_what_was_generated(folder):
    rng = np.random.default_rng(3)
    world = make_world(rng, "gated", SMALL)
    calibration, (dev, receivers) = world.calibration(rng), world.dev_cases(rng)
    expected = (SMALL, world.candidates, world.probes, calibration + dev.readings(receivers))
    np.testing.assert_equal(contents(folder), tuple(map(astuple, expected)))
    final = Dataset(folder).cases(folder / "final_cases.csv")
    np.testing.assert_equal(astuple(final), astuple(world.final_cases(rng, 1000)))
    familiar = Dataset(folder).instance().familiar[final.targets]
    assert familiar.tolist() == [split == "unseen-drift" for split in final.splits]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("candidates.csv", upside_down),
        ("candidates.csv", lambda text: text.replace(",", ";").replace(".", ",")),
        (
            "candidates.csv",
            lambda text: "\ufeffMy candidates\n\n" + text.replace("candidate_id,family", "ID,Family ID"),
        ),
        (
            "probes.csv",
            lambda text: re.sub(r"(?m)^(\d+),", r"\1,P\1,", text).replace("probe_id", "probe_index,name"),
        ),
        (
            "calibration.csv",
            lambda text: text.replace("red", "0").replace("amber", "1").replace("green", "2"),
        ),
        ("calibration.csv", lambda text: text.upper().replace("RESPONSE", "Colour").replace(",", "\t")),
        ("dev_cases.csv", lambda text: text.replace("probe_", "p")),
        ("dev_cases.csv", packed),
        ("contract.json", lambda text: text.replace('"candidates"', '"n_candidates"')),
    ],
)
def test_other_spellings_read_alike(folder, name, change):
    clean = contents(folder)
    edit(folder / name, change)
    np.testing.assert_equal(contents(folder), clean)


def test_an_unknown_heading_is_explained_and_can_be_mapped(folder):
    clean = contents(folder)
    edit(folder / "probes.csv", lambda text: text.replace("cost", "Tariff"))
    with pytest.raises(InvalidInput, match=r"probes.csv has no cost column.*Tariff.*--column cost=HEADING"):
        contents(folder)
    np.testing.assert_equal(contents(folder, ["cost=tariff"]), clean)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("calibration.csv", lambda text: text + "0,1,2,blue\n", r"row 962, column 4 .*'blue' is not red"),
        ("calibration.csv", lambda text: text + "0,72,2,red\n", "'72' is not a candidate in candidates.csv"),
        ("calibration.csv", lambda text: text + "0,7\n", "row 962 has 2 cells, not 4"),
        ("calibration.csv", lambda text: text.splitlines()[0], "at least one row"),
        ("candidates.csv", lambda text: text.rsplit(",", 1)[0] + ",NaN", r"row 73.*'NaN' is not a number"),
        ("candidates.csv", lambda text: text.replace("\n71,", "\n70,"), "two rows for candidate '70'"),
        (
            "candidates.csv",
            lambda text: text[: text.index("\n71,")],
            "71 candidates, but the contract says 72",
        ),
        ("probes.csv", lambda text: re.sub(r"\n0,\d", "\n0,1.5", text), "'1.5' is not a whole cost"),
        ("dev_cases.csv", lambda text: text.replace("probe_47", "notes"), "no column for probe 47"),
        ("contract.json", lambda text: text[:-5], "not valid JSON"),
        ("contract.json", lambda text: text.replace('"budget": 12', '"budget": true'), "budget must be"),
    ],
)
def test_a_fault_is_placed(folder, name, change, message):
    edit(folder / name, change)
    with pytest.raises(InvalidInput, match=message):
        contents(folder)


def test_dev_cases_are_optional_and_so_are_their_receivers(folder, caplog):
    edit(folder / "dev_cases.csv", lambda text: text.replace("receiver_id", "notes"))
    assert Dataset(folder).instance().readings.receivers.max() == 3 + 72
    (folder / "dev_cases.csv").unlink()
    assert len(Dataset(folder).instance().readings) == 960
    assert "only the calibration is fitted" in caplog.text


def test_generating_does_not_replace_other_data(folder):
    before = contents(folder)
    with pytest.raises(InvalidInput, match="--force"):
        generate_dataset(folder, 4, "gated", 10, SMALL)
    np.testing.assert_equal(contents(folder), before)
