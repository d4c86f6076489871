"""The demo: both real services, a table built over HTTP, one game in full, and the scores."""

import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import httpx

from wilkins.bundled import bundled_table
from wilkins.launch import RunningService, launch
from wilkins.progress import progress_bar
from wilkins_shared.errors import Unavailable
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation import baseline, evaluate
from wilkins_solver.planning.bounds import score_ceiling
from wilkins_solver.planning.scoring import expected_score
from wilkins_solver.solver import Solver

GAMES = 100
BASELINES = ("greedy-split", "fixed-questions", "random")
LIVE_ITEMS, LIVE_QUESTIONS = 16, 40  # what a model on a CPU answers in a minute or two


@dataclass(frozen=True)
class Demo:
    say: Callable[[str], None]
    model: str | None = None
    pools: Path | None = None

    def run(self, keep_serving: bool) -> dict[str, Any]:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the services stop with it
        with ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wilkins-demo-")))
            oracle = cleanup.enter_context(launch("oracle", folder, *self._oracle_arguments(folder)))
            solver = cleanup.enter_context(launch("solver", folder, "--oracle", oracle.url, "--no-lookahead"))
            self.say(f"Oracle at {oracle.url}, solver at {solver.url}.")
            table = self._wait_for_table(oracle, solver, folder)
            games = play_batch(solver, _spread(table.items, GAMES))["games"]
            self._show_game(games[len(games) // 2], table)
            scores = self._show_scores(games, table)
            if keep_serving:
                self.say(f"\nPlay at {solver.url}/ or try the API at {oracle.url}/docs. Ctrl-C stops both.")
                threading.Event().wait()
        return {
            "oracle": self.model or "recorded",
            "items": table.shape[0],
            "questions": table.shape[1],
            **scores,
        }

    def _oracle_arguments(self, folder: Path) -> list[str | Path]:
        if self.model is None:
            self.say(
                "The oracle is recorded: it serves the bundled, model-labelled table, and runs no model."
            )
            return ["--engine", "recorded", *([f"--pools={self.pools}"] if self.pools else [])]
        self.say(f"The oracle is live: {self.model}. A first run downloads it.")
        pools = self.pools or _write_small_pools(folder)
        return ["--engine", "transformers", "--model", self.model, "--pools", pools]

    def _wait_for_table(self, oracle: RunningService, solver: RunningService, folder: Path) -> Table:
        oracle.wait_until_ready()
        with progress_bar("Building the table over HTTP") as draw:
            solver.wait_until_ready(lambda progress: draw(progress.get("done", 0), progress.get("total", 1)))
            table = download_table(solver, folder / "table.npz")
            draw(table.known_cells, table.known_cells)
        self.say(f"The solver built its table: {table.shape[0]} animals × {table.shape[1]} questions.")
        return table

    def _show_game(self, game: dict[str, Any], table: Table) -> None:
        self.say(f"\nOne game through /solve. The Interactor hides: {game['item']}\n")
        solver, steps = Solver(table, noise=0, lookahead=False), []
        lines = [
            turn["text"] if turn["kind"] == "ask" else f"guess: {turn['text']}" for turn in game["history"]
        ]
        for number, (line, turn) in enumerate(zip(lines, game["history"], strict=True), 1):
            steps.append(solver.step(**turn))
            fitting = sum(chance > 1e-4 for _, chance in solver.candidates(steps, len(table.items)))
            left = "" if turn["reply"] == "correct" else f"{fitting:>4} left"
            self.say(f"  {number:>2}. {line:<{max(map(len, lines))}}  {turn['reply']:<7}{left}")

    def _show_scores(self, games: list[dict[str, Any]], table: Table) -> dict[str, Any]:
        ours = {
            "mean_score": mean(game["score"] for game in games),
            "solved_rate": mean(game["solved"] for game in games),
            "mean_queries": mean(game["queries_used"] for game in games),
        }
        rows = {"wilkins, through /solve": ours}
        for name in BASELINES:
            result = evaluate(baseline(name, table), table, [game["item"] for game in games])
            rows[name] = {column: result[column] for column in ours}
        self.say(f"\n{len(games)} games against the table's own oracle:\n")
        self.say(f"  {'solution':<24}{'score':>7}{'solved':>9}{'moves':>8}")
        for name, row in rows.items():
            self.say("  {:<24}{:>7.4f}{:>9.0%}{:>8.2f}".format(name, *row.values()))
        problem = Solver(table, noise=0, lookahead=False).problem
        overall, ceiling = expected_score(problem, None), score_ceiling(problem)
        self.say(f"\nOver all {len(table.items)} animals: Wilkins {overall:.4f}, the ceiling {ceiling:.4f}.")
        return {"n": len(games), **ours, "ceiling": ceiling, "solutions": rows}


def download_table(solver: RunningService, path: Path) -> Table:
    path.write_bytes(_request(solver, "GET", "/table/file").content)
    return Table.load(path)


def play_batch(solver: RunningService, items: list[str]) -> dict[str, Any]:
    return _request(solver, "POST", "/solve/batch", {"items": items}).json()


def _request(solver: RunningService, method: str, path: str, body: Any = None) -> httpx.Response:
    reply = httpx.request(method, solver.url + path, json=body, timeout=None, trust_env=False)
    if not reply.is_success:
        raise Unavailable(reply.json()["message"])
    return reply


def _spread(names: list[str], count: int) -> list[str]:
    count = min(count, len(names))
    return [names[position * len(names) // count] for position in range(count)]


def _write_small_pools(folder: Path) -> Path:
    """A few bundled animals, and the questions that split them most evenly."""
    table = bundled_table()
    table = table.select(items=_spread(table.items, LIVE_ITEMS))
    evenest = abs(table.answers.mean(axis=0) - 0.5).argsort(kind="stable")[:LIVE_QUESTIONS]
    pools = {"items.txt": table.items, "questions.txt": [table.questions[column] for column in evenest]}
    for name, lines in pools.items():
        (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return folder
