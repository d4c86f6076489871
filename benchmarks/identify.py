"""Identifying from logs of cases and from a key, beside a careful naive Bayes.

`logs` learns from each training file, and plays its test file. With `--split` it plays a part of the training
file instead, which is where both sides' constants were chosen.
"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from wilkins import Table
from wilkins_shared.tables.merging import merge_cases
from wilkins_shared.tables.traits import Choice
from wilkins_solver.evaluation.known_cases import KnownCase, identify, known_cases, report_on_cases
from wilkins_solver.games.actions import local_actions
from wilkins_solver.games.wire import NewSession
from wilkins_solver.planning.problem import entropy_bits

BUDGET = 20
REQUEST = NewSession(identify=True, choices=True, budget=BUDGET)
MOST_QUESTIONS = {"consultations": 10, "simulated": 11}  # on average, for the peer as for Wilkins
PEER_STRENGTHS, PEER_CONFIDENCES = (0.3, 1, 3, 10), (0.9, 0.95, 0.99)
PEER_LEAST_BITS = np.geomspace(0.002, 0.1, 18)
FOLDS, MOST_PLAYED = 5, 1800


def part_of(log: Table, rows: np.ndarray) -> Table:
    cases = log.cases
    table = Table([f"case {row}" for row in rows], log.questions, cases.answers[rows])
    return merge_cases(
        table, [log.items[item] for item in cases.items[rows]], told=cases.told[rows], lists_signs=True
    )


def splits(log: Table) -> list[tuple[Table, Table]]:
    order = np.random.default_rng(0).permutation(len(log.cases))
    folds = range(min(FOLDS, MOST_PLAYED * FOLDS // len(order)))
    return [
        (part_of(log, np.setdiff1d(order, order[fold::FOLDS])), part_of(log, order[fold::FOLDS]))
        for fold in folds
    ]


def bayes_games(table: Table, log: Table, strength: float) -> np.ndarray:
    """[case, questions asked, right or claimed or the next question's bits]. It asks for the most bits."""
    counts = np.bincount(table.cases.items)
    shown = np.eye(len(counts))[table.cases.items].T @ table.cases.answers
    usual = (shown.sum(0) + 0.5) / (counts.sum() + 1)
    yes = (shown + strength * usual) / (counts[:, None] + strength)
    noise, games = entropy_bits(np.stack([yes, 1 - yes], -1)), []
    for case in known_cases(table, log):
        told = [table.question_pool.index(text) for text in case.told]
        belief, unasked = counts * yes[:, told].prod(1), ~np.isin(np.arange(yes.shape[1]), told)
        for _ in range(BUDGET + 1):
            belief /= belief.sum()
            bits = (entropy_bits(np.stack([belief @ yes, 1 - belief @ yes], -1)) - belief @ noise) * unasked
            games.append((table.items[belief.argmax()] == case.item, belief.max(), bits.max()))
            unasked[question := bits.argmax()] = False
            belief *= (
                yes[:, question] if case.replies[table.questions[question]] == "yes" else 1 - yes[:, question]
            )
    return np.reshape(games, (-1, BUDGET + 1, 3))


def stopped(games: np.ndarray, confidence: float, least_bits: float) -> tuple[float, float, float]:
    """The share right, the share claimed and the mean questions."""
    stops = (games[..., 1] >= confidence) | (games[..., 2] < least_bits)
    stops[:, -1] = True
    ends = stops.argmax(1)
    right, claimed, _ = games[np.arange(len(games)), ends].mean(0)
    return right, claimed, ends.mean()


def tuned_peer(log: Table, most_questions: float) -> tuple[float, float, float]:
    """The smoothing and the stopping rule that do best on parts of the training file, within the limit."""
    tried = []
    for strength in PEER_STRENGTHS:
        games = np.vstack([bayes_games(*pair, strength) for pair in splits(log)])
        for rule in product(PEER_CONFIDENCES, PEER_LEAST_BITS):
            right, _, questions = stopped(games, *rule)
            tried.append((questions <= most_questions, right, -questions, (strength, *rule)))
    return max(tried)[-1]


def logs(data: Path, split: bool) -> None:
    line = "{:15}{:22}{:.1%} right, {:.1%} claimed, {:.1f} questions".format
    for name, most_questions in MOST_QUESTIONS.items():
        train, test = (
            Table.load(data / f"cases/{name}_{part}.csv", names="cause", merge_rows=True)
            for part in ("train", "test")
        )
        pairs = splits(train) if split else [(train, test)]
        for label, learns_told in (("Wilkins", True), ("Wilkins, no told", False)):
            figures = []
            for table, log in pairs:
                table = replace(table, cases=replace(table.cases, told=table.cases.told & learns_told))
                report = report_on_cases(table, log, REQUEST)
                figures.append((report.right, report.claimed, report.mean_questions))
            print(line(name, label, *np.mean(figures, 0)), flush=True)
        strength, *rule = tuned_peer(train, most_questions)
        games = np.vstack([bayes_games(*pair, strength) for pair in pairs])
        print(line(name, "naive Bayes", *stopped(games, *rule)), flush=True)


def key(data: Path) -> None:
    """A specimen shows one of its taxon's states. A third of the characters cannot be seen."""
    table, rng = Table.load(data / "keys/genetta.sdd.xml"), np.random.default_rng(0)

    def specimen(row: int, slip: float) -> KnownCase:
        replies = {}
        for trait in (trait for trait in table.traits if isinstance(trait, Choice) and rng.random() > 1 / 3):
            shown = table.answers[row, [table.question_pool.index(text) for text in trait.questions]] == 1
            if (states := np.flatnonzero(~shown if rng.random() < slip else shown)).size:
                replies[trait.text] = trait.options[rng.choice(states)]
        return KnownCase(table.items[row], replies, [])

    with local_actions(table) as actions:
        for slip in (0, 0.05):
            ends = [
                identify(actions, REQUEST, specimen(row, slip))
                for row in range(len(table.items))
                for _ in range(20)
            ]
            firm = [end for end in ends if end.outcome == "identified"]
            right, claimed, questions = np.mean(
                [(e.named == e.truth, e.claimed, e.questions) for e in ends], 0
            )
            print(
                f"genets, {slip:.0%} wrong answers: {len(firm)} of {len(ends)} firm, "
                f"{sum(end.named != end.truth for end in firm)} of them wrong; "
                f"{right:.1%} right, {claimed:.1%} claimed, {questions:.1f} questions"
            )


def speed(data: Path) -> None:
    """On 10,000 simulated cases whose signs go together, so that every case is a hypothesis."""
    rng = np.random.default_rng(0)
    chances = np.where(rng.random((90, 3, 264)) < 0.04, 0.7, 0.01)
    causes = rng.integers(90, size=10_000)
    shown = rng.random((len(causes), 264)) < chances[causes, rng.integers(3, size=len(causes))]
    rows = Table([f"case {row}" for row in range(len(shown))], [f"sign {sign}" for sign in range(264)], shown)
    table = merge_cases(rows, [f"cause {cause}" for cause in causes])
    log = part_of(table, np.arange(30))
    with local_actions(table) as actions:
        start = time.process_time()
        setup = actions.begin(REQUEST).setup
        begun, before = time.process_time(), actions.adviser.advise.cache_info().misses
        for case in known_cases(table, log):
            identify(actions, REQUEST, case)
        turn = (time.process_time() - begun) / (actions.adviser.advise.cache_info().misses - before)
        hypotheses = actions.adviser.positions.after(setup, (), 0).problem.hypotheses
    peer_start = time.process_time()
    bayes_games(table, log, 1)
    peer = (time.process_time() - peer_start) / (30 * (BUDGET + 1))
    print(f"{hypotheses:,} hypotheses: {begun - start:.1f} s to learn, ", end="")
    print(f"{turn * 1e3:.1f} ms a turn, {turn / peer:.0f} × the peer's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["logs", "key", "speed"])
    parser.add_argument("--split", action="store_true")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    parts = {"logs": lambda data: logs(data, options.split), "key": key, "speed": speed}
    for part in options.parts:
        parts[part](options.data)


if __name__ == "__main__":
    main()
