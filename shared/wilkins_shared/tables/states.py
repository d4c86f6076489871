"""Several states in one cell, and the labels that a sheet gives them, both written and read."""

import re
from collections.abc import Sequence
from functools import cache

from wilkins_shared.tables.names import one_line

SURE_MARKS = (";", "|")
_QUOTED = r'"(?:[^"]|"")*"'
_NEEDS_NO_QUOTES = re.compile(r"[\w<>](?:[\w ,.%/+'<>-]|\([\w ,.%/+'<>-]*\))*")
_PYTHON_LIST = re.compile(r"\[\s*(['\"].*['\"])?\s*\]")
_LABELLED = re.compile(rf"\s*({_QUOTED}|[^\"=][^=]*?|[^\s:\"]+(?=:))\s*(?:=|(?<=\w):)(.+)", re.DOTALL)


def join_states(states: Sequence[str], labels: Sequence[str] | None = None) -> str:
    """A cell that `split_states` reads back, or with `labels`, one that `parse_labels` does."""
    pairs = zip(states, labels or states, strict=True)
    return "; ".join(
        _quote(state) + ("" if label == state else f"={_quote(label)}") for state, label in pairs
    )


def split_states(text: str, marks: tuple[str, ...] = SURE_MARKS) -> list[str]:
    if _PYTHON_LIST.fullmatch(text):  # as pandas saves a list
        return list(map("".join, re.findall(r"""'([^']*)'|"([^"]*)["]""", text))) or ["none"]
    return list(map(_unquote, _parts(text, marks)))


def parse_labels(text: str) -> list[tuple[str, str]]:
    """Each state and its label, from "1=mammal; 2=bird". A state that stands alone is its own label."""
    entries, listed = _parts(text, (";", "\n")), _parts(text, (",",))
    if len(entries) == 1 < len(listed) and all(re.search("[=:]", each) for each in listed):
        entries = listed
    pairs = ((_LABELLED.fullmatch(entry.strip()), entry) for entry in entries)
    return [(_unquote(pair[1]), _unquote(pair[2])) if pair else (_unquote(text),) * 2 for pair, text in pairs]


def _quote(text: str) -> str:
    is_plain = _NEEDS_NO_QUOTES.fullmatch(text) and "  " not in text
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else one_line(text)


@cache
def _part_pattern(marks: tuple[str, ...]) -> re.Pattern[str]:
    mark = "|".join(map(re.escape, marks))
    quoted = rf" *{_QUOTED}(?= *(?:{mark}|=|$))"
    return re.compile(rf"((?:{quoted})?(?:={quoted}|\([^()]*\)|(?!{mark}).)*)(?:{mark}|$)", re.DOTALL)


def _parts(text: str, marks: tuple[str, ...]) -> list[str]:
    """`text` cut at the marks that are outside quotes and brackets."""
    return [part for part in _part_pattern(marks).findall(text) if part.strip()]
