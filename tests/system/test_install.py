"""Wilkins as a user meets it: the wheel, the README's lines, the command and the Python names."""

import json
import os
import re
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

import wilkins as package
from tests.support.services import clean_environment, wilkins, wilkins_from_cold, write_pools
from wilkins.export.notice import with_notice
from wilkins.export.page.document import static_page

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_demo_and_the_page_work_from_a_wheel_with_no_torch(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path], check=True)
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "zipfile", "-e", *tmp_path.glob("*.whl"), site], check=True)
    (site / "torch.py").write_text("raise ModuleNotFoundError('torch')")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    # On PYTHONPATH, this environment lends its packages but not its editable install of the checkout.
    environment = clean_environment(PYTHONPATH=f"{site}:{sysconfig.get_path('purelib')}")
    command = [tmp_path / "env/bin/python", "-m", "wilkins", "demo", "--serve"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            shown = ""
            while "Play at" not in shown and (line := demo.stdout.readline()):
                shown += line
            assert "The oracle is recorded" in shown and re.search(r"guess: .* correct", shown)
            assert float(re.search(r"through /solve +(0\.\d+)", shown)[1]) > 0.81
            url = re.search(r"Play at (\S+)", shown)[1]
            assets = re.findall(r'"/?(static/[^"]+)"', httpx.get(url).text)
            assert assets and all(httpx.get(url + asset).is_success for asset in assets)
        finally:
            demo.terminate()
    with pytest.raises(httpx.ConnectError):
        httpx.get(url)
    export = [*command[:3], "export", "page", "--out", "page.html"]
    subprocess.run(export, cwd=tmp_path, env=environment, check=True)
    table = package.bundled_table()
    assert (tmp_path / "page.html").read_bytes() == with_notice(static_page(table).html, table).encode()


@pytest.mark.model
def test_the_demo_runs_a_real_model_behind_both_services(tmp_path):
    (tmp_path / "items.txt").write_text("cat\nshark\neagle\nant\n")
    (tmp_path / "questions.txt").write_text("can it fly?\ndoes it live in water?\nis it an insect?\n")
    result = wilkins("demo", "--model", SMALL_MODEL, "--pools", tmp_path, "--json")
    assert result.returncode == 0, result.stderr
    facts = json.loads(result.stdout)
    assert (facts["oracle"], facts["n"], facts["solved_rate"]) == (SMALL_MODEL, 4, 1)


def test_the_readmes_curl_lines(services):
    oracle = services.oracle(engine="recorded")
    solver = services.solver("--oracle", oracle.url)
    replies = []
    for line in re.findall(r"^curl (?:.*\\\n)*.*", Path("README.md").read_text(), re.MULTILINE):
        line = line.replace(":8000", f":{oracle.port}").replace(":8001", f":{solver.port}")
        replies.append(json.loads(subprocess.run(line, shell=True, check=True, capture_output=True).stdout))
    ask, solve = replies
    assert ask["answer"] == "yes" and solve["solved"]


def test_help_loads_nothing_heavy():
    result = wilkins_from_cold("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "fastapi", "httpx", "sqlalchemy", "pydantic"}


def test_every_public_name_imports():
    assert {"Table", "Solver", "RemoteInteractor", "evaluate"} <= set(package.__all__)
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        ("oracle serve --engine vllm --port 0", {}, 'pip install ".[vllm]"'),
        ("oracle serve --engine stub", {"WILKINS_POOLS": "nowhere"}, "nowhere"),
        ("oracle serve --engine stub --port 0 --database-url mysql://x", {}, "PostgreSQL or a SQLite file"),
        ("oracle serve --engine stub --host 127.0.0.1 --port {port}", {}, "Cannot listen"),
        ("solver serve --table cut.npz", {}, "cut short"),
        ("solver serve --oracle localhost:8000 --port 0", {}, "looks like http://"),
        ("solver serve --noise 0.7 --oracle http://127.0.0.1:{port} --port 0", {}, "under 0.5"),
        ("solver serve", {"WILKINS_TOKEN": "a\tb"}, "printable ASCII"),
        ("oracle serve --engine recorded --pools . --port 0", {}, "lacks names"),
        ("solver serve", {"WILKINS_BUDGET": "0"}, "budget must be from 1"),
    ],
)
def test_a_mistake_exits_2_with_one_message(arguments, env, cause, tmp_path):
    write_pools(tmp_path, 2, 2)
    package.bundled_table().save(tmp_path / "cut.npz")
    os.truncate(tmp_path / "cut.npz", 3000)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = wilkins(*arguments.format(port=taken.getsockname()[1]).split(), env=env, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
