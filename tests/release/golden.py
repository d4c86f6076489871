"""The golden games: every kind of player, on committed tables.

After changing a move on purpose, show that the benchmarks' scores did not fall, then write the games again:

    python -m tests.release.golden
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.support.paths import FIXTURES
from tests.support.services import Services
from wilkins import LocalInteractor, LocalOracle, Pools, Solver, Table
from wilkins.contests.kaggle.agent import Agent
from wilkins.contests.kaggle.matches import play_episode
from wilkins.contests.kaggle.table_player import TablePlayer
from wilkins_solver.planning.graph.compiler import compile_graph
from wilkins_solver.planning.problem import Problem

RECORD = FIXTURES / "golden-games.json"
# Part of the bundled animals, with made-up margins, grades, priors and costs.
RICH = Table.load(FIXTURES / "golden-table.npz")
PLAIN = Table(RICH.items, RICH.questions, RICH.answers)
ECHOING = Table(
    RICH.items, [*RICH.questions, *(f"again, {q}" for q in RICH.questions)], np.tile(RICH.answers, 2)
)
HIDDEN = range(0, len(RICH.items), 8)
WORDS = ("no", "probably not", "don't know", "probably", "yes")


def differs(item, question):
    """One cell in 23 is answered against the table."""
    return (7 * item + 3 * question) % 23 == 0


def line(history):
    return " | ".join(f"{text} {reply}" for _, text, reply in history)


def solver_games(table, noise, margin_noise=0.0):
    answers = table.answers ^ np.fromfunction(differs, table.shape, dtype=int) if noise else table.answers
    planned, games = Solver(table, noise, margin_noise), {}
    with LocalOracle(table=replace(PLAIN, answers=answers)) as oracle:
        for name, solver in (("greedy", planned.with_policy(None)), ("planned", planned)):
            for item in HIDDEN:
                interactor = LocalInteractor(table.items[item], Pools.from_table(table), oracle)
                games[f"{name}: {table.items[item]}"] = line(solver.solve(interactor).history)
    return games


def people_games(table):
    """Through the sessions API. Every other player hedges."""

    def reply(item, move):
        if move["kind"] == "guess":
            return "yes" if move["text"] == table.items[item] else "no"
        question = RICH.questions.index(move["text"].removeprefix("again, "))
        chance = RICH.probabilities[item, question] if item % 16 else RICH.answers[item, question]
        return WORDS[round(4 * float(1 - chance if differs(item, question) else chance))]

    games = {}
    with tempfile.TemporaryDirectory() as folder, Services(Path(folder)) as services:
        table.save(Path(folder, "table.npz"))
        solver = services.solver("--table", Path(folder, "table.npz"))
        for item in HIDDEN:
            state = solver.call("/solve/sessions", {"person": True})
            while not state["done"]:
                turn = {"turn": state["turn"], "answer": reply(item, state["move"])}
                state = solver.call(f"/solve/sessions/{state['id']}/answers", turn)
            games[table.items[item]] = line((t["kind"], t["text"], t["reply"]) for t in state["history"])
    return games


def kaggle_games():
    player, games = TablePlayer(PLAIN), {}
    for spells in (True, False):
        for item in HIDDEN:
            game = play_episode(Agent(table=player), Agent(table=player, spells=spells), PLAIN.items[item])
            rounds = zip(game.questions, game.answers, game.guesses, strict=True)
            games[f"spelling {spells}: {game.keyword}"] = " | ".join(map(" ".join, rounds))
    return games


def labyrinth_plan():
    """The fitted problem is committed too, since a fit's last digits depend on the processor.

    So do near ties in the search. This size and seed meet none under SSE, AVX2 or AVX-512 kernels.
    """
    with np.load(FIXTURES / "golden-labyrinth.npz") as arrays:
        problem = Problem(**{name: values[()] for name, values in arrays.items()})
    plan = compile_graph(problem, 28, 2, 2, lambda done, total: None)
    return {
        f"node {node}": f"{' '.join(map(str, plan.move(node)))} to {plan.children[node].tolist()}"
        for node in range(len(plan))
    }


CASES = {
    "exact": lambda: solver_games(PLAIN, 0),
    "noisy": lambda: solver_games(PLAIN, 0.02),
    "margins": lambda: solver_games(replace(PLAIN, margins=RICH.margins), 0.002, 0.5),
    "priors and costs": lambda: solver_games(replace(PLAIN, priors=RICH.priors, costs=RICH.costs), 0.02),
    "people": lambda: people_games(PLAIN),
    "people, graded": lambda: people_games(replace(RICH, costs=None)),
    "people, costs": lambda: people_games(RICH),
    "people, second opinion": lambda: people_games(ECHOING),
    "kaggle": kaggle_games,
    "labyrinth": labyrinth_plan,
}

if __name__ == "__main__":
    RECORD.write_text(json.dumps({name: play() for name, play in CASES.items()}, indent=1) + "\n")
