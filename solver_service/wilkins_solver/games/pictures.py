"""The pictures of a table's items and states, as the served page and the exported one show them."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from wilkins_shared.errors import InvalidInput, NotFound
from wilkins_shared.pictures import Picture, clean_picture
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice

Subject = tuple[str, ...]  # an item, or a question and one of its options

_logger = logging.getLogger("wilkins")


def picture_paths(table: Table) -> dict[Subject, str]:
    items, states = table.notes.pictures, table.notes.state_pictures
    paths: dict[Subject, str] = {(item,): path for item, path in items.items() if item in table.item_pool}
    for trait in table.traits:
        if isinstance(trait, Choice):
            for option, question in zip(trait.options, trait.questions, strict=True):
                if question in states:
                    paths[trait.text, option] = states[question]
    return paths


def picture_of(table: Table, subject: Subject) -> Picture:
    missing = f"The table's folder has no picture of {label(subject)!r}."
    if (path := picture_paths(table).get(subject)) is None:
        raise NotFound(missing)
    try:
        return _read(table, path)
    except InvalidInput as error:
        raise NotFound(f"{missing} {error}") from error


def checked_pictures(table: Table) -> Iterator[tuple[list[Subject], Picture | None]]:
    """Each file, with what it is a picture of. One that cannot be shown is None, and gets a warning."""
    subjects = defaultdict(list)
    for subject, path in picture_paths(table).items():
        subjects[path].append(subject)
    for path, shown in subjects.items():
        try:
            picture = _read(table, path)
        except InvalidInput as error:
            picture = None
            _logger.warning("The picture %r, of %r, cannot be shown. %s", path, label(shown[0]), error)
        yield shown, picture


def label(subject: Subject) -> str:
    return ": ".join(subject)


def _read(table: Table, name: str) -> Picture:
    """A table may come from anyone, so neither a path nor a symbolic link may lead out of its folder."""
    if table.folder is None:
        raise InvalidInput("The table was not read from a folder.")
    try:
        path = Path(os.path.realpath(table.folder / name))
    except ValueError as error:
        raise InvalidInput("That is no file's name.") from error
    if not path.is_relative_to(os.path.realpath(table.folder)):
        raise InvalidInput("It lies outside the table's folder.")
    if not os.path.isfile(path):  # noqa: PTH113, since Path.is_file raises for a name that is too long
        raise InvalidInput("There is no such file.")
    return clean_picture(path)
