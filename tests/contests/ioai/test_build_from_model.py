import json

import pytest
from typer.testing import CliRunner

from tests.support.services import wilkins, write_pools
from wilkins import Table
from wilkins.cli import app
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.reference import ReferenceEngine


def test_a_table_is_built_and_extended_with_no_server(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # pytest keeps its own Ctrl-C
    pools, out = write_pools(tmp_path / "pools", 6, 5), tmp_path / "table.npz"
    command = ["table", "build", "--model", tiny_model, "--pools", str(pools), "--out", str(out), "--json"]
    runs = [
        CliRunner().invoke(app, command + more, catch_exceptions=False)
        for more in (["--cells-per-item=2"], [])
    ]
    assert [json.loads(run.stdout)["cells_asked"] for run in runs] == [12, 18]
    table = Table.load(out)
    cells = [(item, question) for item in table.items for question in table.questions]
    expected = ReferenceEngine(ModelOptions(tiny_model), 30).answer(cells)
    assert table.margins.ravel() == pytest.approx([verdict.margin for verdict in expected], abs=1e-3)
    assert table.manifest.model == tiny_model


@pytest.mark.parametrize("options", [[], ["--model", "m", "--oracle", "unused"]])
def test_it_takes_one_source_of_answers(tmp_path, options):
    done = wilkins("table", "build", "--out", "table.npz", *options, cwd=tmp_path)
    assert done.returncode == 2 and "Give either --oracle" in done.stderr


def test_a_model_in_the_environment_does_not_replace_the_oracle_that_is_typed(services, tmp_path):
    oracle = services.oracle("--pools", write_pools(tmp_path / "pools", 3, 2))
    done = wilkins(
        "table",
        "build",
        "--oracle",
        oracle.url,
        "--out",
        "t.npz",
        env={"WILKINS_MODEL": "./none"},
        cwd=tmp_path,
    )
    assert "6 cells known" in done.stdout, done.stderr
