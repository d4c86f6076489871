"""Runs a hand-in in an empty folder, under a Python that cannot import Wilkins."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SITE_PACKAGES = Path(np.__file__).parent.parent


def play_in_clean_room(source, job, packages="numpy*"):
    return play_all_in_clean_room([source], job, packages)[0]


def play_all_in_clean_room(sources, job, packages):
    """Each one's games, with the run's `stderr`. Only the installed `packages` that match can be imported."""
    with tempfile.TemporaryDirectory() as scratch:
        site, room = Path(scratch, "site"), Path(scratch, "room")
        site.mkdir()
        room.mkdir()
        for package in SITE_PACKAGES.glob(packages):
            if "wilkins" not in package.name:
                (site / package.name).symlink_to(package)
        shutil.copy(Path(__file__).with_name("contest.py"), room)
        names = [f"solution_{number}.py" for number in range(len(sources))]
        for name, source in zip(names, sources, strict=True):
            (room / name).write_text(source, encoding="utf-8")
        (room / "job.json").write_text(json.dumps({"solutions": names, **job}))
        command = [sys.executable, "-S", "contest.py", "job.json"]
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=room, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [played | {"stderr": done.stderr} for played in json.loads(done.stdout)]


def table_job(table):
    """A job in which `table` answers, and each of its items is hidden once."""
    items, questions = ([name.lower() for name in names] for names in (table.items, table.questions))
    yes = {
        item: [questions[column] for column in np.flatnonzero(row == 1)]
        for item, row in zip(items, table.answers, strict=True)
    }
    return {"animals": items, "questions": questions, "yes": yes}
