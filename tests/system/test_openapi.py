"""The committed OpenAPI files are current, and no request made from them draws a 5xx."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.services import write_pools


@pytest.fixture(scope="module")
def running(module_services, tmp_path_factory):
    oracle = module_services.oracle("--pools", write_pools(tmp_path_factory.mktemp("pools"), 12, 12))
    return {"oracle": oracle, "solver": module_services.solver("--oracle", oracle.url)}


@pytest.mark.parametrize("name", ["oracle", "solver"])
def test_the_committed_file_is_current(running, name):
    committed = json.loads(Path(f"docs/openapi/{name}.json").read_text())
    assert running[name].call("/openapi.json") == committed, "run: make openapi"


@pytest.mark.parametrize("name", ["oracle", "solver"])
def test_schemathesis_finds_no_fault(running, name, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{running[name].url}/openapi.json"]
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    options = ["--checks", checks, "--max-examples", "20", "--seed", "1", "--suppress-health-check", "all"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "Traceback" not in running[name].log
