"""What a solution gets from `import evaluate`. The games played here count in no result of ours."""

from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from wilkins.contests.ioai.organisers.contest import Contest
from wilkins.contests.ioai.organisers.interactor import QUERY_BUDGET, QUERY_COST, Interactor
from wilkins_shared.tables.formats import read_split

DEFAULT_ANIMALS_POOL = Path("animals_pool.txt")
DEFAULT_QUESTIONS_POOL = Path("questions_pool.txt")
DEFAULT_DEV = Path("dev.csv")


class _Game(Interactor):
    _counts_cells = False  # these answers build no table


def load_pools(
    animals_pool_path: str | Path = DEFAULT_ANIMALS_POOL,
    questions_pool_path: str | Path = DEFAULT_QUESTIONS_POOL,
) -> tuple[list[str], list[str]]:
    """The pools that are being played, whatever the paths say: no others can be answered."""
    return Contest.current.pool_lists()


def evaluate(
    solution: Any,
    csv_path: str | Path,
    animals_pool_path: str | Path = DEFAULT_ANIMALS_POOL,
    questions_pool_path: str | Path = DEFAULT_QUESTIONS_POOL,
    budget: int = QUERY_BUDGET,
    cost: float = QUERY_COST,
    verbose: bool = True,
) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    pools = load_pools()
    for animal in _hidden_animals(Path(csv_path)):
        game = _Game(animal, *pools, budget, cost)
        failure = Contest.current.run_game(partial(getattr(solution, "solve", solution), game))
        if failure and verbose:
            print(f"With {animal} hidden: {failure}")
        rows.append(
            {"gold": game.gold, "queries_used": game.queries_used, "solved": int(game.solved)}
            | {"score": game.score()}
        )
    score, solved, moves = (fmean(row[key] for row in rows) for key in ("score", "solved", "queries_used"))
    if verbose:
        print(f"The file's own evaluate() scored {score:.4f} in {len(rows)} games, and solved {solved:.1%}.")
    figures = {"n": len(rows), "mean_score": score, "solved_rate": solved, "mean_queries": moves}
    return figures | {"per_row": _as_frame(rows)}


def _hidden_animals(path: Path) -> list[str]:
    """The path may be one on Colab. That must not stop the file from loading."""
    contest = Contest.current
    files = [file for file in (path, contest.folder / path, contest.folder / path.name) if file.is_file()]
    listed = read_split(files[0]) if files else contest.splits.get(path.stem, [])
    animals = [animal for animal in listed if animal in contest.pools.items]
    if not animals:
        print(f"{path} is missing or has none of the pool's animals, so the command's own games are played.")
    elif len(animals) < len(listed):
        print(f"Leaving out {len(listed) - len(animals)} animals of {path}, which the pool lacks.")
    return animals or list(chain(*contest.splits.values()))


def _as_frame(rows: list[dict[str, Any]]) -> Any:
    """Wilkins does not need pandas, and a solution that reads the rows as a frame has it."""
    try:
        return import_module("pandas").DataFrame(rows)
    except ModuleNotFoundError:
        return rows
