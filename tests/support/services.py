"""What the tests of real processes share, beside `wilkins.testing`."""

import subprocess
import time

from wilkins.launch import WILKINS, clean_environment
from wilkins.testing import Script as Script
from wilkins.testing import Service as Service
from wilkins.testing import Services as Services


def wilkins(*arguments, env=None, **options):
    """Run one command to its end."""
    command = [*WILKINS, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(**env or {}), **options
    )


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
