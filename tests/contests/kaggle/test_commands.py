import importlib.util
import json
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.paths import CHECKOUT
from tests.support.services import wilkins

TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WITHOUT_WILKINS = """
import json, sys
sys.modules.update(dict.fromkeys(["wilkins", "wilkins_shared", "wilkins_solver", "wilkins_oracle", "numba"]))
"""
ONE_MOVE = """
names = {}
exec(compile(open(sys.argv[1], encoding="utf-8").read(), sys.argv[1], "exec"), names)
agent = [value for value in names.values() if callable(value)][-1]
print(json.dumps([agent(obs, {}) for obs in json.loads(sys.argv[2])]))
"""
EPISODES = f"""
sys.path.insert(0, {str(CHECKOUT / "benchmarks")!r})
from kaggle_episodes import Environment
environment = Environment()
agent = environment.load(sys.argv[1])
print(json.dumps([
    environment.play([sys.argv[1]] * 4, "Teapot"),
    environment.play([agent, "random_answerer", "random_guesser", agent], "qqq"),
]))
"""


def succeeded(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def run_alone(script, agent, observations=()):
    command = [sys.executable, "-c", WITHOUT_WILKINS + script, agent, json.dumps(observations)]
    return succeeded(subprocess.run(command, capture_output=True, text=True, cwd=agent.parent.parent))


def export(out, *options):
    assert (
        succeeded(wilkins("export", "kaggle", "--out", out, "--json", *options))["bytes"]
        == out.stat().st_size
    )
    return out


@pytest.fixture
def chat_server():
    """An OpenAI-compatible server that wants the key "sesame", and whose model is sure of a kite."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1][
                "content"
            ]
            text = (
                "Yes"
                if prompt.startswith("Answer")
                else "a kite"
                if "three things" in prompt
                else "Can it fly?"
            )
            allowed = (self.path, self.headers["Authorization"]) == ("/v1/chat/completions", "Bearer sesame")
            self.send_response(200 if allowed else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.skipif(
    importlib.util.find_spec("kaggle_environments") is None,
    reason="needs: pip install --no-deps kaggle-environments==1.18.0",
)
def test_real_episodes_end_with_no_forfeit(tmp_path):
    own, mixed = run_alone(EPISODES, export(tmp_path / "main.py"))
    assert own["statuses"] == mixed["statuses"] == ["DONE"] * 4
    assert mixed["rewards"] == [-1] * 4
    (tmp_path / "words.txt").write_text("Teapot\n")
    ours = succeeded(wilkins("kaggle", "match", "--keywords", tmp_path / "words.txt", "--json"))
    assert own["rewards"] == [ours["mean_reward"]] * 4 and ours["wins"] == 1


def test_users_text_stays_text_and_a_missing_model_costs_nothing(tmp_path):
    question = "is it ''' \\ {odd} é?"
    (tmp_path / "table.csv").write_text(f"item,{question}\ncat,1\nhen,0\n", encoding="utf-8")
    (tmp_path / "no '\"\nmodel").mkdir()
    agent = export(
        tmp_path / "main.py", "--table", tmp_path / "table.csv", "--model", tmp_path / "no '\"\nmodel"
    )
    so_far = {"questions": ["Is it Agent Alpha?", question], "answers": ["no", "no"]}
    observations = [
        {"turnType": "guess", **so_far},
        {"turnType": "answer", "questions": [question], "keyword": "cat"},
    ]
    assert run_alone("sys.modules['torch'] = None" + ONE_MOVE, agent, observations) == ["hen", "yes"]
    assert "Princeton University" in agent.read_text(encoding="utf-8")


@pytest.mark.model
def test_an_archive_plays_with_the_weights_it_holds(tmp_path):
    with tarfile.open(export(tmp_path / "agent.tar.gz", "--model", TINY_MODEL)) as archive:
        assert all(member.isfile() for member in archive)
        archive.extractall(tmp_path / "agent", filter="data")
    obs = {"turnType": "answer", "questions": ["Can it fly?"], "keyword": "bird"}
    assert run_alone(ONE_MOVE, tmp_path / "agent" / "main.py", [obs]) == ["yes"]
    (tmp_path / "agent" / "model" / "model.safetensors").write_bytes(b"cut short")
    assert run_alone(ONE_MOVE, tmp_path / "agent" / "main.py", [obs]) == ["no"]


def test_the_model_only_team_plays_through_a_url(tmp_path, chat_server):
    (tmp_path / "words.txt").write_text("kites\r\n\r\nqqq\r\n", encoding="utf-16")
    team = ["--guesser", "model", "--answerer", "model", "--model", "any", "--url", chat_server]
    command = ["kaggle", "match", "--keywords", tmp_path / "words.txt", *team]
    assert (
        "Won 1 of 2 games (50.0%), mean reward 9.50, 0 forfeits."
        in wilkins(*command, "--api-key", "sesame").stdout
    )
    refused = wilkins(*command)
    assert refused.returncode == 2 and "401" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export kaggle --out {}/agent.zip", ".py or .tar.gz"),
        ("export kaggle --out {0}/agent.tar.gz --model {0}", "config.json"),
        ("kaggle match --guesser model", "--model"),
        ("kaggle match --keywords {}/none.txt", "none.txt"),
    ],
)
def test_mistakes_get_one_clear_line(tmp_path, arguments, message):
    result = wilkins(*(word.format(tmp_path) for word in arguments.split()))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and message in result.stderr
    assert not list(tmp_path.iterdir())
