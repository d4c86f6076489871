"""A forked command is held to its plain version, a new interpreter."""

import signal
import subprocess
import sys

import pytest

from tests.support.services import run_module
from wilkins.launch import clean_environment

PROGRAM = """
import atexit, os, sys
atexit.register(print, "the end")
print(__name__, sys.argv, sys.path[0], os.getcwd(), os.environ["WILKINS_WORD"], ascii(input()))
print("é", [name for name in sys.modules if name.startswith("wilkins")], file=sys.stderr)
sys.stdout.flush()
exec(sys.argv[1])
"""


@pytest.mark.parametrize(
    ("ending", "status"), [("pass", 0), ("sys.exit(3)", 3), ("os.kill(os.getpid(), 9)", -signal.SIGKILL)]
)
def test_a_fork_runs_as_a_new_interpreter_does(tmp_path, ending, status):
    (tmp_path / "program.py").write_text(PROGRAM, "utf-8")
    env, options = {"WILKINS_WORD": ending}, {"cwd": tmp_path, "input": "ü\n"}
    fork = run_module("program", ending, env=env, **options)
    command = [sys.executable, "-m", "program", ending]
    plain = subprocess.run(command, env=clean_environment(**env), capture_output=True, text=True, **options)
    assert (fork.returncode, fork.stdout, fork.stderr) == (status, plain.stdout, plain.stderr)


def test_a_command_run_twice_meets_two_orders_of_its_sets(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    (tmp_path / "program.py").write_text("print(hash('word'))")
    assert len({run_module("program", cwd=tmp_path).stdout for _ in range(2)}) == 2
