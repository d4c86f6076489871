"""Counts and short lists, as messages give them."""

from collections.abc import Sequence


def noun_for(count: int, one: str, several: str = "") -> str:
    """`several` is needed only where the plural does not just add an s."""
    return one if count == 1 else several or f"{one}s"


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 item" and "1,472 items"."""
    return f"{count:,} {noun_for(count, one, several)}"


def some(texts: Sequence[str], shown: int = 8) -> str:
    """Such as "a, b, c and 5 more"."""
    return ", ".join(texts[:shown]) + f" and {len(texts) - shown:,} more" * (len(texts) > shown)


def listed(words: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or "a, b, c and 5 more"."""
    *first, last = words if len(words) <= most else [*words[:most], f"{len(words) - most} more"]
    return f"{', '.join(first)} and {last}" if first else last
