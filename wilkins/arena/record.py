"""The games that an arena has finished, in a journal from which a later run goes on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from wilkins.players.model import Clue
from wilkins_shared.errors import Conflict, InvalidInput, StorageFailure
from wilkins_shared.storage.journal import JournalFile

FIRST_LINE = b'{"wilkins": "arena journal", "format": 1}'
TURNS = 20


class _Entry(BaseModel):
    """A setting, or a game."""

    settled: dict[str, str | list[str]] = {}
    game: tuple[str, str] | None = None  # the player and the thing
    turns: list[Clue] = Field(default=[], max_length=TURNS)


class Record:
    def __init__(self, folder: Path) -> None:
        self.games: dict[tuple[str, str], list[Clue]] = {}  # by player and thing
        self._file = JournalFile(folder / "games.journal", FIRST_LINE)
        self._settled: dict[str, str | list[str]] = {}
        for entry in self._file.entries(_Entry):
            self._apply(entry)

    def check(self, settings: dict[str, str | list[str]]) -> None:
        """Refuse settings under which the games so far would not compare with new ones."""
        for name, value in settings.items():
            if (earlier := self._settled.get(name, value)) != value:
                change = f": {earlier}, and not {value}" if isinstance(value, str) else ""
                raise InvalidInput(
                    f"In the games of {self._file.path}, {name} was another{change}. Give --out another name."
                )

    def settle(self, settings: dict[str, str | list[str]]) -> None:
        if new := {name: value for name, value in settings.items() if name not in self._settled}:
            self._append(_Entry(settled=new))

    def add(self, player: str, thing: str, turns: list[Clue]) -> None:
        self._append(_Entry(game=(player, thing), turns=turns))

    def _append(self, entry: _Entry) -> None:
        self._file.append(entry.model_dump(exclude_defaults=True))
        self._apply(entry)

    def _apply(self, entry: _Entry) -> None:
        self._settled |= entry.settled
        if entry.game:
            self.games[entry.game] = entry.turns


@contextmanager
def held_record(folder: Path) -> Iterator[Record]:
    """No other run can use the folder meanwhile."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise Conflict(f"Another run is using {folder}. Wait for it, or give --out another name.") from None
    except OSError as error:
        raise StorageFailure(f"Cannot write in {folder}: {error.strerror}.") from error
    try:
        yield Record(folder)
    finally:
        lock.release()
