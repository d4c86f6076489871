"""Runs `python -m MODULE` as a fork of an interpreter that has already imported the large libraries.

Importing them is most of what a command or a service costs a test. A fork is still a process of its own, with
its own signals and exit status, and it imports Wilkins itself afresh. With COLD_STARTS=1, and anywhere but on
Linux, `start` is plain `subprocess.Popen`.
"""

import atexit
import gc
import importlib
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from functools import cache
from multiprocessing.connection import Connection

LIBRARIES = """fastapi fastapi.openapi.utils httpcore httpx numba numpy.random PIL.Image prometheus_client
    rich.progress rich.table scipy.optimize scipy.sparse scipy.special sqlalchemy sqlalchemy.dialects.sqlite
    stamina typer uvicorn uvloop"""
MODEL_LIBRARIES = f"{LIBRARIES} transformers.models.qwen2.modeling_qwen2"

_starts = Counter()
_lock = threading.Lock()


def start(command, *, env, stdin=None, stdout, stderr, cwd=None, with_model=False):
    """As `Popen`, for a command that begins `python -m`, and for files but not pipes."""
    may_use_cuda = with_model and shutil.which("nvidia-smi")  # which does not survive a fork
    if os.environ.get("COLD_STARTS") or sys.platform != "linux" or may_use_cuda:
        return subprocess.Popen(command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, cwd=cwd)
    # Python and the libraries read their variables as they load, so each setting has parents of its own.
    setting = frozenset(each for each in env.items() if not each[0].startswith(("WILKINS_", "PYTEST_")))
    words = command[2:]
    job = words, env, os.path.abspath(cwd or ".")  # noqa: PTH100
    files = [stdin.fileno() if stdin else 0, stdout.fileno(), stderr.fileno()]
    with _lock:
        # Two parents take turns, so that a command run twice still meets two orders of its sets.
        _starts[tuple(words[:2])] += 1
        turn = 0 if with_model else _starts[tuple(words[:2])] % 2
        parent = _parent(setting, MODEL_LIBRARIES if with_model else LIBRARIES, turn)
        parent.send(job)
        with socket.socket(fileno=os.dup(parent.fileno())) as line:
            socket.send_fds(line, [b"."], files)
        return Fork(command, parent.recv(), parent)


class Fork:
    """The part of `Popen` that the tests use."""

    def __init__(self, args, pid, parent):
        self.args, self.pid, self.returncode, self._parent = args, pid, None, parent

    def poll(self):
        with _lock:
            if self.returncode is None:
                self._parent.send(self.pid)
                self.returncode = self._parent.recv()
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent(setting, libraries, turn):
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-P", __file__, str(theirs.fileno()), *libraries.split()]
        process = subprocess.Popen(command, env=dict(setting), pass_fds=[theirs.fileno()])
    connection = Connection(ours.detach())
    atexit.register(process.wait)
    atexit.register(process.kill)
    return connection


def _serve(connection):
    """Forks for each job, and says of each pid how it ended. Returns only in a fork, with its job."""
    while True:
        request = connection.recv()
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            connection.send(os.waitstatus_to_exitcode(status) if ended else None)
            continue
        with socket.socket(fileno=os.dup(connection.fileno())) as line:
            _, files, _, _ = socket.recv_fds(line, 1, 3)
        if not (pid := os.fork()):
            connection.close()
            return *request, files
        for file in files:
            os.close(file)
        connection.send(pid)


def _become(words, env, folder, files):
    for number, (file, name) in enumerate(zip(files, ("stdin", "stdout", "stderr"), strict=True)):
        os.dup2(file, number)
        os.close(file)
        old = getattr(sys, name)
        options = {"encoding": old.encoding, "errors": old.errors, "newline": "\n", "closefd": False}
        new = open(number, old.mode, 1 if name == "stderr" else -1, **options)  # noqa: PTH123, SIM115
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    os.environ.update(env)
    os.chdir(folder)
    sys.path.insert(0, folder)
    sys.argv = words
    gc.enable()
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    gc.disable()
    for library in sys.argv[2:]:
        importlib.import_module(library)
    gc.freeze()  # or a fork's first collection would copy every page
    try:
        job = _serve(Connection(int(sys.argv[1])))
    except (EOFError, KeyboardInterrupt):
        sys.exit()
    _become(*job)
