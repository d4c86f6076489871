"""Why a game was lost, judged by a table and not by the solution, so that it suits any solution."""

from dataclasses import dataclass

import numpy as np

from wilkins_shared.tables.table import NO, YES, Table
from wilkins_solver.evaluation.scores import Row


@dataclass(frozen=True)
class Loss:
    """An item is ahead of another if fewer answers contradict its row. Moves count from 1."""

    game: int  # its place in the rows
    item: str
    differing: list[int]  # the moves whose answers differ from the item's row
    fell_behind: int | None  # the last move at which it lost the lead, if it ever did
    ahead: int  # the items ahead of it at the end, without those that had been guessed
    level: int  # the others that were level with it


def explain_loss(game: int, row: Row, table: Table) -> Loss:
    hidden = table.item_pool.index(row["item"])
    contradictions = np.zeros(len(table.items))
    differing, fell_behind, is_behind = [], None, False
    for move, (kind, text, reply) in enumerate(row["history"], start=1):
        if kind == "guess" and text in table.item_pool:
            contradictions[table.item_pool.index(text)] = np.inf
        elif kind == "ask" and text in table.question_pool:
            contradicted = table.answers[:, table.question_pool.index(text)] == (
                NO if reply == "yes" else YES
            )
            contradictions += contradicted
            differing += [move] if contradicted[hidden] else []
        was_behind, is_behind = is_behind, contradictions.min() < contradictions[hidden]
        if is_behind and not was_behind:
            fell_behind = move
    lead = contradictions[hidden] - contradictions
    return Loss(game, row["item"], differing, fell_behind, int((lead > 0).sum()), int((lead == 0).sum()) - 1)
