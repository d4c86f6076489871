"""Several states in one cell, and the labels that a sheet gives them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from wilkins_shared.tables.reading.spellings import plain_spelling

SURE_MARKS = (";", "|")
_DOUBTFUL_MARKS = ("/", ",", " or ", "\n")  # these also occur within one state
_QUOTED = r'"(?:[^"]|"")*"'
_NEEDS_NO_QUOTES = re.compile(r"[\w<>](?:[\w ,.%/+'<>-]|\([\w ,.%/+'<>-]*\))*")
_PYTHON_LIST = re.compile(r"\[\s*(['\"].*['\"])?\s*\]")


def join_states(states: Sequence[str], labels: Sequence[str] | None = None) -> str:
    """A cell that `split_states` reads back, or with `labels`, one that `parse_labels` does."""
    pairs = zip(states, labels or states, strict=True)
    return "; ".join(
        _quote(state) + ("" if label == state else f"={_quote(label)}") for state, label in pairs
    )


def _quote(text: str) -> str:
    is_plain = _NEEDS_NO_QUOTES.fullmatch(text) and "  " not in text
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else " ".join(text.split())


@cache
def _part_pattern(marks: tuple[str, ...]) -> re.Pattern[str]:
    mark = "|".join(map(re.escape, marks))
    quoted = rf" *{_QUOTED}(?= *(?:{mark}|=|$))"
    return re.compile(rf"((?:{quoted})?(?:={quoted}|\([^()]*\)|(?!{mark}).)*)(?:{mark}|$)", re.DOTALL)


def _parts(text: str, marks: tuple[str, ...]) -> list[str]:
    """`text` cut at the marks that are outside quotes and brackets."""
    return [part for part in _part_pattern(marks).findall(text) if part.strip()]


def split_states(text: str, marks: tuple[str, ...] = SURE_MARKS) -> list[str]:
    if _PYTHON_LIST.fullmatch(text):  # as pandas saves a list
        return [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)["]""", text)] or [
            "none"
        ]
    return list(map(_unquote, _parts(text, marks)))


def marks_between_states(texts: Collection[str]) -> tuple[str, ...]:
    """The marks that part states in a column with these cells."""
    alone = set(map(plain_spelling, texts))
    return (*SURE_MARKS, *(mark for mark in _DOUBTFUL_MARKS if _parts_states(mark, texts, alone)))


def _parts_states(mark: str, texts: Collection[str], alone: set[str]) -> bool:
    """ "red, brown" is two states if "brown" is also found alone. "narrow, raised" is one."""
    cut = [split_states(text, (mark,)) for text in texts if mark in text]
    if mark == "/":
        cut = [parts for parts in cut if not any(map(str.isdigit, parts))]
        if any(
            len(parts) > 1 and all(len(part) > 2 and part[1:].islower() for part in parts) for parts in cut
        ):
            return True
    lists = [list(map(plain_spelling, parts)) for parts in cut if len(parts) > 1]
    positions = defaultdict(set)
    for parts in lists:
        for position, part in enumerate(parts):
            positions[part].add(position)
    return any(
        all(part in alone or len(positions[part]) > 1 for part in parts)
        or (mark != "/" and len(parts) > 2 and any(len(positions[part]) > 1 for part in parts))
        or (not alone.isdisjoint(parts) and not any(" " in part for part in parts))
        for parts in lists
    )


def parse_labels(text: str) -> list[tuple[str, str]]:
    """Each state and its label, from "1=mammal; 2=bird". A state that stands alone is its own label."""
    entries = _parts(text, (";", "\n"))
    if (
        len(entries) == 1
        and len(listed := _parts(text, (",",))) > 1
        and all(re.search("[=:]", each) for each in listed)
    ):
        entries = listed
    pairs = []
    for entry in entries:
        found = re.fullmatch(
            rf"\s*({_QUOTED}|[^\"=][^=]*?|[^\s:\"]+(?=:))\s*(?:=|(?<=\w):)(.+)", entry.strip(), re.DOTALL
        )
        pairs.append((_unquote(found[1]), _unquote(found[2])) if found else (_unquote(entry),) * 2)
    return pairs
