"""Loads what a user names as `FILE.py:Name`, and says where in that file it fails."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from wilkins_shared.errors import InvalidInput

MODULE_NAME = "wilkins_user_code"  # not the file's own, which could displace a module such as `random`


@dataclass(frozen=True)
class UserCode:
    path: Path
    name: str
    folder: Path = field(init=False)  # the file's, whatever the working folder becomes

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", self.path.resolve().parent)

    @classmethod
    def find(cls, reference: str, default_name: str) -> "UserCode":
        file, _, name = reference.rpartition(":")
        if not file or not name.isidentifier():
            file, name = reference, default_name
        path = Path(file).expanduser()
        if not path.is_file():
            raise InvalidInput(f"There is no file {path}. A class is given as FILE.py:Class.")
        return cls(path, name)

    def load(self) -> Any:
        """Without the import system, whose bytecode cache can miss an edit made within the same second."""
        module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
        sys.path.append(str(self.folder))  # for the modules beside it
        with self.blamed(f"{self.path} cannot be imported"):
            self.run(module)
        if not hasattr(module, self.name):
            raise InvalidInput(f"{self.path} does not define {self.name}.")
        return getattr(module, self.name)

    def run(self, module: ModuleType) -> None:
        module.__file__ = str(self.path.resolve())
        exec(compile(self.path.read_bytes(), str(self.path), "exec"), vars(module))

    @contextmanager
    def blamed(self, what: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InvalidInput(f"{what}{self.place_of(error)}: {type(error).__name__}: {error}") from error

    def place_of(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
        return f" at line {lines[-1]}" if lines else ""
