"""The IOAI hand-ins. Where a model plays, they run in an empty folder and cannot import Wilkins.

size          the precomputed file at the contest's size: its bytes and its start-up
short         both short files against plain `generate`, on one shared copy of the model
short-table   the short precomputed file beside the full one, with flipped cells
short-race    the short self-building file beside the full one, on a model's recorded answers
"""

import argparse
import csv
import sys
from pathlib import Path
from statistics import mean

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.contests.ioai.clean_room import play_all_in_clean_room, play_in_clean_room, table_job
from tests.contests.ioai.recorded import RecordedModel, construct
from wilkins import Pools, Solver, Table, evaluate
from wilkins.contests.ioai.export import planned_source
from wilkins.contests.ioai.noise import SAME_MODEL
from wilkins.contests.ioai.short_export import short_building_source, short_planned_source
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
    """The precomputed files hold SmolLM2-1.7B's recorded answers, so they lose against any other model."""
    table = smollm2_table(options.data / "smollm2" / "margins.csv")
    sources = {
        "--table": short_planned_source(Solver(table, *SAME_MODEL)),
        "--model": short_building_source(options.model, options.time_limit),
    }
    spread = np.linspace(0, len(table.items), options.games, endpoint=False).astype(int)
    hidden, memo = [table.items[row] for row in spread], options.memo and str(options.memo.resolve())
    job = table_job(table) | {"model": options.model, "dtype": options.dtype, "hidden": hidden, "memo": memo}
    runs = play_all_in_clean_room(list(sources.values()), job | {"load_first": True}, "*")
    print(*[line for line in runs[0]["stderr"].splitlines() if " cells, " in line], sep="\n")
    for (name, source), played in zip(sources.items(), runs, strict=True):
        print(f"The {name} file, {len(source.splitlines()):,} lines")
        print_games(played, table, job)
    print(f"ceiling {evaluate('greedy-split', table)['gap'].ceiling:.4f}")


def print_games(played: dict, table: Table, job: dict) -> None:
    print("  import {import:.1f} s, constructor {constructor:.1f} s".format_map(played["seconds"]))
    for against, items in (("model", job["hidden"]), ("table", table.items)):
        games = played[f"{against}_games"]
        print(
            f"  against the {against}: score {mean(game['score'] for game in games):.4f}, "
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
    print(f"  {sum(differs)} of the model's {len(differs)} answers differ from the table")


def short_table(options: argparse.Namespace) -> None:
    """Both files meet the same flipped cells. Told no noise, a game leaves the plan after any flip."""
    for name in ("animals_1.csv", "artefacts_1.csv"):
        table = Table.load(options.data / "raters" / name)
        for noise in (0.02, 0):
            solver = Solver(table, noise)
            files = [construct(write(solver), table) for write in (planned_source, short_planned_source)]
            line = f"{name}, {table.shape[0]} × {table.shape[1]}, --noise {noise}; full, short:"
            for flips in (0, 0.02, 0.03):
                liars = [mismatched(table, flips, seed=seed) for seed in range(options.draws if flips else 1)]
                full, short = (mean(evaluate(each, liar).mean_score for liar in liars) for each in files)
                line += f"  {flips:.0%} {full:.4f} {short:.4f}"
            print(line, flush=True)


def short_race(options: argparse.Namespace) -> None:
    """Each is given the time that so many cells take. The full file plays greedily, without its plan."""
    narrow, wide = (smollm2_table(options.data / "smollm2" / f"{n}margins.csv") for n in ("", "wide_"))
    shifted = Table.from_margins(wide.items, wide.questions, wide.margins + 1.5)
    for name, table in {"margins": narrow, "wide_margins": wide, "wide_margins + 1.5": shifted}.items():
        line = f"{name}, {table.answers.mean():.0%} yes; full, short:"
        for cells in (16, 33, 66):
            seconds = cells * len(table.items)
            full = Solver(RecordedModel(table).full_table(seconds), *SAME_MODEL, lookahead=False)
            players = full.solve, RecordedModel(table).short_player(seconds)
            line += f"  {cells} cells" + "".join(f" {evaluate(p, table).mean_score:.4f}" for p in players)
        print(line, flush=True)


def smollm2_table(path: Path) -> Table:
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return Table.from_margins([row[0] for row in rows], header[1:], [row[1:] for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {"size": size, "short-table": short_table, "short-race": short_race, "short": against_model}
    parser.add_argument("part", choices=parts, nargs="?", default="size")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--draws", type=int, default=8, help="of the flipped cells, for short-table")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--time-limit", type=float, default=150, help="seconds for the constructor")
    parser.add_argument("--games", type=int, default=32, help="against the model, for each file")
    parser.add_argument("--dtype", default="float32", help="of the Interactor's model")
    parser.add_argument("--memo", type=Path, help="keeps the replies of plain generate between runs")
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
