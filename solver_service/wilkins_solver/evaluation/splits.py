"""The items to hide, from any of the forms in which a caller may give them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from wilkins_shared.errors import InvalidInput, NotInPool
from wilkins_shared.tables.formats import read_split
from wilkins_shared.tables.names import Pool

Split = str | os.PathLike[str] | Iterable[str]
Splits = Split | Iterable[str | os.PathLike[str]] | Mapping[str, Split]
SPLIT_ENDINGS = (".csv", ".tsv", ".xlsx", ".txt")
EVERY_ITEM = "all"


def resolve_splits(splits: Splits | None, pool: Pool) -> dict[str, list[str]]:
    """Each split's items as the pool spells them, by name. A file's split is named after it."""
    if splits is None:
        return {EVERY_ITEM: pool.names}
    named = splits if isinstance(splits, Mapping) else _named(_as_list(splits), pool)
    if not named:
        raise InvalidInput("There are no splits to play.")
    return {str(name): _items(str(name), split, pool) for name, split in named.items()}


def _as_list(split: object) -> list[str | os.PathLike[str]]:
    if isinstance(split, str | os.PathLike):
        return [split]
    if not isinstance(split, Iterable):
        raise InvalidInput(f"A split is a CSV file or a list of items, not {type(split).__name__}.")
    return list(split)


def _is_file(entry: object, pool: Pool) -> bool:
    if isinstance(entry, str):
        return entry not in pool and entry.lower().endswith(SPLIT_ENDINGS)
    return isinstance(entry, os.PathLike)


def _named(entries: list[str | os.PathLike[str]], pool: Pool) -> Mapping[str, Split]:
    if not entries or not all(_is_file(entry, pool) for entry in entries):
        return {"items": entries}  # type: ignore[dict-item]  # a path among them is refused as no item
    files: dict[str, Path] = {}
    for path in map(Path, entries):
        if path.stem in files:
            raise InvalidInput(
                f"{files[path.stem]} and {path} would both be the split {path.stem!r}: rename one."
            )
        files[path.stem] = path
    return files


def _items(name: str, split: Split, pool: Pool) -> list[str]:
    entries = _as_list(split)
    is_file = isinstance(split, str | os.PathLike) and _is_file(split, pool)
    items = read_split(Path(entries[0])) if is_file else entries
    if not items:
        raise InvalidInput(f"The split {name!r} is empty.")
    try:
        return [pool.spelling(item) for item in items]  # type: ignore[arg-type]  # it refuses other types
    except NotInPool as error:
        raise NotInPool(f"In the split {name!r}: {error}", **error.details) from error
