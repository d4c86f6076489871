"""Table builds over HTTP: resumed, spread, cut short and refused."""

import json
import signal
import subprocess

import numpy as np
import pytest

from tests.support.services import WILKINS, wait_until, wilkins, write_pools
from wilkins import LocalOracle, OracleClient, Pools, Table, build_table
from wilkins_shared.errors import InvalidInput, OracleFailure
from wilkins_solver.building import fleet

COMPUTED = "wilkins_cells_computed_total"
ITEMS, QUESTIONS = 200, 60


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return write_pools(tmp_path_factory.mktemp("pools"), ITEMS, QUESTIONS)


@pytest.fixture(scope="module")
def local(pools):
    with LocalOracle(engine="stub", pools=Pools.load(pools)) as oracle:
        yield oracle


@pytest.fixture(scope="module")
def truth(local):
    """The table, asked in one plain call."""
    names = local.pools().items.names, local.pools().questions.names
    verdicts = local.answer([(item, question) for item in names[0] for question in names[1]])
    return Table.from_margins(*names, np.reshape([v.margin for v in verdicts], (ITEMS, QUESTIONS)))


@pytest.fixture
def slow_oracle(services, pools, script):
    script.set(delay=0.25)
    return services.oracle("--pools", pools, "--stub-script", script.path)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_build_resumes_without_recomputing(slow_oracle, script, truth, tmp_path, how):
    out = tmp_path / "table.npz"
    command = ["table", "build", "--oracle", slow_oracle.url, "--out", str(out), "--json"]
    with subprocess.Popen(
        [*WILKINS, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as build:
        wait_until(out.exists)
        build.send_signal(how)
    saved = Table.load(out).known_cells
    assert 0 < saved < ITEMS * QUESTIONS
    script.set()
    assert json.loads(wilkins(*command).stdout)["cells_asked"] == ITEMS * QUESTIONS - saved
    assert Table.load(out).digest == truth.digest
    assert slow_oracle.metric(COMPUTED) == ITEMS * QUESTIONS


def test_the_service_shows_progress_and_survives_kills_of_both(services, slow_oracle, script, truth):
    solver = services.solver("--oracle", slow_oracle.url, ready=False)
    wait_until(lambda: solver.call("/readyz", status=503)["progress"].get("done"))
    assert solver.call("/solve", {}, 503)["progress"]["total"] == ITEMS * QUESTIONS
    slow_oracle.kill()
    solver.restart(ready=False)
    wait_until(lambda: solver.call("/readyz", status=503)["progress"]["stage"] == "waiting_for_oracle")
    script.set()
    slow_oracle.start()
    solver.wait_ready()
    assert solver.call("/table")["digest"] == truth.digest
    assert slow_oracle.metric(COMPUTED) < ITEMS * QUESTIONS


def test_the_service_rebuilds_a_truncated_table_and_one_from_another_oracle(services, pools, truth, script):
    oracle = services.oracle("--pools", pools)
    solver = services.solver("--oracle", oracle.url)
    for path in solver.folder.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:2000])
    solver.restart()
    assert solver.events("table_damaged") and solver.call("/table")["digest"] == truth.digest
    assert oracle.metric(COMPUTED) == ITEMS * QUESTIONS
    assert Table.load(solver.folder / "tables" / f"{truth.digest}.npz").digest == truth.digest

    oracle.kill()
    solver.restart()
    assert solver.call("/table")["digest"] == truth.digest  # it serves the last table meanwhile
    script.set(delay=0.3)
    oracle.start("--stub-seed", 1, "--stub-script", script.path)
    wait_until(lambda: solver.get("/readyz").status_code == 503)
    script.set()
    solver.wait_ready()
    assert solver.call("/table")["oracle_id"] == oracle.call("/info")["oracle_id"]
    assert solver.call("/solve", {})["noise"] == 0


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGSTOP])
def test_a_build_carries_on_when_one_oracle_dies(services, pools, slow_oracle, truth, monkeypatch, death):
    monkeypatch.setattr(fleet, "OVERDUE_SECONDS", 1.0)
    other = services.oracle("--pools", pools)

    def kill_one_soon(done, total):
        if done > 300:
            slow_oracle.process.send_signal(death)

    clients = [OracleClient(oracle.url, patience=0.2) for oracle in (slow_oracle, other)]
    table = build_table(clients, on_progress=kill_one_soon)
    assert table.digest == truth.digest
    assert table.manifest.store_id is None  # two stores, so it is exact for neither


def test_when_the_last_oracle_dies_the_cells_so_far_are_saved(slow_oracle, tmp_path):
    client = OracleClient(slow_oracle.url, patience=0.2)
    with pytest.raises(OracleFailure, match="No reply from the oracle"):
        build_table(client, out=tmp_path / "t.npz", on_progress=lambda done, _: done and slow_oracle.kill())
    assert Table.load(tmp_path / "t.npz").known_cells > 0


def test_a_time_limit_leaves_a_table_that_a_later_run_completes(slow_oracle, script, truth, tmp_path):
    assert build_table(slow_oracle.url, out=tmp_path / "t.npz", time_limit=1).known_cells < ITEMS * QUESTIONS
    script.set()
    assert build_table(slow_oracle.url, out=tmp_path / "t.npz", time_limit=500).digest == truth.digest


def test_a_cell_budget_is_kept_and_can_be_raised(local, truth, tmp_path):
    for budget in (12, 20):
        table = build_table(local, out=tmp_path / "t.npz", cells_per_item=budget)
        known = table.answers != -1
        assert (budget - 8) * ITEMS < known.sum() <= budget * ITEMS
        assert (table.answers[known] == truth.answers[known]).all()


def test_larger_pools_extend_a_table_and_others_are_refused(local, truth, tmp_path):
    out, few = tmp_path / "t.npz", Pools.of(["ITEM 9", "item 3"], ["is it question 5?"])
    build_table(local, few, out=out)
    assert build_table(local, out=out).digest == truth.digest
    with pytest.raises(InvalidInput, match="other pools"):
        build_table(local, few, out=out)
    with LocalOracle(table=truth) as recorded:
        with pytest.raises(InvalidInput, match="another oracle"):
            build_table(recorded, out=out)
        with pytest.raises(InvalidInput, match="share an oracle_id"):
            build_table([local, recorded])
    assert Table.load(out).digest == truth.digest


def test_unparsed_replies_reach_the_manifest(slow_oracle, script):
    script.set(fault="unparsed")
    assert build_table(slow_oracle.url, Pools.of(["a", "b"], ["c?"])).manifest.unparsed == 2


def test_cells_that_the_store_may_evict_are_not_taken_for_exact(local):
    assert build_table(local, Pools.of(["item 1"], ["is it question 1?"])).manifest.store_id
    assert build_table(local, Pools.of(["item 1"], ["is it free text?"])).manifest.store_id is None
