import json

import numpy as np
import pytest

from tests.shared.tables.synthetic import named_table
from tests.support.services import wilkins
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.assumed_noise import assumed_noise


def test_convert_and_check(tmp_path):
    (tmp_path / "zoo.csv").write_text("name,hair,legs\nfrog,0,4\nfrog,0,4\ncat,1,4\nowl,0,2\n")
    converted = wilkins("table", "convert", tmp_path / "zoo.csv", tmp_path / "zoo.xlsx")
    assert converted.returncode == 0 and "'frog (2)'" in converted.stderr
    assert "frog | frog (2)" in wilkins("table", "check", tmp_path / "zoo.xlsx").stdout
    found = json.loads(wilkins("table", "check", tmp_path / "zoo.xlsx", "--move-cost", 0.1, "--json").stdout)
    assert found["best_score"] == pytest.approx(0.75)


def test_convert_never_overwrites_its_input(tmp_path):
    (tmp_path / "a.csv").write_text(sheet := "name,legs\ncat,4\nowl,2\n")
    refused = wilkins("table", "convert", tmp_path / "a.csv", tmp_path / "a.csv")
    assert refused.returncode == 2 and "Traceback" not in refused.stderr
    assert (tmp_path / "a.csv").read_text() == sheet


def test_diff_against_an_oracle_saves_noise_that_the_solver_takes(tmp_path, services):
    random = np.random.default_rng(0)
    margins = random.normal(0, 2, (80, 60))
    named_table(margins=margins).save(tmp_path / "ours.npz")
    named_table(margins=(margins + random.normal(0, 0.3, margins.shape))[:70]).save(tmp_path / "theirs.npz")
    oracle = services.oracle("--table", tmp_path / "theirs.npz", engine="recorded")
    command = "table", "diff", tmp_path / "ours.npz", oracle.url, "--sample", 900
    found = json.loads(wilkins(*command, "--json", "--save", tmp_path / "fitted.npz").stdout)
    assert (found["cells"], found["shared_items"]) == (900, 70)
    assert found["margin_noise"] == pytest.approx(0.3, rel=0.15)
    assert assumed_noise(Table.load(tmp_path / "fitted.npz")).margin_noise == found["margin_noise"]
    assert wilkins(*command).stdout.startswith(f"{found['differing']} of 900 cells differ")
