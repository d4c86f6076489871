"""The task that starts each path of the README works when it is pasted into a shell."""

import json
import os
import re
import socket
import subprocess
import sysconfig

import pytest

from tests.manual.pages import sections
from tests.support.paths import CHECKOUT
from tests.support.services import clean_environment

# A row of the README's table of paths: the reader, and the link to their first task.
PATHS = dict(
    re.findall(
        r"^\| ([\w ]+) \| \[[^]]+\]\((\S+#\S+)\) \|", (CHECKOUT / "README.md").read_text("utf-8"), re.M
    )
)
STOP_BACKGROUND_JOBS = "trap 'jobs -p | xargs -r kill; wait' EXIT\n"


@pytest.fixture
def folder(tmp_path):
    """Stands for the checkout, so that what a task writes stays out of it."""
    for name in ("examples", "wilkins"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    return tmp_path


def blocks(link):
    page, anchor = link.split("#")
    return [block.content for block in sections(CHECKOUT / page)[anchor]]


def paste(commands, folder):
    """What the commands print, on stdout and on stderr. The first that fails ends the test."""
    environment = clean_environment(PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    shell = ["bash", "-ec", STOP_BACKGROUND_JOBS + commands]
    done = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout, done.stderr


def on_free_ports(commands):
    """The default ports may belong to a pair that is already running."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        for kind, default, free in (("oracle", 8000, one), ("solver", 8001, other)):
            port = free.getsockname()[1]
            commands = commands.replace(f"{kind} serve", f"{kind} serve --port {port}")
            commands = commands.replace(f":{default}", f":{port}")
    return commands


def not_printed(shown, printed):
    """The lines of the manual's output that begin no line of the real one."""
    real = [" ".join(line.split()) for line in printed.splitlines()]
    wanted = [" ".join(line.split()) for line in shown.splitlines() if line != "…"]
    return [line for line in wanted if not any(each.startswith(line) for each in real)]


def test_every_path_has_a_test():
    tested = {"test_" + reader.lower().replace(" ", "_") for reader in PATHS}
    assert len(tested) == 5 and tested <= set(globals())


def test_running_the_pair(folder):
    (commands,) = blocks(PATHS["Running the pair"])
    printed, _ = paste(on_free_ports(commands), folder)
    game = json.loads(printed[printed.index('{"game_id"') :])
    assert game["solved"] and game["history"][-1]["text"] == "octopus"


def test_entering_a_contest(folder):
    (commands,) = blocks(PATHS["Entering a contest"])
    printed, _ = paste(commands, folder)
    assert float(re.search(r"^all +344 +(\S+)", printed, re.M)[1]) > 0.8


def test_bringing_a_table(folder):
    commands, shown = blocks(PATHS["Bringing a table"])
    assert not_printed(shown, "".join(paste(commands, folder))) == []
    (key,) = blocks("docs/publishing.md#a-numbered-key")
    assert not_printed(key, (folder / "trees.md").read_text("utf-8")) == []


def test_comparing_players(folder):
    commands, shown = blocks(PATHS["Comparing players"])
    assert not_printed(shown, paste(commands, folder)[0]) == []


def test_changing_the_code():
    (commands,) = blocks(PATHS["Changing the code"])
    printed, _ = paste(commands, CHECKOUT)
    assert " passed" in printed and "0 broken" in printed
