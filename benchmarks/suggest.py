"""From two lists to keys and pages, beside as many cells spent on questions from the official pool.

python benchmarks/suggest.py --oracle http://127.0.0.1:8000 --state ../suggest

Stop it at any time: the same command goes on from the `--state` folder, and so does one with more `--cells`.
"""

import argparse
import json
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wilkins import Table
from wilkins.bundled import bundled_table
from wilkins.launch import WILKINS
from wilkins_shared.client import OracleClient
from wilkins_shared.tables.pools import Pools
from wilkins_solver.building.suggesting.suggestion import suggest_questions

HOUSEHOLD = Path(__file__).parents[1] / "examples" / "lists" / "household.txt"
ANIMALS = 40


class PoolAuthor(OracleClient):
    """The peer: the same search and the same answers, but each "reply" is a draw from the pool."""

    def __init__(self, url: str, questions: list[str]) -> None:
        super().__init__(url)
        self._questions = questions

    def write(self, prompts: Sequence[str], max_tokens: int = 64) -> list[str]:
        return ["\n".join(random.Random(prompt).sample(self._questions, 6)) for prompt in prompts]


def wilkins(*arguments: object) -> dict[str, Any]:
    command = [*WILKINS, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def publish(out: Path, cells: int, tried: int, told_apart: int) -> None:
    key = wilkins("export", "key", "--table", out, "--out", out.with_suffix(".md"))
    wilkins("export", "page", "--table", out, "--out", out.with_suffix(".html"))
    table = Table.load(out)
    print(
        f"{out.stem}: {cells} cells, {len(table.questions)} of {tried} questions kept, {told_apart} of "
        f"{len(table.items)} told apart, largest group {max(map(len, key['lookalikes']), default=1)}, "
        f"mean path {key['mean_path']:.2f}, longest {key['longest_path']}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oracle", required=True)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cells", type=int, nargs=2, default=(1200, 1200), metavar=("HOUSEHOLD", "ANIMALS"))
    options = parser.parse_args()
    pools, familiar = Pools.load(options.data / "ioai"), bundled_table().item_pool
    drawn = random.Random(0).sample([name for name in pools.items.names if name in familiar], ANIMALS)
    options.state.mkdir(parents=True, exist_ok=True)
    (animals := options.state / "animals.txt").write_text("\n".join(sorted(drawn)) + "\n")

    for source, cells in zip((HOUSEHOLD, animals), options.cells, strict=True):
        out = options.state / f"{source.stem}.xlsx"
        facts = wilkins(
            "table", "suggest", source, "--oracle", options.oracle, "--out", out, "--cells", cells
        )
        publish(out, facts["cells_asked"], facts["questions_tried"], facts["told_apart"])

    with PoolAuthor(
        options.oracle, pools.questions.names
    ) as peer:  # its draws are free, so it never gives up
        out = options.state / "pool.xlsx"
        found = suggest_questions(animals, out, peer, cells=facts["cells_asked"], tries=100, min_margin=0.5)
    if found.table:
        publish(out, found.cells, found.questions_tried, found.told_apart)
    else:
        print(f"pool: {found.cells} cells, none of {found.questions_tried} questions kept")


if __name__ == "__main__":
    main()
