"""The `.npz` table format: NumPy arrays and one JSON header, with no pickles."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.table import MAX_CELLS, OPTIONAL_ARRAYS, Manifest, Table

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 10 * MAX_CELLS


def write_npz(table: Table, path: Path) -> None:
    header = {
        "format": FORMAT_VERSION,
        "items": table.items,
        "questions": table.questions,
        "manifest": asdict(table.manifest),
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **table.arrays}
    with atomic_write(path) as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def read_npz(path: Path) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise TooLarge(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        with np.load(path, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > FORMAT_VERSION:
                raise InvalidInput(f"{path} has table format {header['format']}: it needs a newer Wilkins.")
            optional = {name: arrays[name] for name in OPTIONAL_ARRAYS if name in arrays}
            manifest = Manifest(**header["manifest"])
            return Table(
                header["items"], header["questions"], arrays["answers"], manifest=manifest, **optional
            )
    except InvalidInput:
        raise
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, MemoryError) as error:
        raise InvalidInput(f"{path} is cut short, damaged or not a Wilkins table ({error}).") from error
