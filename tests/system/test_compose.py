"""The compose files as Compose reads them, and their services as far as they run with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath

import httpx
import pytest

from tests.support.paths import CHECKOUT
from tests.support.services import wilkins, write_pools
from wilkins.testing import Service, stub_table

GPU, CPU = FILES = ["docker-compose.yml", "compose.cpu.yml"]
PORTS = {"oracle": 8000, "solver": 8001, "interactor": 8002}


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if version.returncode == 0 and not version.stdout.startswith("1."):
                return command
    pytest.skip("Docker Compose 2 or later is not installed")


@pytest.fixture
def read(compose, tmp_path):
    """A file's services, given lines for `.env` and shell variables. The checkout's `.env` is unread."""
    for name in FILES:
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")

    def read(name, *dotenv, **shell):
        if dotenv:
            (tmp_path / ".env").write_text("\n".join(dotenv))
        environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), **shell}
        command = [*compose, "-f", name, "config", "--format", "json"]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)["services"]

    return read


def on_the_host(service, text):
    """`text`, or the host's path for it if it lies in one of the service's bind mounts."""
    inside = PurePosixPath(os.path.normpath(text))
    for mount in service["volumes"]:
        if mount["type"] == "bind" and inside.is_relative_to(target := os.path.normpath(mount["target"])):
            return os.path.normpath(Path(mount["source"], inside.relative_to(target)))
    return text


@pytest.mark.parametrize("dockerfile", ["oracle_service/Dockerfile", "solver_service/Dockerfile"])
def test_images_are_pinned_and_not_root(dockerfile):
    _, *stages = (CHECKOUT / dockerfile).read_text().split("\nFROM ")
    assert stages
    for stage in stages:
        assert re.match(r"\S+:v?\d+\.\d+\.\d+", stage) and "\nUSER wilkins\n" in stage


@pytest.mark.parametrize(("name", "engine", "target"), [(GPU, "vllm", "gpu"), (CPU, "recorded", "cpu")])
def test_with_no_settings_the_pair_stays_on_loopback_and_its_logs_rotate(read, name, engine, target):
    services = read(name)
    assert set(services) == {"oracle", "solver"}
    assert not services["solver"]["environment"]["WILKINS_INTERACTOR"].split()
    oracle = services["oracle"]
    assert (oracle["environment"]["WILKINS_ENGINE"], oracle["build"]["target"]) == (engine, target)
    assert ("deploy" in oracle) == (name == GPU)
    for kind, service in services.items():
        (port,) = service["ports"]
        assert (port["host_ip"], port["published"], port["target"]) == (
            "127.0.0.1",
            str(PORTS[kind]),
            PORTS[kind],
        )
        assert {"max-size", "max-file"} <= set(service["logging"]["options"])
        for mount in service["volumes"]:  # Docker refuses to mount what is not there
            if mount["type"] == "bind":
                assert (CHECKOUT / Path(mount["source"]).relative_to(service["build"]["context"])).exists()


@pytest.mark.parametrize("name", FILES)
def test_settings_reach_every_container_and_the_hosts_own_values_do_not(read, name):
    passed = {"WILKINS_BUDGET": "20", "WILKINS_TOKEN": "t", "HF_TOKEN": "hf_x", "VLLM_LOGGING_LEVEL": "DEBUG"}
    hosts_own = {
        "WILKINS_HOST": "127.0.0.1",
        "WILKINS_PORT": "1234",
        "WILKINS_DATA_DIR": "/home/me/data",
        "WILKINS_ORACLE": "http://127.0.0.1:1234",
        "HF_HOME": "/home/me/hf",
        "HF_HUB_CACHE": "/home/me/hub",
    }
    lines = [f"{key}={value}" for key, value in (passed | hosts_own).items()]
    services = read(name, *lines, COMPOSE_PROFILES="interactor")
    for kind, port in PORTS.items():
        environment = services[kind]["environment"]
        assert passed.items() <= environment.items()
        own = [environment[f"WILKINS_{key}"] for key in ("HOST", "PORT", "DATA_DIR")]
        assert own == ["0.0.0.0", str(port), "/data"]
        if kind == "solver":
            assert environment["WILKINS_ORACLE"] == "http://oracle:8000"
        else:
            assert (environment["HF_HOME"], environment["HF_HUB_CACHE"]) == ("/weights", "/weights/hub")


@pytest.mark.parametrize("name", FILES)
def test_the_released_shell_variables_still_work_and_win(read, name, tmp_path):
    for_oracle = {"WILKINS_ENGINE": "transformers", "WILKINS_MODEL": "a/b", "WILKINS_TOKEN": "t"}
    for_solver = {"WILKINS_CELLS_PER_ITEM": "9", "WILKINS_TIME_LIMIT": "60", "WILKINS_TOKEN": "t"}
    shell = for_oracle | for_solver | {"WILKINS_POOLS": "./pools"}
    services = read(name, *(f"{key}=loses" for key in shell), **shell)
    oracle, solver = services["oracle"], services["solver"]
    assert for_oracle.items() <= oracle["environment"].items()
    assert for_solver.items() <= solver["environment"].items()
    assert on_the_host(oracle, oracle["environment"]["WILKINS_POOLS"]) == str(tmp_path / "pools")
    assert not solver["environment"]["WILKINS_POOLS"]


@pytest.mark.parametrize("table", ["t.xlsx", "./a b/t.csv", "../../t.npz", "/srv/t.tsv"])
def test_a_table_is_mounted_under_its_own_name_with_its_pictures(read, table, tmp_path):
    outside = Path(os.path.normpath(tmp_path / table))
    for service in read(CPU, f"WILKINS_TABLE={table}").values():
        inside = Path(service["environment"]["WILKINS_TABLE"])
        assert os.path.normpath(inside).startswith("/mnt/") and inside.name == outside.name
        assert on_the_host(service, inside) == str(outside)
        assert on_the_host(service, inside.parent / "photos/owl.png") == str(
            outside.parent / "photos/owl.png"
        )


def test_a_tables_path_may_climb_out_of_a_folder_that_was_not_mounted(services):
    oracle = services.oracle("--table", CHECKOUT / "absent/../examples/spelling/table.csv", engine="recorded")
    assert "camel" in oracle.call("/pools")["items"]


def test_the_interactor_gets_a_gpu_before_the_oracle_fills_it(read):
    services = read(GPU, COMPOSE_PROFILES="interactor", WILKINS_GPU="2")
    (gpu,) = services["interactor"]["deploy"]["resources"]["reservations"]["devices"]
    assert (gpu["device_ids"], services["interactor"]["build"]["target"]) == (["2"], "gpu")
    assert services["oracle"]["depends_on"]["interactor"]["condition"] == "service_healthy"


@pytest.mark.parametrize("name", FILES)
def test_the_pools_service_fills_the_folder_that_the_readme_mounts(read, name, tmp_path):
    service = read(name, COMPOSE_PROFILES="pools")["pools"]
    command = [on_the_host(service, word) for word in service["command"]]
    assert command == ["wilkins", "pools", "fetch", "ioai", "--out", str(tmp_path / "pools")]
    assert "WILKINS_POOLS=./pools docker compose up" in (CHECKOUT / "README.md").read_text()


@pytest.mark.parametrize(
    ("setting", "said", "restarts"),
    [
        ("WILKINS_POOLS=./examples/spelling", "WILKINS_ENGINE=transformers", False),
        ("WILKINS_ENGINE=vlm", "'vlm'", False),
        ("WILKINS_BUDGET=many", "--budget", False),
        ("WILKINS_DATABASE_URL=sqlite:///{folder}", "database", True),
    ],
)
def test_only_a_failure_that_may_pass_is_restarted(read, setting, said, restarts, tmp_path):
    oracle = read(CPU, setting.format(folder=tmp_path))["oracle"]
    environment = {key: on_the_host(oracle, value) for key, value in oracle["environment"].items()}
    here = {"WILKINS_HOST": "127.0.0.1", "WILKINS_PORT": "0", "WILKINS_DATA_DIR": str(tmp_path / "data")}
    result = wilkins(*oracle["command"][1:], env=environment | here, timeout=120)
    assert oracle["restart"] == "on-failure" and bool(result.returncode) == restarts
    assert said in result.stderr


def test_the_example_chooses_the_gpu_and_the_model_cache(read):
    example = re.findall(r"^#(\w+=.*)", (CHECKOUT / ".env.example").read_text(), re.MULTILINE)
    services = read(GPU, *example, "CUDA_VISIBLE_DEVICES=1")
    oracle, environment = services["oracle"], services["oracle"]["environment"]
    (gpu,) = oracle["deploy"]["resources"]["reservations"]["devices"]
    assert (gpu["device_ids"], environment["CUDA_VISIBLE_DEVICES"]) == (["1"], "0")
    assert on_the_host(oracle, environment["HF_HUB_CACHE"]) == str(Path.home() / ".cache/huggingface/hub")
    assert environment["HF_HUB_OFFLINE"] == "1"
    assert [services[kind]["ports"][0]["published"] for kind in PORTS] == ["9000", "9001", "9002"]


@pytest.fixture
def up(tmp_path, request):
    """Run each service's command, environment and health check, with the host's paths and ports."""

    def up(services):
        running = {}
        for name in sorted(services, key=lambda name: name == "solver"):
            service = services[name]
            program, kind, serve, *arguments = (on_the_host(service, word) for word in service["command"])
            assert (program, serve) == ("wilkins", "serve")
            environment = {key: on_the_host(service, value) for key, value in service["environment"].items()}
            environment["WILKINS_HOST"] = "127.0.0.1"
            for peer, started in running.items():  # what compose's network does
                address = f"http://{peer}:{services[peer]['environment']['WILKINS_PORT']}"
                environment = {key: value.replace(address, started.url) for key, value in environment.items()}
            running[name] = started = Service(kind, tmp_path / name, *arguments, env=environment)
            request.addfinalizer(started.kill)
            check = [sys.executable, *service["healthcheck"]["test"][2:]]
            subprocess.run(check, env=started.env | {"WILKINS_PORT": str(started.port)}, check=True)
        return running

    return up


def test_the_cpu_file_plays_the_bundled_animals(read, up):
    running = up(read(CPU))
    reply = running["oracle"].call("/ask", {"animal": "lion", "question": "is it a mammal?"})
    assert reply["answer"] == "yes"
    assert running["solver"].call("/solve", {"animal": "octopus"})["solved"]
    assert "the bundled pools" in running["oracle"].log
    for service, route in (("oracle", "/games"), ("solver", "/solve")):
        refusal = httpx.post(running[service].url + route, json={"animal": "tuatara's cousin"})
        assert refusal.status_code == 422
        assert "the bundled pools, 344 items" in refusal.text and "WILKINS_POOLS" in refusal.text


def test_the_solver_finds_the_example_interactor_by_name(read, up):
    running = up(read(CPU, COMPOSE_PROFILES="interactor", WILKINS_TABLE="./examples/spelling/table.csv"))
    game = running["solver"].call("/solve", {"item": "camel", "interactor": "interactor"})
    assert game["solved"] and running["interactor"].call(f"/games/{game['game_id']}")["item"] == "camel"


def test_the_stub_plays_on_the_users_pools_and_table(read, up, tmp_path):
    stub_table(3, write_pools(tmp_path / "more", 12, 9)).save(tmp_path / "table.npz")
    write_pools(tmp_path / "pools", 8, 9)
    settings = "WILKINS_POOLS=./pools", "WILKINS_TABLE=table.npz", "WILKINS_STUB_SEED=3", "WILKINS_TOKEN=t"
    running = up(read(CPU, *settings, WILKINS_ENGINE="stub"))
    assert running["oracle"].call("/info")["model"] == "stub for tests, seed 3"
    assert running["solver"].call("/solve", {"item": "item 5"})["solved"]
