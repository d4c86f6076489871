import json
import shlex

import numpy as np
import pytest

from tests.shared.tables.synthetic import named_table
from tests.support.paths import FIXTURES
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


def test_a_refusal_gives_the_command_and_loading_says_what_was_understood(tmp_path):
    (tmp_path / "a b.csv").write_text("id,name,hot\n7,flu,1\n8,flu,0\n9,pox,0\n10,pox,0\n")
    refused = wilkins("table", "convert", "a b.csv", "out.csv", cwd=tmp_path)
    command = shlex.split(refused.stderr.splitlines()[2])
    assert refused.returncode == 2 and command[:5] == ["wilkins", "table", "convert", "a b.csv", "out.csv"]
    line, _ = wilkins(*command[1:], cwd=tmp_path).stderr.splitlines()
    assert line.endswith("2 items such as 'flu', named by 'name'; 1 yes/no question, 4 cases; left out 'id'.")


def test_a_service_logs_what_was_understood(services):
    oracle = services.oracle("--table", FIXTURES / "untidy" / "photos.csv", engine="recorded")
    assert "3 items such as 'kettle'" in json.loads(oracle.log.splitlines()[0])["event"]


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


def test_a_solver_names_the_bare_headings_that_it_will_ask(services, tmp_path):
    (tmp_path / "zoo.csv").write_text("name,catsize,can it fly?\nowl,0,1\ncow,1,0\n")
    assert "`question` row: 1\\n  catsize" in services.solver("--table", tmp_path / "zoo.csv").log
