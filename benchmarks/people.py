"""Simulated players against Wilkins, hard elimination and greedy Bayes; and what learning adds.

The players answer from the graded ratings, with 5% slips. Every method meets the same answers. Constants,
ours and the baselines', were chosen with --tuning, which hides other items and draws other answers.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.learning import ConfirmedGame, learn_from
from wilkins_solver.answerers.person import person_problem
from wilkins_solver.answerers.styles import ANSWERS, DEFAULT_SLIP, GRADES
from wilkins_solver.games.advice import GIVE_UP_AT
from wilkins_solver.planning.belief import belief_after
from wilkins_solver.planning.greedy import greedy_move
from wilkins_solver.planning.information import information
from wilkins_solver.planning.problem import Move, Problem, Step

BUDGET = 20
SLIP = 0.05
NO, YES = np.eye(5)[[0, 4]]

Method = Callable[[list[Step]], Move | None]


@dataclass(frozen=True)
class Players:
    name: str
    habits: np.ndarray  # [grade of the rating, answer]
    graded_table: bool  # or else the solver has only yes and no
    guess_at: (
        float  # the best thresholds for greedy Bayes: the usual one, and the one that is told the habits
    )
    told_guess_at: float


def with_slips(meant: np.ndarray) -> np.ndarray:
    used = meant.any(0)
    return (1 - SLIP) * meant + SLIP * (used - meant) / (used.sum() - 1)


GRADING = with_slips(np.eye(5))
WAVERING = with_slips(0.5 * np.eye(5) + 0.25 * np.eye(5)[[0, 0, 1, 2, 3]] + 0.25 * np.eye(5)[[1, 2, 3, 4, 4]])
TOSSING = with_slips(np.outer(GRADES, YES) + np.outer(1 - GRADES, NO))
PLAYERS = (
    Players("give the rating", GRADING, True, 0.15, 0.3),
    Players("are a grade off half the time", WAVERING, True, 0.15, 0.5),
    Players("say yes as often as the rating", TOSSING, True, 0.2, 0.2),
    Players("give the rating; the table has only yes and no", GRADING, False, 0.3, 0.3),
)


def wilkins(table: Table) -> Method:
    problem = person_problem(table, table.manifest.noise or DEFAULT_SLIP)
    return lambda steps: None if unlisted(problem, steps) >= GIVE_UP_AT else greedy_move(problem, steps)


def unlisted(problem: Problem, steps: list[Step]) -> float:
    return 1 - problem.by_item(belief_after(problem, steps)).sum()


def greedy(cells: np.ndarray, weights: np.ndarray, outcomes: np.ndarray, guess_at: float) -> Method:
    """Weighs items by `weights[cell, answer]`, and asks what tells most under `outcomes[cell, outcome]`."""
    problem = Problem(outcomes[cells], np.ones(len(cells)), np.ones(cells.shape[1]))

    def move(steps: list[Step]) -> Move | None:
        belief, asked = np.ones(len(cells)), []
        for (kind, index), outcome in steps:
            if kind == "ask":
                belief *= weights[cells[:, index], outcome]
                asked.append(index)
            else:
                belief[index] = 0
        if not belief.any():
            return None
        belief /= belief.sum()
        bits = information(problem, belief)
        bits[asked] = 0
        if belief.max() >= guess_at or len(steps) >= BUDGET - 2 or bits.max() < 1e-4:
            return Move("guess", int(belief.argmax()))
        return Move("ask", int(bits.argmax()))

    return move


def baselines(ratings: np.ndarray, players: Players) -> dict[str, list[Method]]:
    """Where a baseline has variants, its best counts."""
    cells = ratings if players.graded_table else 4 * (ratings > 2)
    not_opposed = (np.outer(GRADES - 0.5, GRADES - 0.5) >= 0).astype(float)
    sides = np.stack([GRADES < 0.5, GRADES > 0.5], 1) + 0.5 * (GRADES == 0.5)[:, None]
    yes = SLIP + (1 - 2 * SLIP) * GRADES
    soft = np.outer(yes, GRADES) + np.outer(1 - yes, 1 - GRADES)
    pairs = np.bincount((5 * cells + ratings).ravel(), minlength=25).reshape(5, 5) + 1e-9
    told = pairs / pairs.sum(1, keepdims=True) @ players.habits
    return {
        "hard elimination": [
            greedy(cells, *rule, guess_at)
            for rule in ((np.eye(5), np.eye(5)), (not_opposed, sides))
            for guess_at in (0.2, 0.5)
        ],
        "greedy Bayes": [greedy(cells, soft, np.stack([1 - yes, yes], 1), players.guess_at)],
        "greedy Bayes, told the habits": [greedy(cells, told, told, players.told_guess_at)],
    }


def draw_answers(ratings: np.ndarray, habits: np.ndarray, items: np.ndarray, seed: int) -> np.ndarray:
    """[game, question]: what that game's player would say."""
    dice = np.random.default_rng(seed).random((len(items), ratings.shape[1], 1))
    return (dice > habits.cumsum(1)[ratings[items]][..., :-1]).sum(2)


def play(method: Method, item: int, answers: np.ndarray) -> list[Step]:
    steps: list[Step] = []
    while len(steps) < BUDGET and (move := method(steps)):
        steps.append(Step(move, int(answers[move.index] if move.kind == "ask" else move.index == item)))
        if move == ("guess", item):
            break
    return steps


def results(method: Method, items: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """[game, (found, moves)]. A lost game counts as the whole budget."""
    games = [play(method, item, row) for item, row in zip(items, answers, strict=True)]
    found = np.array([steps[-1].move == ("guess", item) for steps, item in zip(games, items, strict=True)])
    return np.stack([found, np.where(found, [len(steps) for steps in games], BUDGET)], 1)


def show(name: str, games: np.ndarray, ours: np.ndarray | None = None) -> None:
    line = f"  {name:32}{games[:, 0].mean():7.1%} found {games[:, 1].mean():6.2f} moves"
    if ours is not None:
        lead = ours[:, 0] - games[:, 0]
        line += f"   our lead {100 * lead.mean():+.1f} ± {100 * lead.std() / np.sqrt(len(lead)):.1f} points"
    print(line, flush=True)


def compare(tables: dict[bool, Table], ratings: np.ndarray, items: np.ndarray, seed: int) -> None:
    for players in PLAYERS:
        print(f"{len(items)} players who {players.name}")
        answers = draw_answers(ratings, players.habits, items, seed)
        ours = results(wilkins(tables[players.graded_table]), items, answers)
        show("Wilkins", ours)
        for name, variants in baselines(ratings, players).items():
            show(
                name,
                max((results(each, items, answers) for each in variants), key=lambda r: r[:, 0].sum()),
                ours,
            )


def measure_learning(table: Table, ratings: np.ndarray, lessons: int, games: int, seed: int) -> None:
    """Learns from `lessons` games on the yes/no table, then plays fresh ones on the old and the new."""
    random = np.random.default_rng(seed)
    ranks = random.permutation(len(ratings)) + 1
    for name, popularity in (("by Zipf's law", 1 / ranks), ("evenly", np.ones(len(ranks)))):
        items = random.choice(len(ranks), lessons + games, p=popularity / popularity.sum())
        answers = draw_answers(ratings, WAVERING, items, seed)
        before, confirmed = wilkins(table), []
        for item, row in zip(items[:lessons], answers, strict=False):
            asked = [move.index for move, _ in play(before, item, row) if move.kind == "ask"]
            confirmed.append(
                ConfirmedGame(table.items[item], {table.questions[q]: ANSWERS[row[q]] for q in asked})
            )
        learned = learn_from(table, confirmed).table
        print(f"{games} fresh players who choose {name}; measured slips {learned.manifest.noise}")
        after = results(wilkins(learned), items[lessons:], answers[lessons:])
        show(f"after {lessons} confirmed games", after)
        show("before", results(before, items[lessons:], answers[lessons:]), after)


def measure_strangers(table: Table, ratings: np.ndarray, games: int, seed: int) -> None:
    """How often "none of these" leads at the end, with a fifth of the items taken out of the table."""
    shuffled = np.random.default_rng(seed).permutation(len(ratings))
    absent, listed = np.split(shuffled, [len(shuffled) // 5])
    table = table.select([table.items[item] for item in listed])
    method, problem = wilkins(table), person_problem(table, DEFAULT_SLIP)
    for name, items, rows in (("absent", absent, [-1] * games), ("listed", listed, range(games))):
        answers = draw_answers(ratings, WAVERING, items[:games], seed)
        ends = [unlisted(problem, play(method, *game)) for game in zip(rows, answers, strict=False)]
        leads, stops = np.mean([(end > 0.5, end >= GIVE_UP_AT) for end in ends], 0)
        print(f"{len(ends)} {name} items: 'none of these' leads in {leads:.1%}, and ends {stops:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["compare", "learn", "strangers"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--lessons", type=int, default=1500, help="confirmed games to learn from")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    graded, plain = (Table.load(options.data / name) for name in ("intel218_graded.csv", "intel218.csv"))
    ratings = np.rint(4 * graded.probabilities).astype(np.int64)
    seed = int(options.tuning)
    if options.part == "compare":
        items = np.resize(np.arange(seed, len(ratings), 2), options.games)
        compare({True: graded, False: plain}, ratings, items, seed)
    elif options.part == "strangers":
        measure_strangers(graded, ratings, options.games, seed)
    else:
        measure_learning(plain, ratings, options.lessons, options.games, seed)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
