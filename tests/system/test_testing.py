"""`wilkins.testing`, and its page of the manual."""

import re
import socket
import subprocess
import sys

import httpx
import numpy as np
import pytest

from tests.support.paths import CHECKOUT
from wilkins import Pools
from wilkins.testing import stub_pair, stub_table
from wilkins_shared.errors import InvalidInput, Unavailable

WITH_PYTEST, WITHOUT_PYTEST = re.findall(
    r"```python\n(.*?)```", (CHECKOUT / "docs/testing.md").read_text(), re.S
)
POOLS = Pools.of([f"Tree {number}" for number in range(9)], [f"Sign {number}?" for number in range(8)])

OTHER_FIXTURES = """
import pytest

@pytest.mark.parametrize("wilkins_options", [{"fault": "crahs"}])
def test_options_reach_the_pair(wilkins_options, wilkins_services, request):
    with pytest.raises(ValueError, match="crahs"):
        request.getfixturevalue("wilkins_pair")
"""


def python(*arguments, folder):
    result = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_manuals_test_passes(tmp_path, monkeypatch):
    (tmp_path / "conftest.py").write_text("import wilkins.testing")  # before pytest does, which must not warn
    (tmp_path / "test_game.py").write_text(WITH_PYTEST + OTHER_FIXTURES)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("WILKINS_TOKEN", "meant for the user's own services")
    assert "2 passed" in python("-m", "pytest", "-W", "error", folder=tmp_path)


def test_the_manuals_script_runs_without_pytest(tmp_path):
    no_pytest = "import sys; sys.modules['pytest'] = None\n"
    assert "'correct'" in python("-c", no_pytest + WITHOUT_PYTEST, folder=tmp_path)


def test_a_pair_that_builds_has_the_seeds_answers_and_is_gone_at_the_end():
    with stub_pair(5, POOLS, build=True, fault="crash") as pair:
        assert pair.oracle.metric("wilkins_cells_computed_total") == 9 * 8
        grid = pair.oracle.call("/ask/grid", pair.oracle.call("/pools"))
        np.testing.assert_array_equal(grid["margins"], pair.table.margins)
        assert pair.solver.call("/solve", {"item": "Tree 3"})["solved"]
        pair.oracle.call("/ask", {"item": "free", "question": "text?"}, status=503)
        with pytest.raises(AssertionError, match="gave 404, not 200"):
            pair.oracle.call("/games/absent")
    assert pair.table.digest != stub_table(6, POOLS).digest
    assert not pair.oracle.folder.exists()
    for service in (pair.oracle, pair.solver):
        with pytest.raises(httpx.ConnectError):
            httpx.get(service.url)


def test_a_game_fails_while_the_engine_hangs_and_the_pair_then_recovers():
    settings = {"WILKINS_ENGINE_TIMEOUT": "1", "WILKINS_TOKEN": "secret"}
    with stub_pair(pools=POOLS, env=settings, fault="hang") as pair:
        assert httpx.get(f"{pair.solver.url}/table").status_code == 401
        pair.oracle.call("/games", {"item": "Tree 3", "id": "g"})
        pair.oracle.call("/games/g/ask", {"question": "Sign 0?"}, status=503)
        pair.script.set()
        pair.oracle.wait_until_ready()
        assert pair.solver.call("/solve", {"game_id": "g"})["solved"]


@pytest.mark.parametrize("faults", [{"fault": "crahs"}, {"dealy": 1}])
def test_a_misspelt_fault_is_refused(faults, script):
    with pytest.raises(InvalidInput, match="The stub has no"), stub_pair(**faults):
        pass
    with pytest.raises(InvalidInput, match="The stub has no"):
        script.set(**faults)


def test_a_service_that_cannot_start_says_why(services, script):
    script.path.write_text('{"fault": "crahs"}')
    with pytest.raises(Unavailable, match=r"The oracle stopped.*no fault 'crahs'"):
        services.oracle("--stub-script", script.path)


def test_the_wait_for_a_service_has_an_end(services):
    with pytest.raises(Unavailable, match="The oracle was not ready in 0 s"):
        services.oracle(timeout=0)


def test_a_port_of_the_callers_is_used_and_outlasts_a_restart(services):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    oracle = services.oracle("--port", port)
    oracle.restart()
    assert oracle.url == f"http://127.0.0.1:{port}" and oracle.call("/healthz")
