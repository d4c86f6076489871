"""`wilkins interactor serve`, on real processes."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.support.paths import CHECKOUT
from tests.support.services import wait_until, wilkins
from wilkins import RemoteInteractor

EXAMPLE = CHECKOUT / "examples" / "interactor.py"
POOLS = CHECKOUT / "examples" / "spelling"
MOODY = Path(__file__).with_name("moody.py")
A, E = ({"question": f"does its name contain {letter}?"} for letter in "ae")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moody")
    (folder / "mood").touch()
    return folder


@pytest.fixture(scope="module")
def proxy(module_services, folder):
    options = "--pools", POOLS, "--max-instances", 2, "--call-timeout", 4
    return module_services.interactor(f"{MOODY}:Moody", *options, env={"MOODY_FOLDER": str(folder)})


@pytest.fixture
def mood(folder):
    yield (folder / "mood").write_text
    (folder / "mood").write_text("")


@pytest.fixture
def calls(folder):
    """What the class has been called with since the last look."""

    def take():
        lines = (folder / "calls").read_text().splitlines()
        (folder / "calls").write_text("")
        return lines

    return take


@pytest.fixture
def game(proxy, calls):
    proxy.wait_ready()
    path = "/games/" + proxy.call("/games", {"item": "Octopus"})["id"]
    assert proxy.call(f"{path}/ask", A)["answer"] == "yes"
    calls()
    return path


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_solver_plays_the_example_with_noise_and_a_token(services):
    token = {"WILKINS_TOKEN": "sesame"}
    proxy = services.interactor(f"{EXAMPLE}:Interactor", "--pools", POOLS, env=token)
    solver = services.solver("--table", POOLS / "table.csv", "--interactor", f"mine={proxy.url}", env=token)
    for item in proxy.call("/pools")["items"]:
        result = solver.call("/solve", {"interactor": "mine", "item": item})
        assert result["solved"] and result["noise"] > 0 and result["queries_used"] <= 8
        assert proxy.call(f"/games/{result['game_id']}")["score"] == result["score"]
    assert proxy.metric("wilkins_game_score_count") == 16
    assert proxy.get("/info", headers={"Authorization": ""}).status_code == 401
    assert proxy.stop() == 0 and "Traceback" not in proxy.log


def test_the_class_sets_the_rules_and_judges_guesses(proxy, game, calls):
    info = proxy.call("/info")
    assert [info[key] for key in ("engine", "model", "budget", "move_cost")] == [
        "interactor",
        "Moody",
        6,
        0.1,
    ]
    assert proxy.call(f"{game}/guess", {"item": "koala"})["answer"] == "correct"
    assert proxy.call(game)["score"] == pytest.approx(0.8)
    assert RemoteInteractor(proxy.url, item="newt", budget=40).remaining_budget() == 40
    assert calls() == ["new newt 40"]
    assert "unlucky" in proxy.call("/games", {"id": "unlucky", "budget": 13}, 422)["message"]
    proxy.call("/games/unlucky", status=404)


def test_repeated_and_bad_moves_never_reach_the_class(proxy, game, calls):
    assert proxy.call(f"{game}/ask", A | {"turn": 1})["queries_used"] == 1
    assert proxy.call(f"{game}/ask", {"question": "why?"}, 422)["code"] == "not_in_pool"
    proxy.call("/games", {"id": game.removeprefix("/games/"), "item": "octopus"}, 409)
    assert calls() == []


def test_calls_go_one_at_a_time_and_racing_moves_keep_the_budget(proxy, game):
    games = [game] * 8 + ["/games/" + proxy.call("/games", {})["id"] for _ in range(4)]
    with ThreadPoolExecutor(12) as threads:
        statuses = list(threads.map(lambda path: proxy.post(f"{path}/ask", json=E).status_code, games))
    assert (sorted(statuses[:8]), statuses[8:]) == ([200] * 5 + [409] * 3, [200] * 4)


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ("refuse", 422, "I know too little of …"),
        ("raise", 503, "Moody.ask() raised KeyError at line"),
        ("exit", 503, "raised SystemExit"),
        ("chatter", 503, "must return 'yes' or 'no'"),
        ("boolean", 503, "bool"),
        ("die", 503, "died with status 7"),
        ("hang", 503, "did not return in 4 s"),
    ],
)
def test_a_fault_is_free_keeps_the_secret_and_passes(proxy, game, mood, fault, status, cause):
    mood(fault)
    error = proxy.call(f"{game}/ask", E, status)
    assert cause in error["message"]
    assert "octopus" not in f"{error}{proxy.log}{proxy.get('/readyz').text}".lower()
    mood("")
    proxy.wait_ready()
    assert proxy.call(f"{game}/ask", E)["queries_used"] == 2


def test_an_evicted_game_is_replayed_and_a_difference_is_reported(proxy, game, mood, calls):
    for _ in range(2):
        proxy.call("/games", {})
    mood("contrary")
    error = proxy.call(f"{game}/ask", E, 409)
    assert "replies differ at turn 1" in error["message"] and proxy.events("replay_differs")
    mood("")
    calls()
    assert proxy.call(f"{game}/ask", E)["queries_used"] == 2
    assert calls() == ["new octopus 6", f"ask octopus {A['question']}", f"ask octopus {E['question']}"]


def test_a_class_that_dies_idle_is_unready_until_it_loads_again(proxy, game, mood, folder):
    mood("unloadable")
    psutil.Process(int((folder / "pid").read_text())).kill()
    assert "weights are missing" in wait_until(lambda: proxy.events("class_not_loaded"))[0]["message"]
    assert proxy.call("/readyz", status=503)["code"] == "not_ready"
    assert proxy.call(game)["queries_used"] == 1
    mood("")
    proxy.wait_ready()


def test_a_kill_takes_the_class_too_and_the_game_resumes(proxy, folder, calls):
    proxy.call("/games", {"id": "long", "item": "newt", "budget": 9})
    proxy.call("/games/long/ask", A)
    info, child = proxy.call("/info"), int((folder / "pid").read_text())
    proxy.restart()
    wait_until(lambda: has_ended(child))
    calls()
    assert proxy.call("/info") == info
    assert proxy.call("/games/long/ask", E)["remaining_budget"] == 7
    assert calls() == ["new newt 9", f"ask newt {A['question']}", f"ask newt {E['question']}"]


def test_a_slow_load_shows_in_readiness_and_can_be_stopped(services, tmp_path):
    pid = tmp_path / "pid"
    (tmp_path / "slow.py").write_text(
        f"import os, time\nprint(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True)\ntime.sleep(600)"
    )
    proxy = services.interactor(tmp_path / "slow.py", "--pools", POOLS, ready=False)
    child = int(wait_until(lambda: pid.exists() and pid.read_text()))
    assert proxy.call("/readyz", status=503)["progress"] == {"stage": "loading"}
    assert proxy.stop() == 0 and has_ended(child)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_module", "cannot be imported at line 1"),
        ("class Mine: pass", "Mine(gold_animal=, animals_pool=, questions_pool=) failed"),
        ("Mine = dict", "it has no method ask"),
    ],
)
def test_a_class_that_cannot_serve_is_named(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    result = wilkins("interactor", "serve", "mine.py:Mine", "--pools", POOLS, "--port", 0, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr.splitlines()[-1]


def test_the_first_call_imports_nothing_on_the_classs_clock(services, tmp_path):
    (tmp_path / "watchful.py").write_text("""
import sys

class Watchful:
    loaded = None

    def __init__(self, gold_animal, animals_pool, questions_pool):
        Watchful.loaded = Watchful.loaded or set(sys.modules)

    def ask(self, question):
        return "yes" if set(sys.modules) == self.loaded else "no"

    guess = ask
""")
    proxy = services.interactor(f"{tmp_path / 'watchful.py'}:Watchful", "--pools", POOLS)
    assert proxy.call(f"/games/{proxy.call('/games', {})['id']}/ask", A)["answer"] == "yes"


def test_a_class_hosts_no_open_game(proxy):
    assert "needs an oracle" in proxy.call("/games", {"open": True}, 422)["message"]
