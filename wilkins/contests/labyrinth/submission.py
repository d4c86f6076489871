"""The ZIP that is handed in."""

import io
import json
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wilkins.contests.labyrinth.contract import COLOURS, Contract
from wilkins.contests.labyrinth.instance import Ints
from wilkins.contests.labyrinth.strategy import Ask, Guess, Strategy
from wilkins.contests.labyrinth.validation import check_routes, parse_strategy
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.formats import read_bytes

ENTRY = "strategy.json"
MAX_BYTES = 12 * 2**20  # of the ZIP, and of its entry unpacked


def write_submission(strategy: Strategy, costs: Ints, contract: Contract, path: Path) -> None:
    """Nothing is written unless it is valid. The same strategy gives the same bytes."""
    document = {
        "schema": contract.schema,
        "dataset_revision": contract.dataset_revision,
        "root": strategy.root,
        "nodes": list(map(_spelt, strategy.nodes)),
    }
    data = json.dumps(document, separators=(",", ":")).encode()
    if len(data) > MAX_BYTES:
        raise TooLarge(f"{ENTRY} would be over the limit of 12 MiB. Lower --max-nodes.")
    check_routes(parse_strategy(data, contract), costs, contract)
    entry = zipfile.ZipInfo(ENTRY)  # dated 1980, not now
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def read_submission(path: Path, costs: Ints, contract: Contract) -> tuple[Strategy, int]:
    """A strategy that keeps every rule, and the cost of its dearest route."""
    strategy = parse_strategy(_unpack(path), contract)
    return strategy, check_routes(strategy, costs, contract)


def _spelt(node: Ask | Guess) -> dict[str, Any]:
    if isinstance(node, Guess):
        return {"type": "guess", "candidates": node.candidates}
    return {"type": "ask", "probe": node.probe, **dict(zip(COLOURS, node.children, strict=True))}


def _unpack(path: Path) -> bytes:
    data = read_bytes(path, MAX_BYTES)
    with _noting_damage(path):
        archive = zipfile.ZipFile(io.BytesIO(data))
    entry = _only_entry(archive, path)
    with _noting_damage(path), archive.open(entry) as file:
        return file.read(MAX_BYTES + 1)  # a bounded read, since the stated size may be false


@contextmanager
def _noting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError) as error:
        raise InvalidInput(f"{path} is damaged or not a ZIP ({error}).") from error


def _only_entry(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    names = [entry.orig_filename for entry in archive.infolist()]
    if names != [ENTRY]:
        held = ", ".join(repr(name[:60]) for name in names[:5]) or "nothing"
        raise InvalidInput(f"{path} must hold exactly one entry, {ENTRY}, at its root. It holds {held}.")
    entry = archive.infolist()[0]
    if entry.file_size > MAX_BYTES:
        raise TooLarge(f"{path}: {ENTRY} unpacks to {entry.file_size:,} bytes, over the limit of 12 MiB.")
    if entry.flag_bits & 1 or stat.S_ISLNK(entry.external_attr >> 16):
        raise InvalidInput(f"{path}: {ENTRY} must be a plain file, neither encrypted nor a link.")
    # zipfile cannot bound how far the other methods unpack.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput(f"{path}: {ENTRY} must be stored or deflated, as `zip` does by default.")
    return entry
