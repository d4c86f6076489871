"""The `.npz` files of tables and plans: NumPy arrays and one JSON header, with no pickles.

`numpy.load` trusts the zip's directory, and may stop reading a member before its checksum. So one flipped
bit could shift every value or hide an array. This reader checks the whole file.
"""

import hashlib
import json
import os
import struct
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write

MAX_UNPACKED_BYTES = 1_000_000_000  # ten for each cell of the largest table
_END_RECORD = struct.Struct("<10xH10x")  # of a zip, read for its count of members; a comment may follow it
_END_MARK = b"PK\x05\x06"
_LONGEST_COMMENT = 0xFFFF

Header = dict[str, Any]
Arrays = Mapping[str, NDArray[Any]]
Contents = TypeVar("Contents")


@dataclass(frozen=True)
class ArchiveFormat:
    kind: str  # what messages call such a file
    version: int
    arrays: tuple[str, ...]  # all that it may hold

    def write(self, path: Path, header: Header, arrays: Arrays) -> None:
        header = {"format": self.version, **header}
        text = json.dumps(header | {"sha256": _digest(header, arrays)})
        with atomic_write(path) as file:
            np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)  # type: ignore[arg-type]

    def read(self, path: Path, build: Callable[[Header, Arrays], Contents]) -> Contents:
        """What `build` makes of the verified file. Every failure is an `InvalidInput` that names the file."""
        try:
            file = path.open("rb")
        except OSError as error:
            raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
        try:
            with file:
                return build(*self._unpack(file))
        except InvalidInput as error:
            raise type(error)(f"{path}: {error}") from error
        except Exception as error:  # zipfile, zlib and NumPy fail on damaged bytes in a dozen ways
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InvalidInput(
                f"{path} is cut short, damaged or not a Wilkins {self.kind} ({cause})."
            ) from error

    def _unpack(self, file: BinaryIO) -> tuple[Header, Arrays]:
        with zipfile.ZipFile(file) as archive:
            members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
            if len(members) != _count_members(file):
                raise ValueError("its directory has lost a member")
            if sum(member.file_size for member in members.values()) > MAX_UNPACKED_BYTES:
                raise TooLarge(f"It unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.")
            header = json.loads(_read_array(archive, members.pop("header")).tobytes())
            if header["format"] > self.version:
                raise InvalidInput(f"It has {self.kind} format {header['format']}: it needs a newer Wilkins.")
            if unknown := members.keys() - self.arrays:
                raise ValueError(f"it holds {min(unknown)!r}")
            arrays = {name: _read_array(archive, member) for name, member in members.items()}
        # Files of the first release have no digest, and rest on the zip's checksums.
        if "sha256" in header and header.pop("sha256") != _digest(header, arrays):
            raise ValueError("its contents have changed since it was written")
        return header, arrays


def _count_members(file: BinaryIO) -> int:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _END_RECORD.size - _LONGEST_COMMENT))
    tail = file.read()
    start = tail.rindex(_END_MARK, 0, len(tail) - _END_RECORD.size + len(_END_MARK))
    return _END_RECORD.unpack_from(tail, start)[0]


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as stream:  # this compares the member's own name with the directory's
        array = np.lib.format.read_array(stream, allow_pickle=False)
        if stream.read(1):  # and only reaching its end compares the checksum
            raise ValueError(f"{member.filename} is longer than its array")
    return array


def _digest(header: Header, arrays: Arrays) -> str:
    layout = {name: (values.dtype.str, values.shape) for name, values in arrays.items()}
    content = hashlib.sha256(json.dumps([header, layout], sort_keys=True).encode())
    for name in sorted(arrays):
        content.update(np.ascontiguousarray(arrays[name]).data)
    return content.hexdigest()
