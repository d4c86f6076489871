"""A new version of a table, from games whose item is known."""

from typing import NamedTuple


class ConfirmedGame(NamedTuple):
    item: str
    answers: dict[str, str]  # by question
