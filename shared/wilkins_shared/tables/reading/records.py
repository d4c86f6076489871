"""JSON records, and the ARFF of Weka and KEEL, as rows under a header."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.reading.delimited import Row, numbered_rows
from wilkins_shared.tables.reading.states import join_states
from wilkins_shared.tables.table import check_size

MAX_JSON_CHARACTERS = 100_000_000
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\[])')
_ARFF_START = re.compile(r"(\s*%.*\n)*\s*@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))""", re.IGNORECASE)


def is_json(start: str, path: Path) -> bool:
    return bool(_JSON_START.match(start)) or path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def is_arff(start: str) -> bool:
    return bool(_ARFF_START.match(start))


def arff_rows(text: str, path: Path) -> list[Row]:
    lines = [line.strip() for line in text.splitlines()]
    headings = ["".join(found.groups("")) for found in map(_ATTRIBUTE.match, lines) if found]
    cells = ("" if line.startswith(("@", "%")) else line for line in lines)
    return [(1, headings), *numbered_rows(cells, ",", path, "'" if "'" in text else '"')]


def json_rows(text: str, path: Path) -> list[Row]:
    """A row for each record, numbered from 2 as if under a header."""
    if len(text) > MAX_JSON_CHARACTERS:
        raise TooLarge(f"{path} is over the limit of {MAX_JSON_CHARACTERS:,} characters for JSON. Use CSV.")
    try:
        records = _records(list(_documents(text)), path)
        if all(isinstance(record, list) for record in records):
            return [(number, list(map(_cell, record))) for number, record in enumerate(records, 1)]
        if not all(isinstance(record, dict) for record in records):
            raise InvalidInput(f"{path} must hold a list of records, or a record for each name.")
        flat = [dict(_fields(record, ())) for record in records]
    except (json.JSONDecodeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid JSON: {error}.") from error
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_size(len(flat), len(keys))
    leaves = Counter(key[-1] for key in keys)
    headings = [key[-1] if leaves[key[-1]] == 1 else " ".join(key) for key in keys]
    return list(enumerate([headings, *([record.get(key, "") for key in keys] for record in flat)], 1))


def _documents(text: str) -> Iterator[Any]:
    """One document, or one after another. Numbers keep their digits."""
    decoder, position = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str), 0
    filled = re.compile(r"[^\s,]")
    while start := filled.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document


def _records(documents: list[Any], path: Path) -> list[Any]:
    if len(documents) != 1:
        return documents
    (document,) = documents
    if not isinstance(document, dict):
        return document if isinstance(document, list) else documents
    nested = {key: value for key, value in document.items() if isinstance(value, dict | list)}
    tables = [key for key, value in nested.items() if value and all(map(_is_record, _members(value)))]
    if len(tables) == len(nested) == 1:  # such as {"version": 1, "animals": [...]}
        return _records([document[tables[0]]], path)
    if any(isinstance(document[key], list) for key in tables) or len(nested) < len(document):
        shown = ", ".join(map(repr, list(document)[:8]))
        raise InvalidInput(
            f"{path} has several parts ({shown}). Save the items' records as a file of their own."
        )
    return [
        {"name": name} | (value if isinstance(value, dict) else {"signs": value})
        for name, value in nested.items()
    ]


def _members(value: dict[str, Any] | list[Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value


def _is_record(value: Any) -> bool:
    return isinstance(value, dict | list)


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
