"""The compose files, as far as they can be checked with no Docker engine."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.services import Service

FILES = ["docker-compose.yml", "compose.cpu.yml"]


def read(name):
    """The file's services, with no variable set."""
    text = re.sub(r"\$\{\w+:\+[^}]*\}", "", Path(name).read_text())
    return yaml.safe_load(re.sub(r"\$\{\w+:-([^}]*)\}", r"\1", text))["services"]


@pytest.mark.parametrize("name", FILES)
def test_docker_compose_accepts_it(name, monkeypatch, tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    monkeypatch.setenv("WILKINS_POOLS", str(tmp_path))
    config = subprocess.run(["docker-compose", "-f", name, "config"], check=True, capture_output=True).stdout
    oracle = yaml.safe_load(config)["services"]["oracle"]
    mounts = {mount["target"]: mount["source"] for mount in oracle["volumes"]}
    assert mounts[oracle["environment"]["WILKINS_POOLS"]] == str(tmp_path)


@pytest.mark.parametrize("name", FILES)
def test_ports_stay_on_loopback_and_images_are_pinned_and_not_root(name):
    for service in read(name).values():
        assert all(port.startswith("127.0.0.1:") for port in service["ports"])
        for stage in Path(service["build"]["dockerfile"]).read_text().split("\nFROM ")[1:]:
            assert re.match(r"\S+:v?\d+\.\d+\.\d+", stage) and "\nUSER wilkins\n" in stage


def test_the_cpu_files_commands_and_environment_play_a_game(tmp_path, request):
    running = {}
    for name, service in read("compose.cpu.yml").items():
        program, kind, serve, *arguments = service["command"]
        assert (program, serve) == ("wilkins", "serve")
        environment = {key: value or "" for key, value in service["environment"].items()}
        for peer, started in running.items():  # what compose's network does
            address = f"http://{peer}:{started.inner_port}"
            environment = {key: value.replace(address, started.url) for key, value in environment.items()}
        running[name] = started = Service(kind, tmp_path / name, *arguments, env=environment)
        request.addfinalizer(started.stop)
        started.inner_port = service["ports"][0].rpartition(":")[2]
        check = service["healthcheck"]["test"][-1].replace(f":{started.inner_port}/", f":{started.port}/")
        subprocess.run([sys.executable, "-c", check], check=True)
    assert (
        running["oracle"].call("/ask", {"animal": "lion", "question": "is it a mammal?"})["answer"] == "yes"
    )
    assert running["solver"].call("/solve", {"animal": "octopus"})["solved"]
