"""The items and questions that a game may use."""

from dataclasses import dataclass
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.formats import read_names
from wilkins_shared.tables.names import Pool
from wilkins_shared.tables.table import Table


@dataclass(frozen=True)
class Pools:
    items: Pool
    questions: Pool

    def for_move(self, kind: str) -> Pool:
        """Where the text of an "ask" or a "guess" comes from."""
        return self.questions if kind == "ask" else self.items

    def include(self, other: "Pools") -> bool:
        pairs = ((self.items, other.items), (self.questions, other.questions))
        return all(name in ours for ours, theirs in pairs for name in theirs.names)

    @classmethod
    def of(cls, items: list[str], questions: list[str], about: str = "") -> "Pools":
        return cls(Pool(items, "item", about), Pool(questions, "question", about))

    @classmethod
    def from_table(cls, table: Table) -> "Pools":
        return cls(table.item_pool, table.question_pool)

    @classmethod
    def load(cls, folder: str | Path) -> "Pools":
        """Read a folder's two lists, each with one name a line."""
        folder = Path(folder)
        if not folder.is_dir():
            raise InvalidInput(f"{folder} is not a folder of pools.")
        return cls(
            _read_pool(folder, "item", ("animals_pool.txt", "items.txt")),
            _read_pool(folder, "question", ("questions_pool.txt", "questions.txt")),
        )


def _read_pool(folder: Path, kind: str, file_names: tuple[str, ...]) -> Pool:
    paths = [path for name in file_names for path in sorted(folder.glob("*")) if path.name.lower() == name]
    if not paths:
        raise InvalidInput(f"{folder} has no {' or '.join(file_names)}.")
    names = read_names(paths[0])
    try:
        return Pool(names, kind)
    except InvalidInput as error:
        raise InvalidInput(f"{paths[0]}: {error}") from error
