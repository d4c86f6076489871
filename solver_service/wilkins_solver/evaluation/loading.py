"""Loads a user's solution from `FILE.py:Name`."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools

DEFAULT_NAME = "MySolution"
MODULE_NAME = "wilkins_user_solution"  # not the file's own, which could displace a module such as `random`


def load_solution(reference: str, pools: Pools) -> Any:
    """A class is built once, with lowercased pools as the organisers give them. A function is used as is."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        file, name = reference, DEFAULT_NAME
    path = Path(file).expanduser()
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}. A solution is given as FILE.py:Class.")
    with _blaming(path, f"{path} cannot be imported"):
        module = _import_file(path)
    if not hasattr(module, name):
        raise InvalidInput(f"{path} does not define {name}.")
    found: Any = getattr(module, name)
    if not isinstance(found, type):
        return found
    with _blaming(path, f"{name}(animals_pool, questions_pool) failed"):
        return found(list(map(name_key, pools.items.names)), list(map(name_key, pools.questions.names)))


def _import_file(path: Path) -> ModuleType:
    """Without the import system, whose bytecode cache can miss an edit made within the same second."""
    module = ModuleType(MODULE_NAME)
    module.__file__ = str(path.resolve())
    sys.modules[MODULE_NAME] = module
    sys.path.append(str(path.resolve().parent))  # for the modules beside it
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


@contextmanager
def _blaming(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        place = f" at line {lines[-1]}" if lines else ""
        raise InvalidInput(f"{what}{place}: {type(error).__name__}: {error}") from error
