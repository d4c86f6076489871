"""JSON records, as rows under a header."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files.grid import Grid, Marks
from wilkins_shared.tables.files.source import Source
from wilkins_shared.tables.states import join_states
from wilkins_shared.tables.table import check_size

MAX_JSON_BYTES = 100_000_000
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\[])')


def is_json(source: Source) -> bool:
    return bool(_JSON_START.match(source.start)) or source.path.suffix.lower() in (
        ".json",
        ".jsonl",
        ".ndjson",
    )


def json_parts(source: Source) -> dict[str, Callable[[], Grid]]:
    """Each list of records in the file, by its key."""
    if len(source.data) > MAX_JSON_BYTES:
        raise TooLarge(f"{source.path} is over the limit of {MAX_JSON_BYTES:,} bytes for JSON. Use CSV.")
    try:
        documents = list(_documents(source.text()))
        parts = _parts(documents[0] if len(documents) == 1 else documents)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InvalidInput(f"{source.path} is not valid JSON: {error}.") from error
    return {key: partial(_grid, records, source.path) for key, records in parts.items()}


def _documents(text: str) -> Iterator[Any]:
    """One document, or one after another. Numbers keep their digits."""
    decoder, position = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str), 0
    filled = re.compile(r"[^\s,]")
    while start := filled.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document


def _parts(document: Any) -> dict[str, list[Any]]:
    if not isinstance(document, dict):
        return {"": document if isinstance(document, list) else [document]}
    nested = {key: value for key, value in document.items() if _is_record(value)}
    tables = {key: value for key, value in nested.items() if value and all(map(_is_record, _members(value)))}
    is_wrapper = len(nested) == 1 or len(nested) < len(document) or list in map(type, tables.values())
    if tables and is_wrapper:  # such as {"version": 1, "animals": [...]}
        return {
            f"{key} {inner}".strip(): records
            for key, value in tables.items()
            for inner, records in _parts(value).items()
        }
    named = (
        {"name": name} | (value if isinstance(value, dict) else {"signs": value})
        for name, value in document.items()
    )
    return {"": list(named) if len(nested) == len(document) else [None]}


def _members(value: dict[str, Any] | list[Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value


def _is_record(value: Any) -> bool:
    return isinstance(value, dict | list)


def _grid(records: list[Any], path: Path) -> Grid:
    """A row for each record, numbered from 2 as if under a header."""
    if all(isinstance(record, list) for record in records):
        return Grid.of(path, enumerate((list(map(_cell, record)) for record in records), 1))
    if not all(isinstance(record, dict) for record in records):
        raise InvalidInput(f"{path} must hold a list of records, or a record for each name.")
    flat = [dict(_fields(record, ())) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_size(len(flat), len(keys))
    leaves = Counter(key[-1] for key in keys)
    headings = [key[-1] if leaves[key[-1]] == 1 else " ".join(key) for key in keys]
    rows = [headings, *([record.get(key, "") for key in keys] for record in flat)]
    return Grid.of(path, enumerate(rows, 1), marks=Marks(has_header=True))


def _fields(record: dict[str, Any], within: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, (*within, key))
        else:
            yield (*within, key), _cell(value)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(_cell, value.values()))
    if isinstance(value, list):
        return join_states(list(map(_cell, value))) or "none"
    return "" if value is None else str(value)
