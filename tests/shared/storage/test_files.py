"""The one writer. tests/test_writers.py holds every command to it."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from wilkins_shared.errors import ChangedMeanwhile, StorageFailure
from wilkins_shared.storage import files
from wilkins_shared.storage.files import Watch, adopt, atomic_write


@pytest.fixture(params=["unnamed drafts", "named drafts"])
def path(request, tmp_path, monkeypatch):
    if request.param == "named drafts":  # as on macOS and Windows
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr(files, "_command", "table convert")
    return tmp_path / "key.csv"


def write(path, text, *, in_a_new_run=True):
    if in_a_new_run:
        files._replaceable.clear()
    with atomic_write(path) as file:
        file.write(text.encode())


def held(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_its_own_output_is_replaced_and_all_else_is_kept(path):
    path.write_text("by hand")
    write(path, "first")
    write(path, "second")
    times = path.stat()
    path.write_text("edited")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # the size and the time give nothing away
    write(path, "third")
    files.sign_as("table learn")
    write(path, "fourth")
    assert held(path.parent) == {
        "key.before-convert.csv": "by hand",
        "key.before-convert-2.csv": "edited",
        "key.before-learn.csv": "third",
        "key.csv": "fourth",
    }


def test_no_copy_is_kept_where_nothing_would_be_lost(path):
    path.write_text("same")
    write(path, "same")
    path.write_text("read whole")
    adopt(path)
    write(path, "read whole, and more", in_a_new_run=False)
    assert list(held(path.parent)) == ["key.csv"]


def test_a_disk_that_keeps_whole_seconds_costs_one_copy_a_run(path):
    for number in range(6):
        write(path, str(number), in_a_new_run=number in (0, 3))
        os.utime(path, (1e9, 1e9))
    assert held(path.parent) == {"key.csv": "5", "key.before-convert.csv": "2"}


@pytest.mark.parametrize(
    ("name", "spare"),
    [
        ("a.tar.gz", "a.before-convert.tar.gz"),
        ("v1.2.py", "v1.2.before-convert.py"),
        ("a", "a.before-convert"),
    ],
)
def test_a_copy_keeps_its_ending(path, name, spare):
    path.with_name(name).write_text("old")
    write(path.with_name(name), "new")
    assert held(path.parent)[spare] == "old"


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_the_mode_the_owner_and_a_link_stay(path, mode):
    path.write_text("old")
    path.chmod(mode)
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    (link := path.with_name("link.csv")).symlink_to(path.name)
    write(link, "new")
    assert link.is_symlink() and path.read_text() == "new"
    for each in (path.stat(), path.with_name("key.before-convert.csv").stat()):
        assert (stat.S_IMODE(each.st_mode), each.st_uid, each.st_gid) == (mode, *owner)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkdir, "Is a directory"),
        (os.mkfifo, "Not a regular file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
    ],
)
def test_only_a_file_is_replaced(path, make, cause):
    make(path)
    with pytest.raises(StorageFailure, match=cause):
        write(path, "new")
    assert list(path.parent.iterdir()) == [path] and not path.is_file()


def test_a_file_that_was_made_read_only_stays(path):
    write(path, "old")
    path.chmod(0o444)
    with pytest.raises(StorageFailure, match="read-only"):
        write(path, "new")
    assert held(path.parent) == {"key.csv": "old"}


def test_a_failure_leaves_all_as_it_was(path):
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert held(path.parent) == {"key.csv": "old"}


def test_a_save_while_the_draft_is_written_is_never_lost(path):
    write(path, "ours")
    with atomic_write(path):
        path.write_text("theirs")
    with Watch(path), pytest.raises(ChangedMeanwhile), atomic_write(path):
        path.write_text("theirs again")
    assert held(path.parent) == {"key.csv": "theirs again", "key.before-convert.csv": "theirs"}


def test_a_kill_leaves_no_draft_or_else_the_next_write_removes_it(path):
    has_unnamed_drafts = hasattr(os, "O_TMPFILE")
    program = f"""
import os, pathlib
from wilkins_shared.storage.files import atomic_write
if not {has_unnamed_drafts}:
    vars(os).pop("O_TMPFILE", None)
with atomic_write(pathlib.Path({str(path)!r})) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), {signal.SIGKILL:d})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    drafts = list(path.parent.iterdir())
    assert len(drafts) == (0 if has_unnamed_drafts else 1)
    write(path, "new")
    assert all(draft.exists() for draft in drafts)  # another process may still be writing it
    for draft in drafts:
        os.utime(draft, (0, 0))
    write(path, "newer")
    assert held(path.parent) == {"key.csv": "newer"}
