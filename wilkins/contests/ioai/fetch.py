"""Downloads the organisers' folder for the IOAI animal game."""

import inspect
import tempfile
from pathlib import Path

from wilkins_shared.errors import InvalidInput, MissingExtra, Unavailable, needs_extra
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.formats import read_split
from wilkins_shared.tables.pools import Pools

FOLDER_ID = "1YheHvGfQw5YUa7MjdUF0hQC4sdtLZ5UC"
FOLDER_URL = f"https://drive.google.com/drive/folders/{FOLDER_ID}"
SPLIT_FILES = ("dev.csv", "test1.csv")
NEEDED_FILES = ("animals_pool.txt", "questions_pool.txt", *SPLIT_FILES)
TIMEOUT = 30  # seconds of silence


def fetch_ioai(out: Path) -> list[str]:
    """Add the folder's files to `out`, and return their names. A file that is there already is kept."""
    if all((out / name).is_file() for name in NEEDED_FILES):
        return []
    advice = f"Open {FOLDER_URL} in a browser, and save {', '.join(NEEDED_FILES)} in {out}."
    with tempfile.TemporaryDirectory() as scratch:
        try:
            files = _checked_files(_download(Path(scratch)))
        except MissingExtra as error:
            raise MissingExtra(f"{error}. Or: {advice}") from error
        except Exception as error:  # gdown lets those of requests and of its HTML parser through
            cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
            raise Unavailable(f"The organisers' folder could not be fetched ({cause}). {advice}") from error
        new = [path for path in files if not (out / path.name).exists()]
        for path in new:
            with atomic_write(out / path.name) as file:
                file.write(path.read_bytes())
    return [path.name for path in new]


def _download(scratch: Path) -> Path:
    with needs_extra("fetch"):
        from gdown import download_folder

    # Colab ships gdown 5, which has no timeout.
    timeout = {"timeout": TIMEOUT} if "timeout" in inspect.signature(download_folder).parameters else {}
    download_folder(id=FOLDER_ID, output=str(scratch), quiet=True, use_cookies=False, **timeout)
    return next((path.parent for path in sorted(scratch.rglob(NEEDED_FILES[0]))), scratch)


def _checked_files(folder: Path) -> list[Path]:
    if missing := [name for name in NEEDED_FILES if not (folder / name).is_file()]:
        raise InvalidInput(f"it has no {', '.join(missing)}")
    animals = Pools.load(folder).items
    for name in SPLIT_FILES:
        if not all(animal in animals for animal in read_split(folder / name)):
            raise InvalidInput(f"its {name} does not match its pool of animals")
    return sorted(path for path in folder.iterdir() if path.is_file())
