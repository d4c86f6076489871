"""Two real keys, printed and played, beside the entropy bound.

A printed key's path counts questions alone. In a game, the player is a person who answers each question truly
from the item's own cells, and the guess counts.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from wilkins import Table
from wilkins.export.key import numbered_key
from wilkins_shared.tables.traits import Choice
from wilkins_solver.answerers.key_reader import key_problem
from wilkins_solver.answerers.ranges import Ranges
from wilkins_solver.games.actions import Actions, local_actions
from wilkins_solver.games.transcript import Action, Session
from wilkins_solver.games.wire import NewSession
from wilkins_solver.planning.problem import entropy_bits

BUDGET = 40  # so that every item is found


def moves(actions: Actions, table: Table, item: str, choices: bool) -> int:
    session = Session("", actions.begin(NewSession(person=True, choices=choices, budget=BUDGET)))
    while move := session.advice.move:
        reply = actions.true_reply(session, table, item, move)
        session = session.after(actions.judge(session, Action("answer", answer=reply)))
    assert session.item == item
    return len(session.history)


def entropy_bound(table: Table, choices: bool) -> float:
    """The bits that name an item, over the most that one move can give: that of the widest question."""
    widths = [2]
    for trait in table.traits if choices else ():
        if isinstance(trait, Choice):
            widths.append(2 if trait.is_coded else len(trait.options))
        else:
            widths.append(len(Ranges(trait).options(np.ones(len(table.items)))))
    return math.log2(len(table.items)) / math.log2(max(widths))


def printed_bound(table: Table) -> float:
    """The same for a printed key, which need not part items that can give the same answer to everything."""
    problem = key_problem(table).problem
    possible = problem.dense > 0
    _, groups = connected_components((possible[:, None] & possible).any(axis=3).all(axis=2))
    return float(entropy_bits(np.bincount(groups, problem.prior))) / math.log2(problem.outcomes)


def report_printed(name: str, table: Table) -> None:
    for choices, asked in ((True, table), (False, replace(table, traits=()))):
        key = numbered_key(asked)
        print(
            f"{name:22}choices {choices!s:6}{key.mean_path:5.2f} printed, greedy {key.greedy_mean_path:.2f}, "
            f"bound {printed_bound(asked):.2f}, longest {key.longest_path}, {len(key.steps)} steps, "
            f"{len(key.lookalikes)} groups not told apart"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    for name in ("zoo.csv", "keys/genetta.sdd.xml"):
        table = Table.load(data / name)
        report_printed(name, table)
        with local_actions(table) as actions:
            for choices in (True, False):
                mean = np.mean([moves(actions, table, item, choices) for item in table.items])
                bound = entropy_bound(table, choices)
                print(f"{name:22}choices {choices!s:6}{mean:5.2f} moves, bound {bound:.2f}")


if __name__ == "__main__":
    main()
