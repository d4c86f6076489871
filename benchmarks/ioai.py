"""The two IOAI hand-ins, each run in an empty folder by a Python that cannot import Wilkins.

size      the precomputed file at the contest's size: its bytes and its start-up
planned   the precomputed file against plain `generate` on SmolLM2-1.7B-Instruct
building  the self-building file against the same
"""

import argparse
import csv
import sys
from pathlib import Path
from statistics import mean

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.contests.ioai.clean_room import play_in_clean_room, table_job
from wilkins import Pools, Solver, Table, evaluate
from wilkins.contests.ioai.export import building_source, planned_source
from wilkins.contests.ioai.noise import SAME_MODEL
from wilkins_solver.evaluation.opponents import mismatched

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def size(options: argparse.Namespace) -> None:
    """Even, independent cells are the hardest to compress, and flat noise makes the largest plan."""
    pools = Pools.load(options.data / "ioai")
    margins = np.random.default_rng(0).uniform(-6, 6, (len(pools.items), len(pools.questions)))
    table = Table.from_margins(pools.items.names, pools.questions.names, margins)
    solver = Solver(table, 0.02, 0.15)
    source = planned_source(solver)
    opponent = mismatched(table, solver.noise, solver.margin_noise)
    played = play_in_clean_room(source, table_job(opponent))
    print(f"{table}: {len(source.encode()) / 1e6:.2f} MB, starts in {sum(played['seconds'].values()):.2f} s")
    print(f"the file scores {mean(game['score'] for game in played['table_games']):.4f}")
    print(f"the Solver scores {evaluate(solver, opponent).mean_score:.4f}")


def against_model(options: argparse.Namespace) -> None:
    table = smollm2_table(options.data / "smollm2" / "margins.csv")
    if options.part == "planned":
        source = planned_source(Solver(table, *SAME_MODEL))
    else:
        source = building_source(MODEL, options.time_limit)
    hidden, memo = table.items[:: options.every], options.memo and str(options.memo.resolve())
    job = table_job(table) | {"model": MODEL, "dtype": options.dtype, "hidden": hidden, "memo": memo}
    played = play_in_clean_room(source, job, "*")
    print(*[line for line in played["stderr"].splitlines() if " cells, " in line], sep="\n")
    print("import {import:.1f} s, constructor {constructor:.1f} s".format_map(played["seconds"]))
    for against, items in (("model", hidden), ("table", table.items)):
        games = played[f"{against}_games"]
        print(
            f"against the {against}: score {mean(game['score'] for game in games):.4f}, "
            f"solved {sum(game['score'] > 0 for game in games)} of {len(games)}, "
            f"{mean(len(game['history']) for game in games):.2f} moves; greedy split on the same animals, "
            f"answered by the table, {evaluate('greedy-split', table, items).mean_score:.4f}"
        )
    differs = [
        (reply == "yes") != (text in job["yes"][game["item"]])
        for game in played["model_games"]
        for kind, text, reply in game["history"]
        if kind == "ask"
    ]
    print(f"{sum(differs)} of the model's {len(differs)} answers differ from the table")
    print(f"ceiling {evaluate('greedy-split', table)['gap'].ceiling:.4f}")


def smollm2_table(path: Path) -> Table:
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return Table.from_margins([row[0] for row in rows], header[1:], [row[1:] for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["size", "planned", "building"], nargs="?", default="size")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--time-limit", type=float, default=150, help="seconds for the constructor")
    parser.add_argument("--every", type=int, default=1, help="hide only every nth animal from the model")
    parser.add_argument("--dtype", default="float32", help="of the Interactor's model")
    parser.add_argument("--memo", type=Path, help="keeps the replies of plain generate between runs")
    options = parser.parse_args()
    (size if options.part == "size" else against_model)(options)


if __name__ == "__main__":
    main()
