"""Names of items and questions: matched loosely, shown as their owner spelt them."""

import difflib
import unicodedata
from collections.abc import Iterable

from wilkins_shared.errors import InvalidInput, NotInPool

MAX_NAME_LENGTH = 1000


def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFC", name.strip().lower())


def one_line(text: str) -> str:
    return " ".join(text.split())


class Pool:
    """An ordered list of distinct names. `kind` is what errors call one: "item" or "question".

    `about` tells whoever misses a name which pool this is, and how to choose another.
    """

    def __init__(self, names: Iterable[str], kind: str, about: str = "") -> None:
        self.kind, self.about = kind, about
        self.names: list[str] = []
        self._positions: dict[str, int] = {}
        self._respaced: dict[str, int] = {}  # the names with a no-break space, which a plain one matches
        for name in names:
            self._add(name)
        if not self.names:
            raise InvalidInput(f"There are no {kind}s.")

    def _add(self, name: str) -> None:
        label = f"{self.kind.capitalize()} {len(self.names) + 1}"
        if not isinstance(name, str) or not name.strip():
            raise InvalidInput(f"{label} needs a name, not {name!r}.")
        if len(name) > MAX_NAME_LENGTH:
            raise InvalidInput(f"{label} has a name over the limit of {MAX_NAME_LENGTH} characters.")
        first = self._positions.setdefault(name_key(name), len(self.names))
        if first != len(self.names):
            raise InvalidInput(
                f"{label}, {name!r}, collides with {self.kind} {first + 1}, {self.names[first]!r}: "
                "names match ignoring case and outer spaces."
            )
        if "\xa0" in name:
            self._respaced[name_key(name).replace("\xa0", " ")] = first
        self.names.append(str(name).strip())

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def find(self, name: str) -> int | None:
        key = name_key(name)
        return self._positions.get(key, self._respaced.get(key))

    def index(self, name: str) -> int:
        """The position of `name`, or an error that offers the nearest entries."""
        if not isinstance(name, str):
            raise InvalidInput(f"The {self.kind} must be a string, not {type(name).__name__}.")
        position = self.find(name)
        if position is None:
            keys = difflib.get_close_matches(name_key(name)[:100], self._positions, cutoff=0.4)
            nearest = [self.names[self._positions[key]] for key in keys]
            hint = f" Nearest: {', '.join(map(repr, nearest))}." if nearest else ""
            message = f"{name[:100]!r} is not in the {self.kind} pool.{hint} {self.about}"
            raise NotInPool(message.rstrip(), nearest=nearest)
        return position

    def spelling(self, name: str) -> str:
        """The owner's spelling of `name`."""
        return self.names[self.index(name)]
