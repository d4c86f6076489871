"""The real gdown, against an imitation of Google Drive that sits in place of the network."""

import io
import json
import socket
import sys

import pytest
import requests

from wilkins.commands.ioai import Contest, fetch_pools
from wilkins.contests.ioai.fetch import FOLDER_ID, FOLDER_URL
from wilkins_shared.errors import MissingExtra, Unavailable

FILES = {
    "animals_pool.txt": b"lion\nemu\n",
    "questions_pool.txt": b"can it fly?\n",
    "dev.csv": b"animal\nlion\n",
    "test1.csv": b"animal\nemu\n",
    "interactor.py": b"class Interactor: ...\n",
}


class FakeDrive(requests.adapters.BaseAdapter):
    def __init__(self):
        self.files, self.status, self.requests = dict(FILES), 200, 0

    def send(self, request, **_):
        self.requests += 1
        if self.status is None:
            raise requests.ConnectionError("no route to host")
        names = {f"file{number:029}": name for number, name in enumerate(self.files)}
        response = requests.Response()
        response.status_code, response.url, response.request = self.status, request.url, request
        if FOLDER_ID in request.url:
            links = [
                f'<a href="https://drive.google.com/file/d/{key}/view">{names[key]}</a>' for key in names
            ]
            body = f"<title>dataset</title>{''.join(links)}".encode()
            response.headers["Content-Type"] = "text/html"
        else:
            (name,) = [names[key] for key in names if key in request.url]
            body = self.files[name]
            response.headers["Content-Type"] = "application/octet-stream"
            response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
        response.raw = io.BytesIO(body)
        return response

    def close(self):
        pass


@pytest.fixture
def drive(monkeypatch):
    fake = FakeDrive()
    monkeypatch.setattr(requests.Session, "get_adapter", lambda _, url: fake)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("gdown went round the imitation"))
    return fake


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*")}


def test_the_folder_arrives_and_is_not_fetched_twice(drive, tmp_path, capsys):
    fetch_pools(Contest.ioai, tmp_path / "ioai", as_json=True)
    facts = json.loads(capsys.readouterr().out)
    assert (facts["items"], facts["questions"], facts["fetched"]) == (2, 1, sorted(FILES))
    assert contents(tmp_path / "ioai") == FILES
    drive.requests = 0
    fetch_pools(Contest.ioai, tmp_path / "ioai")
    assert drive.requests == 0


def test_a_file_of_the_users_is_kept(drive, tmp_path):
    (tmp_path / "dev.csv").write_bytes(b"animal\nemu\nemu\n")
    fetch_pools(Contest.ioai, tmp_path)
    assert contents(tmp_path) == FILES | {"dev.csv": b"animal\nemu\nemu\n"}


@pytest.mark.parametrize(
    ("status", "files", "cause"),
    [
        (None, FILES, "no route to host"),
        (403, FILES, "403"),
        (200, {"dev.csv": FILES["dev.csv"]}, "has no animals_pool.txt"),
        (200, FILES | {"animals_pool.txt": b"<html>Quota exceeded</html>"}, "does not match"),
    ],
)
def test_a_failure_says_where_to_get_the_files_and_leaves_nothing(drive, tmp_path, status, files, cause):
    drive.status, drive.files = status, files
    with pytest.raises(Unavailable, match=cause) as raised:
        fetch_pools(Contest.ioai, tmp_path)
    assert FOLDER_URL in str(raised.value)
    assert contents(tmp_path) == {}


def test_without_gdown_it_names_the_extra_and_the_folder(drive, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gdown", None)
    with pytest.raises(MissingExtra, match=rf"\[fetch\].*{FOLDER_ID}"):
        fetch_pools(Contest.ioai, tmp_path)
