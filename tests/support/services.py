"""Real service processes, on free loopback ports."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import httpx

WILKINS = [sys.executable, "-m", "wilkins"]


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("WILKINS_")} | variables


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


class Service:
    """`wilkins KIND serve ARGUMENTS`, with its state in `folder`. A restart keeps the port."""

    def __init__(self, kind, folder, *arguments, env=None, ready=True):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.arguments = [kind, "serve", "--data-dir", folder, *arguments]
        self.env = clean_environment(**env or {})
        self.port = 0
        self.start(ready=ready)
        token = self.env.get("WILKINS_TOKEN")
        self.http = httpx.Client(
            base_url=self.url, timeout=120, headers={"Authorization": f"Bearer {token}"} if token else {}
        )
        self.get, self.post = self.http.get, self.http.post

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "service.log").read_text()

    def start(self, *more, ready=True):
        with (self.folder / "service.log").open("w") as log:
            command = [*WILKINS, *map(str, [*self.arguments, *more, "--port", self.port])]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self.env)
        try:
            self.port = int(self._wait(lambda: re.search(r'"listening", "url": "[^"]*:(\d+)"', self.log))[1])
            if ready:
                self.wait_ready()
        except BaseException:
            self.kill()
            raise

    def wait_ready(self):
        with httpx.Client(base_url=self.url, timeout=120) as http:
            self._wait(lambda: http.get("/readyz").status_code == 200)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def restart(self, *more, ready=True):
        self.kill()
        self.start(*more, ready=ready)

    def call(self, path, body=None, status=200):
        """GET, or POST if there is a body. Checks the status and returns the JSON."""
        response = self.get(path) if body is None else self.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def metric(self, name):
        return float(re.search(rf"^{name} (\S+)$", self.get("/metrics").text, re.MULTILINE)[1])

    def events(self, name):
        lines = [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]
        return [line for line in lines if line["event"] == name]

    def _wait(self, condition):
        def alive_and_met():
            assert self.process.poll() is None, self.log
            return condition()

        return wait_until(alive_and_met, timeout=500)


class Services:
    """Starts services under one folder, and kills them all at the end."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def oracle(self, *arguments, engine="stub", **options):
        return self._start("oracle", "--engine", engine, *arguments, **options)

    def solver(self, *arguments, lookahead=False, **options):
        return self._start("solver", "--lookahead" if lookahead else "--no-lookahead", *arguments, **options)

    def _start(self, kind, *arguments, **options):
        self._started.append(
            Service(kind, self._folder / f"{kind}{len(self._started)}", *arguments, **options)
        )
        return self._started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for service in self._started:
            service.kill()
            service.http.close()


def write_pools(folder, items, questions):
    """A pools folder of numbered names."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.txt").write_text("".join(f"item {number}\n" for number in range(items)))
    (folder / "questions.txt").write_text(
        "".join(f"is it question {number}?\n" for number in range(questions))
    )
    return folder


class Script:
    """The stub's faults, which a test can change while the oracle runs."""

    def __init__(self, path):
        self.path = path

    def set(self, **faults):
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps(faults))
        draft.replace(self.path)
