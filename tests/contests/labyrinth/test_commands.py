import json
from dataclasses import replace

import pytest

from tests.contests.labyrinth.small import SMALL, no_progress, small_dataset
from tests.support.services import wilkins, wilkins_from_cold
from wilkins.contests.labyrinth.dataset import Dataset
from wilkins.contests.labyrinth.plan import Options, make_plan
from wilkins.contests.labyrinth.submission import write_submission
from wilkins.contests.labyrinth.validation import check_routes


def facts(*arguments):
    run = (
        wilkins_from_cold if arguments[0] == "plan" else wilkins
    )  # it sets NumPy's threads before that loads
    result = run("labyrinth", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_plan_is_valid_beats_the_baseline_and_knows_its_score(tmp_path):
    folder = small_dataset(tmp_path / "data", "distance")
    final = (folder / "final_cases.csv").rename(tmp_path / "final.csv")
    data = ("--dataset-dir", folder)
    planned = facts("plan", *data, "--output", tmp_path / "plan.zip", "--effort", "0.4")
    facts("plan", *data, "--output", tmp_path / "baseline.zip", "--baseline")
    assert facts("validate", tmp_path / "plan.zip", *data)["nodes"] == planned["nodes"] <= SMALL.max_nodes
    ours, baseline = (
        facts("score", tmp_path / name, *data, "--cases", final) for name in ("plan.zip", "baseline.zip")
    )
    assert ours["splits"].keys() == {"unseen-drift", "unseen-family"}
    assert ours["score"] > baseline["score"] + 5
    assert planned["estimate"]["score"] == pytest.approx(ours["score"], abs=8)


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    instance = Dataset(small_dataset(tmp_path)).instance()
    facts(
        "plan", "--dataset-dir", tmp_path, "--output", tmp_path / "a.zip", "--effort", "0.01", "--seed", "5"
    )
    strategy = make_plan(instance, Options(seed=5, effort=0.01), no_progress).strategy
    write_submission(strategy, instance.probes.costs, SMALL, tmp_path / "b.zip")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()


def test_one_family_and_one_receiver_leave_nothing_to_hold_out(tmp_path):
    instance = Dataset(small_dataset(tmp_path)).instance()
    readings = instance.readings
    instance = replace(
        instance, readings=readings.where((readings.receivers == 0) & (readings.candidates < 6))
    )
    plan = make_plan(instance, Options(effort=0.01, unseen_share=1), no_progress)
    assert (plan.trials[0].formula, plan.trials[0].new_families) == ((), None)
    assert check_routes(plan.strategy, instance.probes.costs, SMALL) <= SMALL.budget


def test_more_drift_lowers_the_estimate(tmp_path):
    instance = Dataset(small_dataset(tmp_path)).instance()
    calm, wild = (make_plan(instance, Options(effort=0.01, drift=drift), no_progress) for drift in (0, 50))
    assert wild.estimate.overall.score < calm.estimate.overall.score - 3


def test_generate_writes_the_contests_shape(tmp_path):
    facts("generate", "--out", tmp_path, "--seed", "1", "--final-cases", "5")
    instance = Dataset(tmp_path).instance()
    assert (instance.candidates.features.shape, instance.probes.features.shape) == ((384, 10), (144, 8))
    assert instance.familiar.sum() == 320


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plan --dataset-dir nowhere --output a.zip", "nowhere is not a folder"),
        ("plan --dataset-dir . --output probes.csv", "must name a .zip file"),
        ("plan --dataset-dir . --output a.zip --max-nodes 601", "from 1 to 600"),
        ("validate probes.csv --dataset-dir .", "not a ZIP"),
        ("generate --out new --physics magic", "Choose from gated"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, arguments, message):
    result = wilkins("labyrinth", *arguments.split(), cwd=small_dataset(tmp_path))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
