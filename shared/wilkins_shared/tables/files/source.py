"""A file's bytes, and their text."""

import codecs
import io
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from wilkins_shared.errors import InvalidInput, TooLarge

MAX_TEXT_BYTES = 1_000_000_000
_LOOK_BACK = 10_000
_START = 50_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    path: Path
    data: bytes
    stated_encoding: str | None = None

    @cached_property
    def encoding(self) -> str:
        return text_encoding(self.data, self.path, self.stated_encoding)

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its format by."""
        return self.open().read(_START)

    def open(self) -> TextIO:
        return open_text(self.data, self.encoding)

    def text(self) -> str:
        return self.data.decode(self.encoding)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise TooLarge(f"{path} is over the limit of {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror or error}.") from error


def open_text(data: bytes, encoding: str) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def text_encoding(data: bytes, path: Path, stated: str | None = None) -> str:
    """An encoding that decodes all of `data`. A guess other than Unicode is logged, since it may be wrong."""
    encoding = stated or _guess_encoding(data, path)
    try:
        codec = codecs.lookup(encoding).name
        if codec != "utf-8" or not data.isascii():
            data.decode(codec)
    except LookupError as error:
        raise InvalidInput(f"{encoding!r} is not an encoding. Try utf-8 or windows-1252.") from error
    except UnicodeError as error:
        raise InvalidInput(f"{path} is not in {encoding}: {error}. Name another with --encoding.") from error
    if not stated and not codec.startswith("utf"):
        advice = "If its letters look wrong, save it as UTF-8, or convert it with --encoding."
        log.warning("%s is not Unicode, and is read as %s. %s", path, encoding, advice)
    return "utf-8-sig" if codec == "utf-8" else codec


def _guess_encoding(data: bytes, path: Path) -> str:
    start = 0
    if b"\0" not in data[:1000]:
        try:
            data.isascii() or data.decode()
            return "utf-8"
        except UnicodeDecodeError as error:
            start = max(0, error.start - _LOOK_BACK)  # chardet reads only so far
    import chardet

    found = chardet.detect(data[start:], encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if found["encoding"] is None:
        raise InvalidInput(f"{path} is not text. Save it as CSV in UTF-8, or as .xlsx.")
    return found["encoding"]
