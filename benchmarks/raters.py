"""Real people's answers, in sessions, beside a plain Bayesian.

Four people filled in each of the Leuven sheets. Each in turn answers yes or no for every item, against a
table that is the mean of the other three, or the next rater's sheet alone. Both sides' constants were chosen
on the artefacts.
"""

import argparse
from pathlib import Path

import numpy as np

from wilkins import Table
from wilkins_solver.games.actions import local_actions
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import NewSession
from wilkins_solver.planning.problem import entropy_bits

BUDGET = 20
# The peer's best of slips 0.05 to 0.2, thresholds 0.15 to 0.5 and 6 or 8 last guesses, on the artefacts.
PEER_SLIP, PEER_GUESS_AT, PEER_LAST_GUESSES = 0.1, 0.15, 6

Game = tuple[bool, int]  # found, moves


def wilkins_games(table: Table, answers: np.ndarray) -> list[Game]:
    games = []
    with local_actions(table) as actions:
        for item, row in zip(table.items, answers, strict=True):
            session = Session("", actions.begin(NewSession(person=True)))
            while move := session.advice.move:
                yes = row[table.question_pool.index(move.text)] if move.kind == "ask" else move.text == item
                session = session.after(
                    actions.judge(session, Action("answer", answer="yes" if yes else "no"))
                )
            games.append((session.referee.solved, len(session.history) if session.referee.solved else BUDGET))
    return games


def bayes_games(cells: np.ndarray, answers: np.ndarray) -> list[Game]:
    def bits(yes: np.ndarray) -> np.ndarray:
        return entropy_bits(np.stack([yes, 1 - yes], -1))

    def play(item: int) -> Game:
        belief, unasked = np.ones(len(yes)), np.ones(yes.shape[1])
        for move in range(1, BUDGET + 1):
            belief /= belief.sum()
            if belief.max() < PEER_GUESS_AT and move <= BUDGET - PEER_LAST_GUESSES:
                question = ((bits(belief @ yes) - belief @ noise) * unasked).argmax()
                belief *= yes[:, question] if answers[item, question] else 1 - yes[:, question]
                unasked[question] = 0
            elif belief.argmax() == item:
                return True, move
            else:
                belief[belief.argmax()] = 0
        return False, BUDGET

    yes = PEER_SLIP + (1 - 2 * PEER_SLIP) * cells
    noise = bits(yes)
    return list(map(play, range(len(cells))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="*", default=["animals", "artefacts"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    results: dict[str, list] = {}
    for domain in options.domains:
        sheets = [Table.load(path) for path in sorted(options.data.glob(f"raters/{domain}_*.csv"))]
        said = np.array([sheet.answers for sheet in sheets])
        for rater, answers in enumerate(said):
            tables = {
                "mean of others": np.delete(said, rater, 0).mean(0),
                "one sheet": said[(rater + 1) % len(said)],
            }
            for name, cells in tables.items():
                table = Table(sheets[0].items, sheets[0].questions, cells > 0.5, probabilities=cells)
                games = np.hstack([wilkins_games(table, answers), bayes_games(cells, answers)])
                for label in (f"{domain}, {name}", f"{domain}, both", f"all, {name}", "all, both"):
                    results.setdefault(label, []).extend(games)
    for label, games in sorted(results.items()):
        print(
            f"{label:26}{len(games):5} games",
            "Wilkins {:.1%} {:.1f}   Bayes {:.1%} {:.1f}".format(*np.mean(games, 0)),
        )


if __name__ == "__main__":
    main()
