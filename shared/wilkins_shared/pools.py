"""The items and questions that a game may use."""

from dataclasses import dataclass
from pathlib import Path

from wilkins_shared.names import Pool
from wilkins_shared.table import Table


@dataclass(frozen=True)
class Pools:
    items: Pool
    questions: Pool

    @classmethod
    def of(cls, items: list[str], questions: list[str]) -> "Pools":
        return cls(Pool(items, "item"), Pool(questions, "question"))

    @classmethod
    def from_table(cls, table: Table) -> "Pools":
        return cls(table.item_pool, table.question_pool)

    @classmethod
    def load(cls, folder: str | Path) -> "Pools":
        names = ("animals_pool.txt", "questions_pool.txt")
        return cls.of(*(Path(folder, name).read_text(encoding="utf-8").splitlines() for name in names))
