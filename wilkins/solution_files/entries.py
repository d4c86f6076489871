"""Finds the solutions that a command names: files, notebooks, and folders of them."""

import re
from pathlib import Path

from wilkins.solution_files.notebooks.notebook import Notebook
from wilkins_shared.errors import InvalidInput
from wilkins_shared.user_code import UserCode

DEFAULT_NAME = "MySolution"
BORROWING = re.compile(rb"""[."']_(?:model|tokenizer)""")


def find_solution(reference: str) -> UserCode:
    return UserCode.find(reference, DEFAULT_NAME)


def read_if_notebook(code: UserCode) -> UserCode:
    return Notebook.read(code) if code.path.suffix.lower() == ".ipynb" else code


def entries_in(folder: Path) -> list[str]:
    """Its notebooks at any depth, and the Python files that define the class. Hidden files are left out."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    definition = re.compile(rb"^class %b\b" % DEFAULT_NAME.encode(), re.MULTILINE)
    entries = [
        str(path)
        for path in files
        if path.suffix.lower() == ".ipynb" or (path.suffix == ".py" and _holds(path, definition))
    ]
    if not entries:
        raise InvalidInput(f"{folder} holds no notebook, and no Python file that defines {DEFAULT_NAME}.")
    return entries


def mentions_borrowing(code: UserCode) -> bool:
    """Whether it, or a module beside it, may want the model. Lending takes disk and time."""
    return any(_holds(path, BORROWING) for path in (code.path, *code.folder.glob("*.py")))


def _holds(path: Path, pattern: re.Pattern[bytes]) -> bool:
    try:
        return bool(pattern.search(path.read_bytes()))
    except OSError:
        return False  # loading it will say why
