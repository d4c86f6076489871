"""The one writer of files. It never leaves half of one, and a command replaces only what it wrote.

A file that is written is sealed: the fraction of a second in its modification time is set to a hash of its
name, its contents and the command. That serves every format, and needs no record elsewhere. A file without
that seal is somebody's work, and is kept beside the new one. So a lost seal costs only a spare copy.
"""

import glob
import hashlib
import io
import logging
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from wilkins_shared.errors import ChangedMeanwhile, StorageFailure

_SECOND, _TICK = 10**9, 100  # in nanoseconds; NTFS keeps no finer time
_ABANDONED_SECONDS = 60  # since a draft last grew
_REMEMBERED = 10_000  # files; a service may write any number
_DESCRIPTORS = Path("/proc/self/fd")

log = logging.getLogger("wilkins.files")

_command = "save"
_replaceable: dict[Path, bytes | None] = {}  # what this process wrote or adopted, for disks that keep no seal
_watches: dict[Path, "Watch"] = {}


class Watch:
    """A file as this process last saw it. Inside `with`, it is not written over somebody's save."""

    def __init__(self, path: Path) -> None:
        self.path, self.digest, self._real = path, _digest(path), _real(path)
        self.backup: Path | None = None

    def __enter__(self) -> Self:
        _watches[self._real] = self
        return self

    def __exit__(self, *_: object) -> None:
        del _watches[self._real]

    def has_changed(self) -> bool:
        return _digest(self.path) != self.digest

    def check(self) -> None:
        if self.has_changed():
            raise ChangedMeanwhile(f"{self.path} was saved meanwhile.")


def sign_as(command: str) -> None:
    """Name the command that this process runs, such as "table convert"."""
    global _command
    _command = command


def is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def adopt(path: Path) -> None:
    """Let `path` be replaced with no copy while it stays as it is, since nothing in it would be lost."""
    _replaceable[_real(path)] = _digest(path)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path`, or what it links to, once it is whole and on disk."""
    real = _real(path)
    draft = real.with_name(f".{real.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        _sweep_drafts(real)
        try:
            with _drafting(draft, _mode(path)) as file:
                yield file
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256").digest()
            _replace(real, draft, digest)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageFailure(f"Cannot write {path}: {error.strerror or error}.") from error


def _mode(path: Path) -> int:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return 0o666
    if not stat.S_ISREG(mode):
        raise OSError("Is a directory" if stat.S_ISDIR(mode) else "Not a regular file")
    if not mode & 0o222:  # a rename would get round that
        raise OSError("The file is read-only")
    return stat.S_IMODE(mode)


@contextmanager
def _drafting(draft: Path, mode: int) -> Iterator[io.BufferedRandom]:
    """On Linux the file has no name until it is whole, so even a kill leaves nothing."""
    unnamed = None
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            unnamed = os.open(draft.parent, os.O_TMPFILE | os.O_RDWR, mode)
    with open(draft, "x+b", opener=lambda name, flags: unnamed or os.open(name, flags, mode)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        if unnamed:  # given a folder's descriptor, Python calls linkat, which follows the link
            os.link(_DESCRIPTORS / str(unnamed), draft, src_dir_fd=unnamed)


def _sweep_drafts(path: Path) -> None:
    for draft in path.parent.glob(f".{glob.escape(path.name[:50])}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _replace(path: Path, draft: Path, digest: bytes) -> None:
    """The old file is looked at last, since a person may have saved it while the draft was written."""
    with suppress(OSError):  # there may be no old file, and some disks keep no mode, owner or time
        shutil.copystat(path, draft)
    with suppress(OSError):
        now = time.time_ns()
        os.utime(draft, ns=(now, now - (now - _seal(path, digest)) % _SECOND))
    with suppress(OSError, AttributeError):  # Windows has no chown
        os.chown(draft, -1, path.stat().st_gid)
        os.chown(draft, path.stat().st_uid, -1)
    watch = _watches.get(path) or Watch(path)
    if path in _watches:
        watch.check()
    old = watch.digest
    is_ours = old in (None, digest, _replaceable.get(path))
    if old and not is_ours and path.stat().st_mtime_ns % _SECOND != _seal(path, old):
        watch.backup = path.rename(_spare_name(path))
        log.warning("The earlier %s is kept as %s.", path.name, watch.backup)
    draft.replace(path)
    watch.digest = _replaceable[path] = digest
    if len(_replaceable) > _REMEMBERED:
        _replaceable.clear()


def _spare_name(path: Path) -> Path:
    stem, ending = re.split(r"((?:\.tar)?\.[^.]*$|$)", path.name, maxsplit=1)[:2]
    stem += f".before-{_command.rpartition(' ')[2]}"
    names = (f"{stem}{f'-{copy}' * (copy > 1)}{ending}" for copy in count(1))
    return next(spare for spare in map(path.with_name, names) if not os.path.lexists(spare))


def _seal(path: Path, digest: bytes) -> int:
    sealed = hashlib.sha256(repr((_command, path.name, digest)).encode()).digest()
    return int.from_bytes(sealed) % (_SECOND // _TICK) * _TICK


def _digest(path: Path) -> bytes | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise StorageFailure(f"Cannot read {path}: {error.strerror}.") from error


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises RuntimeError at a loop of links
