"""What the tests of real processes share, beside `wilkins.testing`."""

import subprocess
import sys
import time
from contextlib import ExitStack
from tempfile import TemporaryFile

from tests.support import warm
from wilkins import testing
from wilkins.launch import WILKINS, clean_environment
from wilkins.testing import Script as Script


class Service(testing.Service):
    def _popen(self, command, **options):
        return warm.start(command, with_model="transformers" in command, **options)


class Services(testing.Services):
    _service = Service


def wilkins(*arguments, **options):
    """Run one command to its end."""
    return run_module("wilkins", *arguments, **options)


def wilkins_from_cold(*arguments, env=None, **options):
    """The same in a new interpreter, for a test of how it starts or of the limits that it inherits."""
    command = [*WILKINS, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(**env or {}), **options
    )


def run_module(*words, env=None, input="", timeout=None, encoding=None, errors=None, check=False, **options):
    """`python -m WORDS`, as `subprocess.run` would run it and capture its text."""
    command = [sys.executable, "-m", *map(str, words)]
    with ExitStack() as stack:
        stdin, stdout, stderr = (
            stack.enter_context(TemporaryFile("w+", encoding=encoding, errors=errors)) for _ in range(3)
        )
        stdin.write(input)
        stdin.seek(0)
        env = clean_environment(**env or {})
        process = warm.start(command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, **options)
        stack.callback(process.kill)
        status = process.wait(timeout)
        stdout.seek(0)
        stderr.seek(0)
        done = subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())
    if check:
        done.check_returncode()
    return done


def wait_until(condition, timeout=120, interval=0.02):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up on {condition} after {timeout} s"
        time.sleep(interval)
    return result


def write_pools(folder, items, questions):
    """A pools folder of numbered names."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.txt").write_text("".join(f"item {number}\n" for number in range(items)))
    (folder / "questions.txt").write_text(
        "".join(f"is it question {number}?\n" for number in range(questions))
    )
    return folder
